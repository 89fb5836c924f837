"""The other ways in which the same input could have been meant."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from deteval.data.arrays import Floats
from deteval.data.columns import BOX_FORMATS, COORDINATE_LIMIT, to_xywh
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key
from deteval.data.predictions import INVERTED_SHARE_OF_TRACKS, Predictions
from deteval.errors import InputError
from deteval.formats.image_files import FileNamedPredictions, is_normalised
from deteval.formats.on_disk import PredictionsOnDisk, changed
from deteval.protocols.shared.class_maps import BUILT_IN, COCO_IDS, mapped
from deteval.protocols.shared.image_pairing import pair_entries
from deteval.protocols.shared.plausibility import look_normalised
from deteval.trial import Trial

_FORMATS = {
    "xywh": "a corner and a size (xywh)",
    "xyxy": "two corners (xyxy)",
    "cxcywh": "a centre and a size (cxcywh)",
}


@dataclass(frozen=True, eq=False)
class Reading:
    source: str  # the input that is read otherwise
    claim: str  # completes "if ..."
    mend: str
    trial: Trial


def other_readings(trial: Trial) -> Iterator[Reading]:
    """One at a time, since each holds a copy of some columns. The protocol will refuse some of them."""
    if trial.rules.compares_boxes(trial.options):
        yield from _box_readings(trial, "predictions")
        yield from _box_readings(trial, "truth")
    for claim, mend, change in _id_changes(trial):
        try:
            predictions = changed(trial.predictions, change)
        except InputError:
            continue
        yield Reading(predictions.source.name, claim, mend, replace(trial, predictions=predictions))


def _box_readings(trial: Trial, which: str) -> Iterator[Reading]:
    side: GroundTruth | Predictions = getattr(trial, which)
    if not len(side):
        return
    scale = _scale(trial, side)
    for claim, boxes in _other_boxes(side, scale is not None):
        inverted = (boxes[:, 2:] < 0).any(axis=1).mean()
        if inverted > (INVERTED_SHARE_OF_TRACKS if isinstance(side, Predictions) and side.track else 0):
            continue
        if scale is not None:
            boxes = boxes * scale
            claim = f"are fractions of the image, and {claim}" if claim else "are fractions of the image"
        if claim and np.abs(boxes).max() < COORDINATE_LIMIT:
            other: dict[str, Any] = {which: replace(side, boxes=boxes)}
            mend = "convert them" if scale is not None else "convert them or, for arrays, state their box_format"
            yield Reading(side.source.name, f"the boxes {claim}", mend, replace(trial, **other))


def _other_boxes(side: GroundTruth | Predictions, with_own: bool) -> Iterator[tuple[str, Floats]]:
    corner, size = side.boxes[:, :2], side.boxes[:, 2:]
    first = corner + size / 2 if side.box_format == "cxcywh" else corner
    given = np.hstack([first, corner + size if side.box_format == "xyxy" else size])
    if with_own:
        yield "", side.boxes
    for box_format in BOX_FORMATS:
        if box_format != side.box_format:
            yield f"are {_FORMATS[box_format]}, not {_FORMATS[side.box_format]}", to_xywh(given.copy(), box_format)
    yield "have y before x", np.ascontiguousarray(side.boxes[:, [1, 0, 3, 2]])


def _scale(trial: Trial, side: GroundTruth | Predictions) -> Floats | None:
    """What turns each box into pixels, if the boxes are fractions that were taken for pixels."""
    truth = trial.truth
    if is_normalised(side) or not look_normalised(side.boxes):
        return None
    if isinstance(side, GroundTruth):
        unit = side.unit
    else:
        given = pair_entries(truth, side).unit
        unit = given.translate([truth.units.position.get(key, -1) for key in given.keys])
    sizes = np.vstack([truth.units.sizes, [np.nan, np.nan]])[unit]
    return np.tile(np.where(np.isnan(sizes), _usual_size(trial), sizes), 2)


def _usual_size(trial: Trial) -> Floats:
    """Where no size is stated at all, the objects show how far the images reach at least."""
    truth, sizes = trial.truth, trial.rules.image_sizes(trial.truth, trial.options)
    stated = sizes[~np.isnan(sizes).any(axis=1)]
    reach = truth.boxes[:, :2] + truth.boxes[:, 2:]
    size: Floats = np.median(stated, axis=0) if len(stated) else reach.max(axis=0, initial=1)
    return size


def _id_changes(trial: Trial) -> Iterator[tuple[str, str, Callable[[Predictions], Predictions]]]:
    predictions, rules = trial.predictions, trial.rules
    labels = () if predictions.label is None else predictions.label.keys
    has_classes = isinstance(predictions, PredictionsOnDisk) or any(map(_is_number, labels))
    has_classes &= rules.tells_classes_apart(trial.options)
    has_image_ids = predictions.frame is None and not isinstance(predictions, FileNamedPredictions)
    for step, sense, mend in ((1, "low", "add 1 to each"), (-1, "high", "subtract 1 from each")):
        if has_classes:
            by_map = f"{mend}, or translate them with the option `class_map`"
            yield f"the class ids are one too {sense}", by_map, partial(_shift_classes, step=step)
        if predictions.frame is not None:
            yield f"the frame numbers are one too {sense}", mend, partial(_shift_frames, step=step)
        elif has_image_ids and any(map(_is_number, predictions.unit.keys)):
            yield f"the image ids are one too {sense}", mend, partial(_shift_images, step=step)
    if not has_classes or not labels or rules.class_map(trial.truth, trial.options) is not None:
        return
    ids = trial.truth.classes.ids
    for name, claim, fits in (
        ("coco80-to-91", "the classes are COCO's 80, numbered from 0", set(ids) <= set(COCO_IDS)),
        ("coco91-to-80", "the classes are COCO's own ids, from 1 to 90", set(ids) <= set(range(len(COCO_IDS)))),
    ):
        if fits:
            change = partial(mapped, class_map=BUILT_IN[name], classes=trial.truth.classes)
            yield claim, f"set the option class_map to {name!r}", change


def _is_number(key: Key) -> bool:
    return isinstance(key, int)


def _shifted(key: Key, step: int) -> Key:
    return key + step if isinstance(key, int) else key


def _shift_classes(predictions: Predictions, step: int) -> Predictions:
    label = predictions.label
    return predictions if label is None else replace(predictions, label=label.renamed(partial(_shifted, step=step)))


def _shift_images(predictions: Predictions, step: int) -> Predictions:
    return replace(predictions, unit=predictions.unit.renamed(partial(_shifted, step=step)))


def _shift_frames(predictions: Predictions, step: int) -> Predictions:
    return predictions if predictions.frame is None else replace(predictions, frame=predictions.frame + step)
