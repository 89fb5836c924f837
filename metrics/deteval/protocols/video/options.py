"""The options of the video protocol."""

import math
from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec

from deteval.data.keys import ascending
from deteval.errors import InputError, counted, some
from deteval.protocols.base import ClassMapOptions
from deteval.protocols.shared.options import Names, distinct_keys, distinct_names

Criterion = Literal["location", "location_paper", "time", "appearance", "both", "frame"]
TUNED = ("max_f1", "max_vf1")


class VideoOptions(ClassMapOptions, kw_only=True):
    iou_threshold: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.3
    set_criterion: Criterion = "location"
    gamma: Annotated[int, msgspec.Meta(ge=0, le=10_000)] = 10
    min_score: float | str | tuple[float, ...] | dict[int | str, float] | None = None
    classes: Names | None = None
    sequences: Names | None = None
    images: str | None = None
    prediction_format: Literal["video", "mot"] | None = None

    def __post_init__(self) -> None:
        # Two spellings of one setting must give one signature.
        if isinstance(self.min_score, tuple) and self.classes is not None:
            require_score_for_each(self.min_score, self.classes)
            self.min_score = dict(zip(self.classes, self.min_score, strict=True))
        if isinstance(self.min_score, dict):
            _require_finite(self.min_score.values())
            self.min_score = {str(key): self.min_score[key] for key in sorted(self.min_score, key=ascending)}
        elif isinstance(self.min_score, tuple):
            _require_finite(self.min_score)
        elif self.min_score is not None and self.min_score not in TUNED:
            self.min_score = _as_number(self.min_score)
        self.classes = distinct_keys(self.classes)
        self.sequences = distinct_names(self.sequences)


def require_score_for_each(scores: tuple[float, ...], classes: Iterable[int | str]) -> None:
    if len(scores) != len(listed := list(classes)):
        raise InputError(
            f"The option min_score lists {counted(len(scores), 'score')} for {counted(len(listed), 'class')}: "
            f"{some(listed, 10)}. Give one for each in that order, or a mapping from class to score."
        )


def _as_number(given: float | str) -> float:
    """YAML reads 1e-3 as text."""
    try:
        number = float(given)
    except ValueError:
        raise InputError(
            f"The option min_score={given!r} of video: give a number, one for each class, 'max_f1' or 'max_vf1'."
        ) from None
    _require_finite([number])
    return number


def _require_finite(scores: Iterable[float]) -> None:
    if odd := [score for score in scores if not math.isfinite(score)]:
        raise InputError(f"The option min_score of video holds {some(odd)}, which is not a finite number.")
