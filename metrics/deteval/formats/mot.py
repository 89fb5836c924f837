"""MOTChallenge text files: `frame,id,x,y,w,h,` and then `consider,class` or `confidence[,class]`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from deteval.data import columns
from deteval.data.arrays import Floats
from deteval.data.catalog import Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import KeyColumn
from deteval.data.predictions import Predictions
from deteval.formats.headed_table import read_table
from deteval.formats.mask_rows import SequenceFile
from deteval.formats.number_table import NumberTable, TableFiles
from deteval.formats.on_disk import PredictionsOnDisk
from deteval.formats.sequence_folders import SequenceFiles, ground_truth_files, prediction_files
from deteval.formats.track_rows import TrackRows, track_column

FRAME, TRACK, BOX, CONFIDENCE, CLASS = 0, 1, slice(2, 6), 6, 7
NO_CLASS = -1

_LAYOUT = ("frame", "id", "x", "y", "w", "h")


def read_ground_truth(path: Path) -> GroundTruth:
    return ground_truth_from(path, ground_truth_files(path))


def ground_truth_from(path: Path, files: SequenceFiles) -> GroundTruth:
    """Of these sequences, wherever their files lie. Messages call the whole `path`."""
    rows = _read_rows(path, {name: file for name, (file, _) in files.items()}, "consider")
    units = Units.of("sequence", ((name, attributes) for name, (_, attributes) in files.items()), rows.source)
    return rows.as_truth(units, {}, ignore=np.trunc(rows.confidence) == 0)


def read_predictions(path: Path) -> Predictions:
    return predictions_from(path, prediction_files(path))


def predictions_from(path: Path, files: dict[str, Path]) -> Predictions:
    return _read_rows(path, files, "confidence").as_predictions()


class BoxesOnDisk(PredictionsOnDisk):
    @classmethod
    def at(cls, path: Path) -> Predictions:
        return cls.of(path, {name: SequenceFile(file, ()) for name, file in prediction_files(path).items()})

    def _read(self, files: Mapping[str, SequenceFile]) -> Predictions:
        return predictions_from(Path(self.source.name), {name: file.path for name, file in files.items()})


def _read_rows(folder: Path, files: dict[str, Path], seventh_column: str) -> TrackRows:
    tables = [_with_class(read_table(path, (*_LAYOUT, seventh_column))) for path in files.values()]
    source = TableFiles.of(folder, files.values(), [len(table.values) for table in tables])

    def joined(column: int | slice) -> Floats:
        return np.concatenate([table.values[:, column] for table in tables])

    def ids_as_written() -> list[str]:
        return [cell for table in tables if len(table.values) for cell in table.column_as_text(TRACK)]

    return TrackRows(
        source=source,
        unit=source.unit_column(files),
        frame=columns.frame_column(joined(FRAME), source),
        boxes=(boxes := columns.box_column(joined(BOX), "xywh", source, owned=True)),
        confidence=columns.finite_column(joined(CONFIDENCE), "confidence", "seventh column", source),
        # TrackEval truncates the class, which lets MOT15's world coordinates stand in that column.
        label=KeyColumn.of(np.trunc(joined(CLASS)), "class in column 8", source),
        track=track_column(joined(TRACK), source, ids_as_written),
        # The benchmark scores a box of negative size as a false positive, and real trackers write a few.
        warnings=columns.inverted_boxes(boxes, "xywh", source, tolerated_share=1.0),
    )


def _with_class(table: NumberTable) -> NumberTable:
    rows, width = table.values.shape
    return table if width > CLASS else replace(table, values=np.column_stack([table.values, np.full(rows, NO_CLASS)]))
