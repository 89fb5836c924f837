"""The text files of mask tracking: on each line some numbers, and then a mask as compressed RLE."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NoReturn

import numpy as np

from deteval.data import columns
from deteval.data.arrays import Floats
from deteval.data.keys import KeyColumn
from deteval.data.masks import Masks
from deteval.data.source import Source
from deteval.errors import InputError, shorten
from deteval.files import read_text

Layout = tuple[str, ...]  # the names of the columns
CORNERS = ("x0", "y0", "x1", "y1")

# What a row has where its layout lacks the column. The RLE is that of one empty pixel.
_DEFAULTS = {"confidence": 1.0, "height": 1.0, "width": 1.0} | dict.fromkeys(CORNERS, 0.0)
_NO_MASK = "1"
_NUMBERS = ("frame", "id", "class", *_DEFAULTS)


@dataclass(frozen=True)
class SequenceFile:
    path: Path
    layout: Layout


@dataclass(frozen=True)
class _Lines(Source):
    files: Sequence[SequenceFile] = ()
    first_rows: Sequence[int] = ()

    def locate(self, row: int) -> str:
        index = bisect_right(self.first_rows, row) - 1
        file = self.files[index]
        return f"{file.path}, line {_numbered_rows(file)[row - self.first_rows[index]][0]}"


class Rows:
    """The checked columns of several files, one after the other."""

    def __init__(self, name: str, files: Mapping[str, SequenceFile]) -> None:
        tables = [_read_table(file) for file in files.values()]
        counts = [len(values) for values, _ in tables]
        self.source = source = _Lines(name, files=list(files.values()), first_rows=np.cumsum([0, *counts]).tolist())
        self.unit = KeyColumn(list(files), np.repeat(np.arange(len(files), dtype=np.int32), counts))
        values = np.concatenate([np.empty((0, len(_NUMBERS))), *(values for values, _ in tables)])
        frame, ids, label, confidence = np.ascontiguousarray(values[:, :4].T)

        self.frame = columns.frame_column(frame, source)
        self.track = KeyColumn.of(ids, "track id", source)
        if np.abs(ids).max(initial=0) >= 2**53:
            cells = [line.split()[1] for file in files.values() for _, line in _numbered_rows(file)]
            self.track = KeyColumn.of([int(Decimal(cell)) for cell in cells], "track id", source)
        self.label = KeyColumn.of(label, "class", source)
        self.confidence = columns.finite_column(confidence, "confidence", "confidence", source)
        self.masks = Masks.from_strings([each for _, strings in tables for each in strings], values[:, 4:6], source)
        # A row has a mask or a box, and the other is all 0.
        self.boxes = self.masks.boxes + columns.box_column(values[:, 6:], "xyxy", source)
        columns.inverted_boxes(self.boxes, "xyxy", source)


def _read_table(file: SequenceFile) -> tuple[Floats, Sequence[str]]:
    """A column for each of `_NUMBERS`, and the RLE strings."""
    lines = [line for line in _row_lines(file) if line]
    values = np.tile([_DEFAULTS.get(name, np.nan) for name in _NUMBERS], (len(lines), 1))
    if not lines:
        return values, []
    strings: Sequence[str] = [_NO_MASK] * len(lines)
    if file.layout[-1] == "rle":
        lines, _, strings = map(list, zip(*[line.rpartition(" ") for line in lines], strict=True))
    places = [_NUMBERS.index(name) for name in file.layout if name != "rle"]
    try:
        numbers = np.loadtxt(lines, ndmin=2, comments=None)
    except ValueError:
        _blame(file)
    if numbers.shape != (len(values), len(places)):
        _blame(file)
    values[:, places] = numbers
    return values, strings


def _row_lines(file: SequenceFile) -> list[str]:
    """Each line with spaces between its cells, or empty if it is no row."""
    text = read_text(file.path)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    for separator in '\t,"\x1a':
        text = text.replace(separator, " ")
    lines = [line.partition("#")[0].strip() for line in text.split("\n")]
    first = next((index for index, line in enumerate(lines) if _is_row(line)), None)
    if first is None:
        if titles := [line for line in lines if line.strip("; ") and not line.lower().startswith(("frame", "time"))]:
            raise InputError(
                f"{file.path}: no rows of `{' '.join(file.layout)}`. It begins with {shorten(titles[0])!r}."
            )
        return []
    lines[:first] = [""] * first
    # RLE has semicolons of its own, so only the first few can be separators.
    if ";" in lines[first].partition(" ")[0]:
        return [line.replace(";", " ", len(file.layout) - 1) if line.strip("; ") else "" for line in lines]
    return lines


def _is_row(line: str) -> bool:
    """A line with three numbers is a row, however damaged. Above the first row, any other is a title or a header."""
    words = line.replace(";", " ").split()[:8]
    return bool(words) and sum(map(_is_number, words)) >= min(3, len(words))


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True


def _numbered_rows(file: SequenceFile) -> list[tuple[int, str]]:
    """Reads the file again: only a message, or a number that a float cannot hold, needs this."""
    return [(number, line) for number, line in enumerate(_row_lines(file), 1) if line]


def _blame(file: SequenceFile) -> NoReturn:
    due = f"`{' '.join(file.layout)}`"
    for number, line in _numbered_rows(file):
        if len(cells := line.split()) != len(file.layout):
            raise InputError(
                f"{file.path}, line {number}: {len(cells)} columns, where {len(file.layout)} are due: {due}. "
                f"The row may be cut off, or in another benchmark's format: {shorten(line, 60)!r}."
            )
        for name, cell in zip(file.layout, cells, strict=True):
            if name != "rle" and not _is_number(cell):
                raise InputError(
                    f"{file.path}, line {number}: the {name} is {shorten(cell)!r}, which is no number. A row is {due}."
                )
    raise InputError(f"{file.path}: not a table of {due}.")


def read_listing(path: Path) -> list[tuple[int, list[str]]]:
    """The number and the words of each line of a seqmap or clsmap that has any."""
    lines = (re.findall(r'[^\s,;"\x1a]+', line.partition("#")[0]) for line in read_text(path).splitlines())
    return [(number, words) for number, words in enumerate(lines, 1) if words]


def whole_numbers(words: Sequence[str], place: str, expected: str) -> list[int]:
    """NumPy's savetxt writes 3 as 3.000e+00."""
    if all(_is_number(word) and float(word).is_integer() and 0 <= float(word) < 2**31 for word in words):
        return [int(float(word)) for word in words]
    raise InputError(f"{place}: {shorten(' '.join(words))!r} should be whole numbers from 0. Expected {expected}.")
