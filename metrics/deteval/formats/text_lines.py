"""Text files whose lines hold a name and numbers, parted by white space."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Indices
from deteval.data.source import Source
from deteval.errors import InputError, counted, shorten
from deteval.files import read_text
from deteval.formats.comments import ERROR_VALUE
from deteval.formats.headed_table import is_header
from deteval.kernels.fields import split_fields
from deteval.kernels.pairs import starts_of

_REST_OF_LINE = re.compile(rb"[^\r\n]*")
# A line of three or more cells and no other spaces, as a spreadsheet saves them.
_CELLS = re.compile(r"^[^\s,;#]+ ?([,;])(?: ?[^\s,;]+ ?\1)+ ?[^\s,;]+[,; ]*\r?$", re.MULTILINE)
# A class may be called `player #1`, so after a row only a # that stands alone begins a comment.
_COMMENT_AFTER_ROW = re.compile(r"#(?<=[ \t]#)[ \t][^\r\n]*")
# Nothing that could be part of a damaged row: a number, a path, a missing value.
_WORD_OF_HEADING = re.compile(r"(?!(nan|inf|infinity)$)[<(]?[^\W\d][\w-]*[>):]?", re.IGNORECASE)
_LEADING_ERROR_VALUE = re.compile(rf"^[ \t]*({ERROR_VALUE}\S*)", re.MULTILINE)


class TextLines:
    """The lines of several files, one after the other, less blank ones and `#` comments.

    Line i has the fields values[starts[i]:starts[i + 1]]; one that is no number is NaN. Given the `layout`
    of the columns, commas or semicolons may part them too, and a file's title or header is passed over.
    """

    def __init__(self, name: Path, paths: Sequence[Path], layout: Sequence[str] | None = None) -> None:
        contents = [(read_text(path) if layout is None else _parted_by_spaces(path)).encode() for path in paths]
        self._name, self._paths, self._content = str(name), paths, b"\n".join(contents)
        self._offsets = list(accumulate((len(content) + 1 for content in contents), initial=0))
        self.values, self.starts, self._begins, self._first_ends = split_fields(self._content)
        self.widths = np.diff(self.starts)
        if layout is not None and (headings := self._headings(layout)):
            rows = np.ones(len(self), bool)
            rows[headings] = False
            self.values, self.widths = self.values[np.repeat(rows, self.widths)], self.widths[rows]
            self.starts, self._begins, self._first_ends = (
                starts_of(self.widths),
                self._begins[rows],
                self._first_ends[rows],
            )

    def _headings(self, layout: Sequence[str]) -> list[int]:
        """A title counts as one only if rows follow, since a file of words may be an error message."""
        found: list[int] = []
        if not (ends_in_word := np.isnan(self.values[self.starts[1:] - 1])).any():
            return found
        bounds = np.searchsorted(self._begins, self._offsets).tolist()
        for path, first, stop in zip(self._paths, bounds, bounds[1:], strict=False):
            for line in range(first, stop):
                words = self.fields(line) if ends_in_word[line] else []
                if not (2 < len(words) == len(set(words)) and all(map(_WORD_OF_HEADING.fullmatch, words))):
                    break
                if is_header(path, words, layout) or line + 1 < stop:
                    found.append(line)
        return found

    @property
    def source(self) -> Source:
        """Not kept, since the cycle would hold the whole text until the next garbage collection."""
        return _Lines(self._name, lines=self)

    def __len__(self) -> int:
        return len(self.widths)

    def files(self) -> Indices:
        """Each line's file, as a position among the paths."""
        return (np.searchsorted(self._offsets, self._begins, "right") - 1).astype(np.int32)

    def first_fields(self) -> list[str]:
        content, spans = self._content, zip(self._begins.tolist(), self._first_ends.tolist(), strict=True)
        return b"\n".join([content[begin:end] for begin, end in spans]).decode().split("\n") if len(self) else []

    def fields(self, line: int) -> list[str]:
        """As they were written."""
        return [field.decode() for field in self.encoded_fields(line)]

    def encoded_fields(self, line: int) -> list[bytes]:
        text = _REST_OF_LINE.match(self._content, int(self._begins[line]))
        return text[0].split() if text else []

    def quote(self, line: int) -> str:
        return repr(shorten(" ".join(self.fields(line))))

    def numbers(self, first: Array | int, count: int) -> Floats:
        """From each line, `count` finite numbers in a row that begin at its field `first`."""
        places = (self.starts[:-1] + first)[:, None] + np.arange(count)
        table: Floats = self.values.take(places)
        if not np.isfinite(table).all():
            self.refuse_field(int(places[~np.isfinite(table)][0]))
        return table

    def refuse_widths(self, wrong: Flags, layout: str, fault: Callable[[int], str] | None = None) -> None:
        """`wrong` marks the lines with too few fields or too many, and `layout` says what is due."""
        if not wrong.any():
            return
        rest = _REST_OF_LINE.match(self._content, int(self._begins[wrong.argmax()]))
        ends_file = rest is not None and rest.end() + 1 in self._offsets
        self.source.refuse(
            wrong,
            fault or (lambda line: f"{counted(int(self.widths[line]), 'field')} in {self.quote(line)}"),
            layout + " The file may be cut off." * ends_file + " A heading needs a # before it." * bool(wrong[0]),
        )

    def refuse_field(self, place: int) -> None:
        """`place` is the position in `values` of what should have been a number."""
        line = int(np.searchsorted(self.starts, place, "right")) - 1
        column = place - int(self.starts[line])
        raise InputError(
            f"{self.locate(line)}, field {column + 1}: {shorten(self.fields(line)[column])!r} is not a finite number. "
            "Part the fields with spaces or tabs, write decimals with a point, and begin a heading with #."
        )

    def locate(self, line: int) -> str:
        begin = int(self._begins[line])
        file = bisect_right(self._offsets, begin) - 1
        return f"{self._paths[file]}, line {len(self._content[self._offsets[file] : begin + 1].splitlines())}"


def _parted_by_spaces(path: Path) -> str:
    text = read_text(path)
    if "#" in text:
        if found := _LEADING_ERROR_VALUE.search(text):
            line = text.count("\n", 0, found.end()) + 1
            raise InputError(f"{path}, line {line}: {shorten(found[1])!r} is a spreadsheet's error. Correct the cell.")
        text = _COMMENT_AFTER_ROW.sub("", text)
    if ("," in text or ";" in text) and (cells := _CELLS.search(text)):
        # An empty cell keeps its place, or the later ones would move up a column.
        rows = (line.rstrip(cells[1] + " \t") for line in text.splitlines())
        return "\n".join(row and " ".join(cell.strip() or '""' for cell in row.split(cells[1])) for row in rows)
    return text


@dataclass(frozen=True, kw_only=True)
class _Lines(Source):
    lines: TextLines

    def locate(self, row: int) -> str:
        return self.lines.locate(row)
