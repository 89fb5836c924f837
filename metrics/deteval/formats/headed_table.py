"""Tables of boxes whose columns are read by position, so that a header may only confirm their order."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from deteval.errors import InputError, shorten
from deteval.formats.number_table import NumberTable, line_of_row, split_line

_BOX = "(bb_?|bbox_?)?"
_LEFT, _TOP = f"{_BOX}(x1?|left|x_?min)", f"{_BOX}(y1?|top|y_?min)"
_TRACK = "(track|object|obj|target)(_?id)?"
# What a header may call each column.
_HEADINGS = {
    "frame": r"frame\w*",
    "id": f"{_TRACK}|id",
    "track_id": _TRACK,
    "class": r"(class|label|category|cls)\w*",
    "score": r"score|conf\w*",
    "x": _LEFT,
    "y": _TOP,
    "w": f"{_BOX}(w|width)",
    "h": f"{_BOX}(h|height)",
    "xmin": _LEFT,
    "ymin": _TOP,
    "xmax": f"{_BOX}(x_?(max|2)|right)",
    "ymax": f"{_BOX}(y_?(max|2)|bottom)",
    "cx": f"{_BOX}(x|x_?(c|center|centre)|(c|center|centre)_?x)",
    "cy": f"{_BOX}(y|y_?(c|center|centre)|(c|center|centre)_?y)",
}


def read_table(
    path: Path, layout: Sequence[str], *, text_columns: Collection[int] = (), widest: int | None = None
) -> NumberTable:
    """With at least the columns that `layout` names, even if it has no rows."""
    table, due = NumberTable.read(path, text_columns=text_columns, widest=widest), ",".join(layout)
    titles = [line for line in table.preamble if not is_header(path, split_line(line), layout) and line[0] != "#"]
    rows, width = table.values.shape
    if titles and not rows:
        raise InputError(f"{path}: no rows of {due}. The file begins with {shorten(titles[0])!r}.")
    if not rows:
        return replace(table, values=np.empty((0, len(layout))), words={column: [] for column in text_columns})
    if width < len(layout):
        raise InputError(
            f"{path}, line {line_of_row(path, 0)}: {width} columns, where {len(layout)} are needed: {due}."
        )
    return table


def is_header(path: Path, cells: list[str], layout: Sequence[str]) -> bool:
    """Whether the cells name the columns. Names in another order are an error."""
    named = [
        (column, due, meanings)
        for column, (cell, due) in enumerate(zip(cells, layout, strict=False))
        # A bare `id` may be that of a track or of a class.
        if due in _HEADINGS and (meanings := _meanings(cell)) and (meanings != {"id"} or "id" in layout)
    ]
    if len(named) < 3:
        return False
    for column, due, meanings in named:
        if due not in meanings:
            raise InputError(
                f"{path}: the header calls column {column + 1} {cells[column]!r}, in the place of {due}. "
                f"The columns must be {','.join(layout)}."
            )
    return True


def _meanings(cell: str) -> set[str]:
    word = cell.strip("<>").replace(" ", "_")
    return {name for name, heading in _HEADINGS.items() if re.fullmatch(heading, word, re.IGNORECASE)}
