"""Seqmaps and clsmaps: a few words on each line."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from deteval.errors import InputError, shorten
from deteval.files import read_text
from deteval.formats.comments import without_comments


def read_listing(path: Path) -> list[tuple[int, list[str]]]:
    """The number and the words of each line of a seqmap or clsmap that has any."""
    lines = (re.findall(r'[^\s,;"\x1a]+', line) for line in without_comments(read_text(path)).splitlines())
    return [(number, words) for number, words in enumerate(lines, 1) if words]


def whole_numbers(words: Sequence[str], place: str, expected: str) -> list[int]:
    """NumPy's savetxt writes 3 as 3.000e+00."""
    with suppress(ValueError):
        if all(number.is_integer() and 0 <= number < 2**31 for number in map(float, words)):
            return [int(float(word)) for word in words]
    raise InputError(f"{place}: {shorten(' '.join(words))!r} should be whole numbers from 0. Expected {expected}.")
