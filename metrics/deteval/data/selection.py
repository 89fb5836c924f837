"""Some rows of an input. Messages still point at the rows' places in the whole."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from deteval.data.arrays import Array, Floats, Indices
from deteval.data.catalog import Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import KeyColumn, factorize
from deteval.data.masks import Masks
from deteval.data.predictions import Predictions
from deteval.data.shapes import UnreadShapes

Data = TypeVar("Data", GroundTruth, Predictions)


def true_rows(truth: GroundTruth, rows: Array) -> GroundTruth:
    return replace(
        _some_rows(truth, rows), unit=truth.unit[rows], label=None if truth.label is None else truth.label[rows]
    )


def true_units(truth: GroundTruth, units: Units) -> GroundTruth:
    """The ground truth of some of its units alone, with the shapes that have been decoded."""
    renumbered = renumbering(truth.units, units)
    part = true_rows(truth, np.flatnonzero(renumbered.take(truth.unit) >= 0))
    return replace(part, units=units, unit=renumbered.take(part.unit), unread=None)


def renumbering(whole: Units, part: Units) -> Indices:
    """For each unit of the whole, its position in the part, or -1."""
    renumbered = np.full(len(whole), -1, np.int32)
    renumbered[[whole.position[key] for key in part.ids]] = np.arange(len(part))
    return renumbered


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
        unread=None if data.unread is None else _SomeShapes(data.unread, len(data), rows),
        extras={name: values[rows] for name, values in data.extras.items()},
    )


@dataclass(frozen=True, eq=False)
class _SomeShapes:
    whole: UnreadShapes
    count: int
    rows: Array

    def masks(self, image_sizes: Floats) -> tuple[Masks, list[str]]:
        # The other rows are decoded too, and then dropped, so any size serves for their polygons.
        sizes = np.tile(image_sizes[0] if len(image_sizes) else [1.0, 1.0], (self.count, 1))
        sizes[self.rows] = image_sizes
        masks, warnings = self.whole.masks(sizes)
        return masks.take(self.rows), warnings

    @property
    def keypoints(self) -> Floats:
        return self.whole.keypoints[self.rows]


def _some_keys(column: KeyColumn, rows: Array) -> KeyColumn:
    used, codes = factorize(column.codes[rows])
    return KeyColumn([column.keys[index] for index in used.tolist()], codes)
