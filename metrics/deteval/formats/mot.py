"""MOTChallenge text files: `frame,id,x,y,w,h,` and then `consider,class` or `confidence[,class]`."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np

from deteval.data import columns
from deteval.data.arrays import Floats
from deteval.data.catalog import Classes, Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import KeyColumn
from deteval.data.predictions import Predictions
from deteval.data.source import Source
from deteval.errors import InputError, shorten
from deteval.formats.number_table import NumberTable, line_of_row, split_line
from deteval.formats.sequence_folders import SequenceFiles, ground_truth_files, prediction_files

FRAME, TRACK, BOX, CONFIDENCE, CLASS = 0, 1, slice(2, 6), 6, 7
NO_CLASS = -1

_LAYOUT = "frame,id,x,y,w,h"
# What a header may call each of the first six columns. Corners (the last) belong in none.
_HEADINGS = [
    r"frame\w*",
    r"(track|object|obj|target)?_?id",
    r"(bb_?|bbox_?)?(x1?|left|x_?min)",
    r"(bb_?|bbox_?)?(y1?|top|y_?min)",
    r"(bb_?|bbox_?)?(w|width)",
    r"(bb_?|bbox_?)?(h|height)",
    r"(bb_?|bbox_?)?([xy]_?(2|max|c|center)|c[xy]|right|bottom)",
]


@dataclass(frozen=True)
class _Files(Source):
    paths: Sequence[Path] = ()
    first_rows: Sequence[int] = ()

    def locate(self, row: int) -> str:
        file = bisect_right(self.first_rows, row) - 1
        return f"{self.paths[file]}, line {line_of_row(self.paths[file], row - self.first_rows[file])}"


class _Rows:
    """The columns that both sides share, of several files one after the other."""

    def __init__(self, folder: Path, files: dict[str, Path], columns_needed: str) -> None:
        tables = [_read_table(path, columns_needed) for path in files.values()]
        counts = [len(table.values) for table in tables]
        self.source = _Files(str(folder), paths=list(files.values()), first_rows=np.cumsum([0, *counts[:-1]]).tolist())
        self.unit = KeyColumn(list(files), np.repeat(np.arange(len(files), dtype=np.int32), counts))

        def joined(column: int | slice) -> Floats:
            return np.concatenate([table.values[:, column] for table in tables])

        self.frame = columns.frame_column(joined(FRAME), self.source)
        self.boxes = columns.box_column(joined(BOX), "xywh", self.source)
        self.confidence = columns.finite_column(joined(CONFIDENCE), "confidence", "seventh column", self.source)
        # TrackEval truncates the class, which lets MOT15's world coordinates stand in that column.
        self.label = KeyColumn.of(np.trunc(joined(CLASS)), "class in column 8", self.source)
        self.track = KeyColumn.of(ids := joined(TRACK), "track id", self.source)
        if np.abs(ids).max(initial=0) >= 2**53:
            exact = [
                int(Decimal(cell)) for table in tables if len(table.values) for cell in table.column_as_text(TRACK)
            ]
            self.track = KeyColumn.of(exact, "track id", self.source)
        # The benchmark scores a box of negative size as a false positive, and real trackers write a few.
        self.warnings = columns.inverted_boxes(self.boxes, "xywh", self.source, tolerated_share=1.0)


def read_ground_truth(path: Path) -> GroundTruth:
    return ground_truth_from(path, ground_truth_files(path))


def ground_truth_from(path: Path, files: SequenceFiles) -> GroundTruth:
    """Of these sequences, wherever their files lie. Messages call the whole `path`."""
    rows = _Rows(path, {name: file for name, (file, _) in files.items()}, f"{_LAYOUT},consider")
    units = Units.of("sequence", ((name, attributes) for name, (_, attributes) in files.items()), rows.source)
    classes = Classes.of(((key, str(key)) for key in rows.label.keys), rows.source)
    return GroundTruth(
        source=rows.source,
        units=units,
        classes=classes,
        unit=units.index(rows.unit, rows.source),
        label=classes.index(rows.label, rows.source, ""),
        boxes=rows.boxes,
        frame=rows.frame,
        track=rows.track,
        extras={"ignore": np.trunc(rows.confidence) == 0},
        warnings=rows.warnings,
    )


def read_predictions(path: Path) -> Predictions:
    return predictions_from(path, prediction_files(path))


def predictions_from(path: Path, files: dict[str, Path]) -> Predictions:
    rows = _Rows(path, files, f"{_LAYOUT},confidence")
    return Predictions(
        source=rows.source,
        unit=rows.unit,
        label=rows.label,
        boxes=rows.boxes,
        scores=rows.confidence,
        frame=rows.frame,
        track=rows.track,
        file_per_unit=True,
        warnings=rows.warnings,
    )


def _read_table(path: Path, columns_needed: str) -> NumberTable:
    """Padded to the eight columns that are read."""
    table = NumberTable.read(path)
    rows, width = table.values.shape
    titles = [line for line in table.preamble if not _check_header(path, split_line(line)) and line[0] != "#"]
    if titles and not rows:
        raise InputError(f"{path}: no rows of {columns_needed}. The file begins with {shorten(titles[0])!r}.")
    if rows and width < (needed := columns_needed.count(",") + 1):
        raise InputError(
            f"{path}, line {line_of_row(path, 0)}: {width} columns, where {needed} are needed: {columns_needed}."
        )
    if width > CLASS:
        return table
    values = np.full((rows, CLASS + 1), float(NO_CLASS))
    values[:, :width] = table.values
    return NumberTable(path, values, table.preamble)


def _check_header(path: Path, cells: list[str]) -> bool:
    """Whether the line names the columns. Columns are read by position, so names in another order are an error."""
    meant = {
        column: expected
        for column, cell in enumerate(cells[:6])
        for expected, heading in enumerate(_HEADINGS)
        if re.fullmatch(heading, cell.strip("<>").replace(" ", "_"), re.IGNORECASE)
    }
    if len(meant) < 3:
        return False
    if misplaced := [column for column, expected in meant.items() if column != expected]:
        raise InputError(
            f"{path}: the header calls column {misplaced[0] + 1} {cells[misplaced[0]]!r}, but the columns must be "
            f"{_LAYOUT}, with the box's top left corner, width and height."
        )
    return True
