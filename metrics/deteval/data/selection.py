"""Some rows of an input. Messages still point at the rows' places in the whole."""

from dataclasses import replace
from typing import TypeVar

from deteval.data.arrays import Array
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import KeyColumn, factorize
from deteval.data.predictions import Predictions

Data = TypeVar("Data", GroundTruth, Predictions)


def true_rows(truth: GroundTruth, rows: Array) -> GroundTruth:
    return replace(
        _some_rows(truth, rows), unit=truth.unit[rows], label=None if truth.label is None else truth.label[rows]
    )


def predicted_rows(predictions: Predictions, rows: Array) -> Predictions:
    """Sequences that are left with no rows stay listed."""
    return replace(
        _some_rows(predictions, rows),
        unit=KeyColumn(predictions.unit.keys, predictions.unit.codes[rows]),
        label=None if predictions.label is None else _some_keys(predictions.label, rows),
        scores=None if predictions.scores is None else predictions.scores[rows],
    )


def _some_rows(data: Data, rows: Array) -> Data:
    """Cuts the columns that both sides have."""
    return replace(
        data,
        source=data.source.subset(rows),
        boxes=data.boxes[rows],
        frame=None if data.frame is None else data.frame[rows],
        track=None if data.track is None else _some_keys(data.track, rows),
        masks=None if data.masks is None else data.masks.take(rows),
        keypoints=None if data.keypoints is None else data.keypoints[rows],
        extras={name: values[rows] for name, values in data.extras.items()},
    )


def _some_keys(column: KeyColumn, rows: Array) -> KeyColumn:
    used, codes = factorize(column.codes[rows])
    return KeyColumn([column.keys[index] for index in used.tolist()], codes)
