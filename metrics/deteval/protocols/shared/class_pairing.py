"""Finds each predicted class in the ground truth, whatever the protocol and wherever the two sides came from."""

from dataclasses import replace
from functools import partial
from typing import Any

from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import KeyColumn, tidy_class
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some
from deteval.formats.image_files import FileNamedPredictions, FileNamedTruth, is_normalised
from deteval.formats.localization import CascadePredictions, CascadeTruth
from deteval.formats.on_disk import changed
from deteval.formats.voc import by_class_id
from deteval.protocols.shared.class_maps import mapped, read_class_map

_MEND = (
    "Say what the numbers mean with the option `class_map`: 'coco80-to-91', a list or mapping, a text or YAML file of "
    "names, or a COCO annotation file."
)


def pair_classes(truth: GroundTruth, predictions: Predictions, class_map: Any) -> Predictions:
    """The predictions under the ground truth's class ids. A class that it lacks is left for the protocol to judge."""
    if predictions.label is not None:
        predictions = replace(predictions, label=predictions.label.renamed(tidy_class))
    if class_map is not None:
        if predictions.label is None and len(predictions):
            raise InputError(f"{predictions.source.name}: there are no labels for the option `class_map` to translate.")
        meaning = read_class_map(class_map, by_position=is_normalised(predictions))
        return changed(predictions, partial(mapped, class_map=meaning, classes=truth.classes))
    if predictions.label is None or not len(predictions):
        return predictions
    if isinstance(truth, CascadeTruth) or isinstance(predictions, CascadePredictions):
        return replace(predictions, label=_only_class(truth, predictions, predictions.label))
    if predictions.class_names and truth.classes.has_names:
        return mapped(predictions, {}, truth.classes)
    return replace(predictions, label=_as_written(truth, predictions, predictions.label))


def _as_written(truth: GroundTruth, predictions: Predictions, label: KeyColumn) -> KeyColumn:
    text_ids = isinstance(truth, FileNamedTruth) and any(isinstance(key, str) for key in truth.classes.ids)
    if is_normalised(predictions) and (truth.classes.has_names or not text_ids):
        if list(truth.classes.ids) != list(range(len(truth.classes))):
            raise InputError(
                f"{predictions.source.name}: YOLO numbers its classes from 0, while {truth.source.name} has "
                f"{some(truth.classes.ids)}. {_MEND}"
            )
    elif isinstance(predictions, FileNamedPredictions) or text_ids:
        label = by_class_id(label, truth.classes)
        numbered = all(str(key).isdecimal() for key in label.keys)
        if numbered and text_ids and not any(map(str.isdecimal, truth.classes.names)):
            raise InputError(
                f"{predictions.source.name}: the classes are the numbers {some(label.keys)}, while "
                f"{truth.source.name} has the names {some(truth.classes.names)}. {_MEND}"
            )
    return label


def _only_class(truth: GroundTruth, predictions: Predictions, label: KeyColumn) -> KeyColumn:
    for side, classes in ((truth, truth.classes.names), (predictions, label.keys)):
        if len(classes) != 1:
            raise InputError(
                f"{side.source.name} has the classes {some(classes)}, and the other input, a cascade file, has none. "
                "Score them with `localization`, or with `coco` and class_agnostic=true, which disregard classes."
            )
    return KeyColumn(truth.classes.ids, label.codes)
