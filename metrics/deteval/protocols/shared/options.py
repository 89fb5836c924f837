"""What the options of several protocols share. Two spellings of one setting must give one signature."""

import math
from collections.abc import Callable, Iterable
from typing import Annotated

import msgspec

from deteval.data.keys import Key, ascending
from deteval.errors import InputError

Names = Annotated[tuple[int | str, ...], msgspec.Meta(min_length=1)]
IouThreshold = Annotated[float, msgspec.Meta(gt=0, le=1)]


def distinct_keys(keys: Iterable[Key] | None, spelling: Callable[[Key], Key] = lambda key: key) -> Names | None:
    return None if keys is None else tuple(sorted(set(map(spelling, keys)), key=ascending))


def distinct_names(keys: Iterable[Key] | None) -> Names | None:
    """For what is named by a file or folder, so that 3 and "3" are one."""
    return None if keys is None else tuple(sorted(set(map(str, keys))))


def require_finite_threshold(score_threshold: float | None, protocol: str) -> None:
    if score_threshold is not None and not math.isfinite(score_threshold):
        raise InputError(f"The option score_threshold={score_threshold} of {protocol} is not a finite number.")
