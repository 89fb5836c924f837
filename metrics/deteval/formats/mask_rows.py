"""The text files of mask tracking: on each line some numbers, and then a mask as compressed RLE."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NoReturn

import numpy as np

from deteval.data import columns
from deteval.data.arrays import Floats, Integers
from deteval.data.keys import KeyColumn
from deteval.data.masks import Masks
from deteval.data.source import Source
from deteval.errors import InputError, shorten
from deteval.files import read_bytes
from deteval.formats.comments import without_comments
from deteval.formats.number_table import TableFiles
from deteval.formats.track_rows import TrackRows, track_column
from deteval.kernels.fields import split_fields
from deteval.kernels.last_fields import split_off_last_fields

Layout = tuple[str, ...]  # the names of the columns
CORNERS = ("x0", "y0", "x1", "y1")

# What a row has where its layout lacks the column. The RLE is that of one empty pixel.
_DEFAULTS = {"confidence": 1.0, "height": 1.0, "width": 1.0} | dict.fromkeys(CORNERS, 0.0)
_NO_MASK = b"1"
_NUMBERS = ("frame", "id", "class", *_DEFAULTS)


@dataclass(frozen=True)
class SequenceFile:
    path: Path
    layout: Layout


@dataclass(frozen=True)
class _Lines(TableFiles):
    files: Sequence[SequenceFile] = ()

    def locate_in(self, path: Path, row: int) -> str:
        return f"{path}, line {_numbered_rows(self.files[self.paths.index(path)])[row][0]}"


def read_rows(name: str, files: Mapping[str, SequenceFile]) -> TrackRows:
    tables = [_Table.read(file) for file in files.values()]
    first_rows = list(accumulate((len(table.values) for table in tables), initial=0))
    source = _Lines(name, paths=[file.path for file in files.values()], first_rows=first_rows, files=[*files.values()])
    values = np.concatenate([np.empty((0, len(_NUMBERS))), *(table.values for table in tables)])
    frame, ids, label, confidence = np.ascontiguousarray(values[:, :4].T)

    def ids_as_written() -> list[str]:
        return [line.split()[1] for file in files.values() for _, line in _numbered_rows(file)]

    rows = TrackRows(
        source=source,
        unit=source.unit_column(files),
        frame=columns.frame_column(frame, source),
        track=track_column(ids, source, ids_as_written),
        label=KeyColumn.of(label, "class", source),
        confidence=columns.finite_column(confidence, "confidence", "confidence", source),
        masks=(masks := _masks(tables, values[:, 4:6], source)),
        # A row has a mask or a box, and the other is all 0.
        boxes=masks.boxes + columns.box_column(values[:, 6:], "xyxy", source),
    )
    columns.inverted_boxes(rows.boxes, "xyxy", source)
    return rows


@dataclass(frozen=True, eq=False)
class _Table:
    values: Floats  # a column for each of `_NUMBERS`
    text: bytes
    begins: Integers  # where in it each row's RLE string is
    ends: Integers

    @classmethod
    def read(cls, file: SequenceFile) -> "_Table":
        text, has_masks = _rows_text(file), file.layout[-1] == "rle"
        if has_masks:
            text_of_numbers, begins, ends = split_off_last_fields(text)
        numbers, starts, _, _ = split_fields(text_of_numbers if has_masks else text)
        rows, places = len(starts) - 1, [_NUMBERS.index(name) for name in file.layout if name != "rle"]
        if not has_masks:
            text, begins, ends = _NO_MASK, np.zeros(rows, np.int64), np.full(rows, len(_NO_MASK), np.int64)
        if rows != len(begins) or (np.diff(starts) != len(places)).any() or np.isnan(numbers).any():
            _blame(file)
        values = np.tile([_DEFAULTS.get(name, np.nan) for name in _NUMBERS], (rows, 1))
        values[:, places] = numbers.reshape(rows, len(places))
        return cls(values, text, begins, ends)


def _masks(tables: Sequence[_Table], sizes: Floats, source: Source) -> Masks:
    offsets = accumulate((len(table.text) for table in tables), initial=0)
    bounds = [np.array([table.begins, table.ends]) + offset for table, offset in zip(tables, offsets, strict=False)]
    begins, ends = np.hstack([np.empty((2, 0), np.int64), *bounds])
    return Masks.from_text(b"".join(table.text for table in tables), begins, ends, sizes, source)


def _rows_text(file: SequenceFile) -> bytes:
    """With spaces between the cells, and nothing on the lines that are no rows."""
    text = read_bytes(file.path)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"#" in text:
        text = without_comments(text.decode(errors="replace")).encode()
    for separator in (b"\t", b",", b'"', b"\x1a"):
        if separator in text:
            text = text.replace(separator, b" ")
    above: list[str] = []
    for found in re.finditer(rb".*\n?", text):
        if _is_row(line := found[0].decode(errors="replace").strip()):
            text = b"\n" * len(above) + text[found.start() :] if above else text
            break
        above.append(line)
    else:
        if titles := [line for line in above if line.strip("; ") and not line.lower().startswith(("frame", "time"))]:
            raise InputError(f"{file.path}: no rows of {_due(file)} in UTF-8. It begins with {shorten(titles[0])!r}.")
        return b""
    if ";" not in line.partition(" ")[0]:
        return text
    # RLE has semicolons of its own, so only the first few can be separators.
    cuts = len(file.layout) - 1
    return b"\n".join(row.replace(b";", b" ", cuts) if row.strip(b"; ") else b"" for row in text.split(b"\n"))


def _due(file: SequenceFile) -> str:
    return f"`{' '.join(file.layout)}`"


def _is_row(line: str) -> bool:
    """A line with three numbers is a row, however damaged. Above the first row, any other is a title or a header."""
    words = line.replace(";", " ").split()[:8]
    return bool(words) and sum(map(_is_number, words)) >= min(3, len(words))


def _is_number(word: str) -> bool:
    try:
        return math.isfinite(float(word))
    except ValueError:
        return False


def _numbered_rows(file: SequenceFile) -> list[tuple[int, str]]:
    """Reads the file again: only a message, or a number that a float cannot hold, needs this."""
    lines = _rows_text(file).decode(errors="replace").split("\n")
    return [(number, line.strip(" ")) for number, line in enumerate(lines, 1) if line.strip(" ")]


def _blame(file: SequenceFile) -> NoReturn:
    due = _due(file)
    for number, line in _numbered_rows(file):
        if len(cells := line.split()) != len(file.layout):
            raise InputError(
                f"{file.path}, line {number}: {len(cells)} columns, where {len(file.layout)} are due: {due}. "
                f"The row may be cut off, or in another benchmark's format: {shorten(line, 60)!r}."
            )
        for name, cell in zip(file.layout, cells, strict=True):
            if name != "rle" and not _is_number(cell):
                raise InputError(
                    f"{file.path}, line {number}: the {name} is {shorten(cell)!r}, not a finite number. A row is {due}."
                )
    raise InputError(f"{file.path}: not a table of {due}.")
