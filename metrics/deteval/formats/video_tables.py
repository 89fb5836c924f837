"""The text files of video object detection: a table of boxes for each video, and tables about the videos."""

import re
from collections.abc import Container, Sequence
from pathlib import Path

import numpy as np

from deteval.data.catalog import Attribute
from deteval.data.keys import Key
from deteval.errors import InputError, shorten
from deteval.files import read_text
from deteval.formats.number_table import NumberTable, line_of_row, split_line

# What a header may call each column.
_HEADINGS = {
    "frame": r"frame\w*",
    "track_id": r"(track|object|obj)_?(id)?",
    "class": r"(class|label|category|cls)\w*",
    "score": r"score|conf\w*",
    "xmin": r"x_?(min|1)|left",
    "ymin": r"y_?(min|1)|top",
    "xmax": r"x_?(max|2)|right",
    "ymax": r"y_?(max|2)|bottom",
    "size": r"(bb_?|bbox_?)?(w|h|width|height)",
}
CORNERS = slice(3, 7)
TRUE_LAYOUT = ("frame", "track_id", "class", "xmin", "ymin", "xmax", "ymax")
PREDICTED_LAYOUT = ("frame", "class", "score", "xmin", "ymin", "xmax", "ymax")


def read_boxes(path: Path, layout: Sequence[str]) -> NumberTable:
    text_columns = [column for column, name in enumerate(layout) if name in ("track_id", "class")]
    table = NumberTable.read(path, text_columns=text_columns, widest=len(layout))
    titles = [line for line in table.preamble if not _is_header(path, split_line(line), layout) and line[0] != "#"]
    rows, width = table.values.shape
    if titles and not rows:
        raise InputError(f"{path}: no rows of {' '.join(layout)}. The file begins with {shorten(titles[0])!r}.")
    if not rows:
        return NumberTable(path, np.empty((0, len(layout))), [], {column: [] for column in text_columns})
    if width < len(layout):
        raise InputError(
            f"{path}, line {line_of_row(path, 0)}: {width} columns, where {len(layout)} are needed: {' '.join(layout)}."
        )
    return table


def _is_header(path: Path, cells: list[str], layout: Sequence[str]) -> bool:
    """Columns are read by position, so a header that names them in another order is an error."""
    meant = [
        (cell, due, name)
        for cell, due in zip(cells, layout, strict=False)
        for name, heading in _HEADINGS.items()
        if re.fullmatch(heading, cell.strip("<>").replace(" ", "_"), re.IGNORECASE)
    ]
    if len(meant) < 3:
        return False
    for cell, due, name in meant:
        if name != due:
            raise InputError(f"{path}: the header has {cell!r} in the place of {due}. Write {' '.join(layout)}.")
    return True


def as_id(word: str) -> Key:
    """A whole number however a program wrote it, such as 3.0 or 3.000e+00; anything else stays text."""
    if re.fullmatch(r"[-+]?\d{1,30}", word):
        return int(word)
    if re.fullmatch(r"[-+]?\d+\.?\d*(e[-+]?\d+)?", word, re.IGNORECASE) and float(word).is_integer():
        return int(float(word))
    return word


def read_attributes(path: Path, names: Sequence[str], videos: Container[str]) -> dict[str, dict[str, Attribute]]:
    """A table with a video's name, and then a positive whole number for each of `names`."""
    found: dict[str, dict[str, Attribute]] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        video, *cells = split_line(line.rstrip(" \t,;\x1a")) or [""]
        values = [value for value in map(as_id, cells) if isinstance(value, int) and value > 0]
        is_heading = not found and video not in videos and not any(re.match(r"[-+]?\d", cell) for cell in cells)
        if is_heading or line.startswith("#") or not (video or cells):
            continue
        if len(values) != len(cells) or len(values) != len(names) or video in found:
            raise InputError(
                f"{path}, line {number}: {shorten(line)!r}. Give each video one line of video,{','.join(names)}, "
                "in positive whole numbers."
            )
        found[video] = dict(zip(names, values, strict=True))
    return found
