"""The option `class_map`: what each of a detector's classes is in the data set."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from deteval.data.catalog import Classes
from deteval.data.keys import Key, repeated, tidy_class
from deteval.data.predictions import Predictions
from deteval.data.selection import predicted_rows
from deteval.errors import InputError, some
from deteval.formats.class_names import read_class_names

ClassMap = Mapping[Key, Key | None]  # None leaves the class out

# COCO numbered 91 classes, and never labelled these ten, or the last.
_COCO_GAPS = (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)
COCO_IDS = tuple(number for number in range(1, 91) if number not in _COCO_GAPS)
BUILT_IN: Mapping[str, ClassMap] = {
    "coco80-to-91": dict(enumerate(COCO_IDS)),
    "coco91-to-80": dict.fromkeys(_COCO_GAPS) | {number: index for index, number in enumerate(COCO_IDS)},
}


def read_class_map(given: str | Sequence[Key | None] | ClassMap, *, by_position: bool) -> ClassMap:
    """`by_position` says how the categories of a COCO file are numbered."""
    if not isinstance(given, str):
        return given if isinstance(given, Mapping) else dict(enumerate(given))
    path = Path(given)
    if path.exists():
        return dict(read_class_names(path, by_position=by_position).items())
    # A gate file hands over every name as a path beside itself.
    if path.name in BUILT_IN:
        return BUILT_IN[path.name]
    raise InputError(f"The class map {given!r} is no file, and none of the built-in ones: {some(BUILT_IN)}.")


def mapped(predictions: Predictions, class_map: ClassMap, classes: Classes) -> Predictions:
    """The predictions under the ids of `classes`. A class that is not among those is left for the protocol to judge.

    A name that the map lacks stays. A number that it lacks could mean anything, unless the detector has a name for it.
    """
    if (label := predictions.label) is None:
        return predictions
    # JSON and text files do not tell 3 from "3".
    meaning = {str(tidy_class(key)): target for key, target in class_map.items()}
    if any(meaning[str(tidy_class(key))] != target for key, target in class_map.items()):
        twice = repeated(str(tidy_class(key)) for key in class_map)
        raise InputError(f"The option `class_map` has more than one spelling of {some(twice)}. Keep one.")
    own_names = {str(number): tidy_class(name) for number, name in (predictions.class_names or {}).items()}
    targets: dict[Key, Key | None] = {}
    for key in label.keys:
        name = own_names.get(str(key)) or key
        if str(key) in meaning or str(name) in meaning:
            targets[key] = meaning.get(str(key), meaning.get(str(name)))
        elif str(key) in own_names or not str(key).lstrip("-").isdecimal():
            targets[key] = name
    predictions.source.refuse(
        label.translate([key not in targets for key in label.keys]),
        lambda row: f"the detector's list of classes does not list the class {label[row]!r}",
        f"It has {some(class_map or own_names, 8)}. Check the option `class_map`; None in it leaves a class out.",
    )
    if None in targets.values():
        kept = label.translate([targets.get(key) is not None for key in label.keys])
        predictions = predicted_rows(predictions, np.flatnonzero(kept))
    assert predictions.label is not None
    by_name: dict[Key, Key] = dict(zip(classes.names, classes.ids, strict=True))
    by_id = {str(key): key for key in classes.ids}

    def class_id(key: Key) -> Key:
        target = targets.get(key)
        target = key if target is None else tidy_class(target)
        return by_name.get(target, by_id.get(str(target), target))

    return replace(predictions, label=predictions.label.renamed(class_id), class_names=None)
