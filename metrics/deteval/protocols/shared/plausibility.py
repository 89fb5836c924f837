"""Checks for input that is well formed, and yet not what was meant."""

import numpy as np

from deteval.data.arrays import Array, Floats, Indices
from deteval.data.catalog import Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError, counted, some
from deteval.kernels.ordering import order_by_group

_SAMPLE = 2000


def box_warnings(truth: GroundTruth, predictions: Predictions, unit: Indices) -> list[str]:
    """`unit` is the predictions' position in the ground truth's units, or -1."""
    if not len(truth) or not len(predictions):
        return []
    true_rows = slice(None, None, len(truth) // _SAMPLE + 1)
    rows = slice(None, None, len(predictions) // _SAMPLE + 1)
    true_boxes, boxes = truth.boxes[true_rows], predictions.boxes[rows]
    if _look_normalised(boxes) != _look_normalised(true_boxes):
        small, large = (predictions, truth) if _look_normalised(boxes) else (truth, predictions)
        return [
            f"{small.source.name}: the boxes look normalised to 0..1, while those of {large.source.name} are in "
            "pixels. Multiply them by the image's width and height."
        ]
    overrun = _overrun_share(boxes, truth.units, unit[rows])
    if overrun > 0.3 and overrun > 0.3 + _overrun_share(true_boxes, truth.units, truth.unit[true_rows]):
        return [
            f"{predictions.source.name}: {overrun:.0%} of the boxes overrun the image. Are they corners (xyxy) given "
            "as xywh, or made for images of another size?"
        ]
    return []


def _look_normalised(boxes: Floats) -> bool:
    return bool(np.abs(boxes).max() <= 1.5)


def _overrun_share(boxes: Floats, units: Units, unit: Indices) -> float:
    # Looking up the size of every image would cost a large set more than its matching does.
    image_sizes = units.sizes[unit] if len(units) < 4 * _SAMPLE else units.select(unit.tolist()).sizes
    return float((boxes[:, :2] + boxes[:, 2:] > 1.1 * image_sizes).any(axis=1).mean())


def score_warnings(predictions: Predictions, scores: Floats) -> list[str]:
    if len(scores) < 2 or scores[0] != scores[-1] or scores.min() < scores.max():
        return []
    return [f"{predictions.source.name}: every score is {scores[0]:g}, so the order of the rows decides the curve."]


def refuse_images_added_twice(truth: GroundTruth, predictions: Predictions, unit: Indices, *columns: Array) -> None:
    """An image whose whole list of detections comes again, as when a distributed sampler pads its last batch.

    `columns` are the other columns that a repeat would share, besides the box.
    """
    order, starts = order_by_group(unit, len(truth.units))
    counts = np.diff(starts)
    repeated = set()
    # A list that stands n times also stands p times, for each prime factor p of n.
    for copies in (2, 3, 5, 7):
        images = np.flatnonzero((counts % copies == 0) & (counts > copies))
        first, again = order[starts[images]], order[starts[images] + counts[images] // copies]
        for image in images[(predictions.boxes[first] == predictions.boxes[again]).all(axis=1)].tolist():
            rows = order[starts[image] : starts[image + 1]]
            table = np.column_stack([predictions.boxes[rows], *(column[rows] for column in columns)])
            blocks = table.reshape(copies, -1, table.shape[1])
            if (blocks == blocks[0]).all() and (table != table[0]).any():
                repeated.add(image)
    if repeated:
        raise InputError(
            f"{predictions.source.name}: the same list of detections stands more than once for "
            f"{counted(len(repeated), 'image')}: {some(truth.units.ids[image] for image in sorted(repeated))}. "
            "A distributed sampler that pads its last batch does this, as does appending to an old file. "
            "Keep one copy of each image."
        )
