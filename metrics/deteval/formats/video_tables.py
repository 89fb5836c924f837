"""The text files of video object detection: a table of boxes for each video, and tables about the videos."""

import re
from collections.abc import Container, Sequence
from pathlib import Path

from deteval.data.catalog import Attribute
from deteval.data.keys import Key
from deteval.errors import InputError, shorten
from deteval.files import read_text
from deteval.formats.headed_table import read_table
from deteval.formats.number_table import NumberTable, split_line

CORNERS = slice(3, 7)
TRUE_LAYOUT = ("frame", "track_id", "class", "xmin", "ymin", "xmax", "ymax")
PREDICTED_LAYOUT = ("frame", "class", "score", "xmin", "ymin", "xmax", "ymax")


def read_boxes(path: Path, layout: Sequence[str]) -> NumberTable:
    text_columns = [column for column, name in enumerate(layout) if name in ("track_id", "class")]
    return read_table(path, layout, text_columns=text_columns, widest=len(layout))


def as_id(word: str) -> Key:
    """A whole number however a program wrote it, such as 3.0 or 3.000e+00; anything else stays text."""
    if re.fullmatch(r"[-+]?\d{1,30}", word):
        return int(word)
    if re.fullmatch(r"[-+]?\d+(\.\d*)?(e[-+]?\d+)?", word, re.IGNORECASE) and float(word).is_integer():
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
                "in positive whole numbers." + " The file may be cut off." * (len(cells) < len(names))
            )
        found[video] = dict(zip(names, values, strict=True))
    return found
