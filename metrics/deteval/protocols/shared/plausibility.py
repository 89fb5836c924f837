"""Checks for input that is well formed, and yet not what was meant."""

from collections.abc import Sequence

import numpy as np

from deteval.data.arrays import Array, Floats, Indices
from deteval.data.catalog import Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import factorize_frames
from deteval.data.predictions import Predictions
from deteval.data.source import RowError
from deteval.errors import counted, some
from deteval.kernels.ordering import order_by_group

_SAMPLE = 2000


def box_warnings(truth: GroundTruth, predictions: Predictions, unit: Indices, units: Units | None = None) -> list[str]:
    """`unit` is the predictions' position in `units`, which default to the ground truth's, or -1 if not scored."""
    if not len(truth) or not len(predictions):
        return []
    true_rows = slice(None, None, len(truth) // _SAMPLE + 1)
    rows = np.arange(0, len(predictions), len(predictions) // _SAMPLE + 1)
    if not len(rows := rows[unit[rows] >= 0]):
        return []
    true_boxes, boxes = truth.boxes[true_rows], predictions.boxes[rows]
    if look_normalised(boxes) != look_normalised(true_boxes):
        small, large = (predictions, truth) if look_normalised(boxes) else (truth, predictions)
        return [
            f"{small.source.name}: the boxes look normalised to 0..1, while those of {large.source.name} are in "
            "pixels. Multiply them by the image's width and height."
        ]
    overrun = _overrun_share(boxes, units or truth.units, unit[rows])
    if overrun > 0.3 and overrun > 0.3 + _overrun_share(true_boxes, truth.units, truth.unit[true_rows]):
        return [
            f"{predictions.source.name}: {overrun:.0%} of the boxes overrun the image. Are they corners (xyxy) given "
            "as xywh, or made for images of another size?"
        ]
    return []


def look_normalised(boxes: Floats) -> bool:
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
    images, rows = _repeated_lists(predictions.boxes, unit, len(truth.units), columns)
    _refuse_repeats(predictions, rows, "image", [truth.units.ids[image] for image in images])


def refuse_frames_added_twice(predictions: Predictions, *columns: Array) -> None:
    """The same for a whole video, or for one frame of it."""
    unit, frame = predictions.unit, predictions.frame
    assert frame is not None
    videos, rows = _repeated_lists(predictions.boxes, unit.codes, len(unit.keys), (frame, *columns))
    _refuse_repeats(predictions, rows, "video", [unit.keys[video] for video in videos])
    video, number, place = factorize_frames(unit.codes, frame)
    frames, rows = _repeated_lists(predictions.boxes, place, len(number), columns)
    named = [(unit.keys[video[index]], int(number[index])) for index in frames]
    _refuse_repeats(predictions, rows, "frame", named)


def _repeated_lists(boxes: Floats, group: Indices, groups: int, columns: Sequence[Array]) -> tuple[list[int], Array]:
    """The groups whose rows are one list several times over, and the rows after the first copy."""
    order, starts = order_by_group(group, groups)
    counts = np.diff(starts)
    repeats: dict[int, Array] = {}
    # A list that stands n times also stands p times, for each prime factor p of n.
    for copies in (2, 3, 5, 7):
        suspects = np.flatnonzero((counts % copies == 0) & (counts > copies))
        first, again = order[starts[suspects]], order[starts[suspects] + counts[suspects] // copies]
        for suspect in suspects[(boxes[first] == boxes[again]).all(axis=1)].tolist():
            rows = order[starts[suspect] : starts[suspect + 1]]
            table = np.column_stack([boxes[rows], *(column[rows] for column in columns)])
            blocks = table.reshape(copies, -1, table.shape[1])
            if (blocks == blocks[0]).all() and (table != table[0]).any():
                repeats[suspect] = rows[len(rows) // copies :]
    return sorted(repeats), np.concatenate([order[:0], *repeats.values()])


def _refuse_repeats(predictions: Predictions, rows: Array, noun: str, names: Sequence[object]) -> None:
    if names:
        raise RowError(
            f"{predictions.source.name}: the same list of detections stands more than once for "
            f"{counted(len(names), noun)}: {some(names)}. A distributed sampler that pads its last batch does this, "
            f"as does appending to an old file. Keep one copy of each {noun}.",
            predictions.source,
            rows,
        )
