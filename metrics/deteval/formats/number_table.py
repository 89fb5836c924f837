"""Text files with a row of numbers on each line, as programs and spreadsheets save them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import numpy as np

from deteval.data.arrays import Array, Floats
from deteval.errors import InputError, shorten
from deteval.files import read_text

_PADDING = ' \t,;"\x1a'
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class NumberTable:
    """Blank lines, `#` comments, and a title or header above the first row are passed over."""

    path: Path
    values: Floats
    preamble: list[str]  # the lines above the first row, comments too

    @classmethod
    def read(cls, path: Path) -> "NumberTable":
        lines = read_text(path).splitlines()
        start = _first_row(lines)
        preamble = [text for line in lines[:start] if (text := line.strip()).strip(_PADDING)]
        if start == len(lines):
            return cls(path, np.empty((0, 0)), preamble)
        try:
            values = _load(lines[start:], float)
        except ValueError:
            try:
                values = _load([line for _, line in _rows(lines)], float)
            except ValueError as error:
                _blame(path, _rows(lines), error)
        return cls(path, values, preamble)

    def column_as_text(self, column: int) -> list[str]:
        """For the rare number that a float cannot hold."""
        cells = _load([line for _, line in _rows(read_text(self.path).splitlines())], str)[:, column]
        return [cell.strip() for cell in cells.tolist()]


def line_of_row(path: Path, row: int) -> int:
    """Reads the file again: only a message needs this."""
    return _rows(read_text(path).splitlines())[row][0]


def split_line(line: str) -> list[str]:
    """The cells of a header, which NumPy writes as a comment."""
    text = line.removeprefix("#")
    return _cells(text, _delimiter(text))


def _load(lines: list[str], dtype: type) -> Array:
    return np.loadtxt(lines, dtype, delimiter=_delimiter(lines[0]), quotechar='"', ndmin=2)


def _delimiter(line: str) -> str | None:
    """Semicolons go first, so that a decimal comma is refused and not taken for a new column."""
    cells = line.partition("#")[0].strip()
    for delimiter in ";,":
        if delimiter in cells:
            return delimiter
    return "\t" if "\t" in cells and " " not in cells else None


def _cells(line: str, delimiter: str | None) -> list[str]:
    return [cell.strip().strip('"') for cell in line.partition("#")[0].split(delimiter)]


def _holds_cells(line: str) -> bool:
    return bool(line.partition("#")[0].strip(_PADDING))


def _first_row(lines: list[str]) -> int:
    """A line with three numbers is a row, however damaged; one with fewer is a title, if it has any words."""
    for index, line in enumerate(lines):
        words = re.findall(r'[^\s,;"]+', line.partition("#")[0])
        numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words)
        if words and _holds_cells(line) and (numbers == len(words) or numbers >= max(3, len(words) / 2)):
            return index
    return len(lines)


def _rows(lines: list[str]) -> list[tuple[int, str]]:
    """The number and the text of each line that is a row."""
    start = _first_row(lines)
    numbered = enumerate(lines[start:], start + 1)
    return [(number, line.partition("#")[0].rstrip(" \t,;")) for number, line in numbered if _holds_cells(line)]


def _blame(path: Path, rows: list[tuple[int, str]], error: ValueError) -> NoReturn:
    delimiter = _delimiter(rows[0][1])
    width = len(_cells(rows[0][1], delimiter))
    for number, line in rows:
        cells = _cells(line, delimiter)
        if len(cells) != width:
            raise InputError(
                f"{path}, line {number}: {len(cells)} columns, where line {rows[0][0]} has {width}: {shorten(line)!r}. "
                "The row may be cut off, or use another separator."
            )
        for column, cell in enumerate(cells, 1):
            if not _NUMBER.fullmatch(cell):
                mend = (
                    " Write decimals with a point, and no thousands separator."
                    if re.search(r"\d,\d", line) and delimiter == ";"
                    else ""
                )
                raise InputError(f"{path}, line {number}, column {column}: {shorten(cell)!r} is not a number.{mend}")
    raise InputError(f"{path}: not a table of numbers: {error}")
