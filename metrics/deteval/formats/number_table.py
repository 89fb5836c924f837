"""Text files with a row of numbers on each line, as programs and spreadsheets save them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, count
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import numpy as np

from deteval.data.arrays import Array, Floats
from deteval.data.keys import KeyColumn
from deteval.data.source import Source
from deteval.errors import InputError, shorten
from deteval.files import as_text, read_text
from deteval.formats.cache import decode_once
from deteval.formats.comments import without_comments

_PADDING = ' \t,;"\x1a'
_NUMBER = re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class NumberTable:
    """Blank lines, `#` comments, and a title or header above the first row are passed over."""

    path: Path
    values: Floats
    preamble: list[str]  # the lines above the first row, comments too
    words: Mapping[int, Sequence[str]] = field(default_factory=dict)  # a text column's values are positions in these

    @classmethod
    def read(cls, path: Path, *, text_columns: Collection[int] = (), widest: int | None = None) -> "NumberTable":
        """Where the first row has more columns than `widest`, the further ones are not read."""
        return decode_once(cls._decode, path, tuple(text_columns), widest)

    @classmethod
    def _decode(cls, stream: BinaryIO, path: Path, text_columns: Collection[int], widest: int | None) -> "NumberTable":
        text = as_text(stream.read(), path)
        lines = without_comments(text).splitlines()
        start = _first_row(lines)
        above = (text.splitlines() if "#" in text else lines)[: start + (start == len(lines))]
        preamble = [line.strip() for line in above if line.strip().strip(_PADDING)]
        if start == len(lines):
            return cls(path, np.empty((0, 0)), preamble)
        width = len(_cells(lines[start].rstrip(" \t,;"), _delimiter(lines[start])))
        used = range(widest) if widest and width > widest else None

        def load(rows: list[str]) -> "NumberTable":
            codes = {column: defaultdict[str, int](count().__next__) for column in text_columns if column < width}
            converters = {column: known.__getitem__ for column, known in codes.items()}
            values = _load(rows, float, converters=converters, usecols=used, encoding=None)
            words = {column: [word.strip() for word in known] for column, known in codes.items()}
            if any("" in column for column in words.values()):
                raise ValueError("a cell is empty")
            return cls(path, values, preamble, words)

        try:
            return load(lines[start:])
        except ValueError:
            try:
                return load([line for _, line in _rows(lines)])
            except ValueError as error:
                _blame(path, _rows(lines), error, text_columns, widest if used else None)

    def column_as_text(self, column: int) -> list[str]:
        """For the rare number that a float cannot hold."""
        cells = _load([line for _, line in _rows(_lines(self.path))], str)[:, column]
        return [cell.strip() for cell in cells.tolist()]


@dataclass(frozen=True)
class TableFiles(Source):
    """The rows of several tables, one file after the other."""

    paths: Sequence[Path] = ()
    first_rows: Sequence[int] = ()

    @classmethod
    def of(cls, name: object, paths: Iterable[Path], counts: Sequence[int]) -> "TableFiles":
        return cls(str(name), paths=list(paths), first_rows=list(accumulate(counts, initial=0)))

    def unit_column(self, names: Iterable[str]) -> KeyColumn:
        """For each row, the one of `names` that stands for its file."""
        return KeyColumn(list(names), np.repeat(np.arange(len(self.paths), dtype=np.int32), np.diff(self.first_rows)))

    def locate(self, row: int) -> str:
        file = bisect_right(self.first_rows, row) - 1
        return self.locate_in(self.paths[file], row - self.first_rows[file])

    def locate_in(self, path: Path, row: int) -> str:
        return f"{path}, line {line_of_row(path, row)}"


def line_of_row(path: Path, row: int) -> int:
    """Reads the file again: only a message needs this."""
    return _rows(_lines(path))[row][0]


def split_line(line: str) -> list[str]:
    """The cells of a header, which NumPy writes as a comment."""
    text = without_comments(line.removeprefix("#"))
    return _cells(text, _delimiter(text))


def _lines(path: Path) -> list[str]:
    return without_comments(read_text(path)).splitlines()


def _load(lines: list[str], dtype: type, **settings: Any) -> Array:
    return np.loadtxt(lines, dtype, delimiter=_delimiter(lines[0]), comments=None, quotechar='"', ndmin=2, **settings)


def _delimiter(line: str) -> str | None:
    """Semicolons go first, so that a decimal comma is refused and not taken for a new column."""
    cells = line.strip()
    for delimiter in ";,":
        if delimiter in cells:
            return delimiter
    return "\t" if "\t" in cells and " " not in cells else None


def _cells(line: str, delimiter: str | None) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split(delimiter)]


def _holds_cells(line: str) -> bool:
    return bool(line.strip(_PADDING))


def _first_row(lines: list[str]) -> int:
    return next((index for index, line in enumerate(lines) if _holds_cells(line) and _is_row(line)), len(lines))


def _is_row(text: str) -> bool:
    """A line with three numbers is a row, however damaged; one with fewer is a title, if it has any words."""
    words = re.findall(r'[^\s,;"]+', text)
    numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words)
    return bool(words) and (numbers == len(words) or numbers >= max(3, len(words) / 2))


def _rows(lines: list[str]) -> list[tuple[int, str]]:
    """The number and the text of each line that is a row."""
    start = _first_row(lines)
    numbered = enumerate(lines[start:], start + 1)
    return [(number, line.rstrip(" \t,;")) for number, line in numbered if _holds_cells(line)]


def _blame(
    path: Path, rows: list[tuple[int, str]], error: ValueError, text_columns: Collection[int], widest: int | None
) -> NoReturn:
    delimiter = _delimiter(rows[0][1])
    width = len(_cells(rows[0][1], delimiter))
    for number, line in rows:
        cells = _cells(line, delimiter)
        if len(cells[:widest]) != (widest or width):
            raise InputError(
                f"{path}, line {number}: {len(cells)} columns, where line {rows[0][0]} has {width}: {shorten(line)!r}. "
                "The row may be cut off, or use another separator."
            )
        for column, cell in enumerate(cells[:widest], 1):
            if column - 1 in text_columns:
                if not cell:
                    raise InputError(f"{path}, line {number}, column {column}: the cell is empty.")
            elif not _NUMBER.fullmatch(cell):
                mend = (
                    " Write decimals with a point, and no thousands separator."
                    if re.search(r"\d,\d", line) and delimiter == ";"
                    else ""
                )
                raise InputError(f"{path}, line {number}, column {column}: {shorten(cell)!r} is not a number.{mend}")
    raise InputError(f"{path}: not a table of numbers: {error}")
