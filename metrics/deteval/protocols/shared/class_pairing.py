"""Finds each predicted class in the ground truth when the two sides come in different formats."""

from collections.abc import Mapping
from dataclasses import replace

from deteval.data.catalog import Classes
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import KeyColumn
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some
from deteval.formats.class_names import ClassNames, classes_named, read_class_names
from deteval.formats.image_files import FileNamedPredictions, FileNamedTruth, is_normalised
from deteval.formats.localization import CascadePredictions, CascadeTruth
from deteval.formats.voc import by_class_id

_MEND = (
    "Say what the numbers mean with the option `prediction_class_names`: a list, a text or YAML file of names, or "
    "a COCO annotation file."
)


def pair_classes(truth: GroundTruth, predictions: Predictions, class_names: ClassNames | None) -> Predictions:
    """The predictions under the ground truth's class ids. A class that it lacks is left for the protocol to judge."""
    label = predictions.label
    if label is None or not len(predictions):
        return predictions
    if isinstance(truth, CascadeTruth) or isinstance(predictions, CascadePredictions):
        return replace(predictions, label=_only_class(truth, predictions, label))
    names: Mapping[int, str] | None = None
    is_yolo = is_normalised(predictions)
    if class_names is not None:
        names = read_class_names(class_names, by_position=is_yolo)
    elif isinstance(predictions, FileNamedPredictions) and not _is_unnamed(truth.classes):
        names = predictions.class_names

    if names is not None:
        label = by_class_id(_named(label, names, predictions), truth.classes)
    elif is_yolo and not (_has_text_ids(truth) and _is_unnamed(truth.classes)):
        if list(truth.classes.ids) != list(range(len(truth.classes))):
            raise InputError(
                f"{predictions.source.name}: YOLO numbers its classes from 0, while {truth.source.name} has "
                f"{some(truth.classes.ids)}. {_MEND}"
            )
    elif isinstance(predictions, FileNamedPredictions) or _has_text_ids(truth):
        label = by_class_id(label, truth.classes)
        numbered = all(str(key).isdecimal() for key in label.keys)
        if numbered and _has_text_ids(truth) and not any(map(str.isdecimal, truth.classes.names)):
            raise InputError(
                f"{predictions.source.name}: the classes are the numbers {some(label.keys)}, while "
                f"{truth.source.name} has the names {some(truth.classes.names)}. {_MEND}"
            )
    return replace(predictions, label=label)


def _only_class(truth: GroundTruth, predictions: Predictions, label: KeyColumn) -> KeyColumn:
    for side, classes in ((truth, truth.classes.names), (predictions, label.keys)):
        if len(classes) != 1:
            raise InputError(
                f"{side.source.name} has the classes {some(classes)}, and the other input, a cascade file, has none. "
                "Score them with `localization`, or with `coco` and class_agnostic=true, which disregard classes."
            )
    return KeyColumn(truth.classes.ids, label.codes)


def _named(label: KeyColumn, names: Mapping[int, str], predictions: Predictions) -> KeyColumn:
    classes = classes_named(names)
    mend = "That list is the detector's: check the option `prediction_class_names`."
    position = classes.index(by_class_id(label, classes), predictions.source, mend)
    used = KeyColumn.of(position, "class", predictions.source)
    return KeyColumn([classes.names[int(index)] for index in used.keys], used.codes)


def _is_unnamed(classes: Classes) -> bool:
    return list(map(str, classes.ids)) == list(classes.names) and all(map(str.isdecimal, classes.names))


def _has_text_ids(truth: GroundTruth) -> bool:
    return isinstance(truth, FileNamedTruth) and any(isinstance(key, str) for key in truth.classes.ids)
