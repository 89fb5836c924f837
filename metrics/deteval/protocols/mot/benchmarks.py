"""Which rows each MOTChallenge benchmark scores."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from deteval.data.arrays import Flags, Indices
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key, KeyColumn, tidy_class
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some
from deteval.formats.mot import NO_CLASS
from deteval.protocols.base import ClassMapOptions
from deteval.protocols.shared.options import (
    IouThreshold,
    Names,
    distinct_keys,
    distinct_names,
)

CLASS_NAMES = (
    "pedestrian", "person_on_vehicle", "car", "bicycle", "motorbike", "non_mot_vehicle", "static_person",
    "distractor", "occluder", "occluder_on_ground", "occluder_full", "reflection", "crowd",
)  # fmt: skip
PEDESTRIAN = 1
DISTRACTORS = (2, 7, 8, 12)
MOT20_DISTRACTORS = (*DISTRACTORS, 6)

_OWN_DATA = "For data of your own, set the option benchmark to 'custom'."


class MotOptions(ClassMapOptions, kw_only=True):
    benchmark: Literal["MOT15", "MOT16", "MOT17", "MOT20", "DanceTrack", "custom"] = "MOT17"
    preprocess: bool = True
    threshold: IouThreshold = 0.5
    sequences: Names | None = None
    classes: Names | None = None

    def __post_init__(self) -> None:
        if self.classes is not None and self.benchmark != "custom":
            raise InputError(f"The option `classes` cannot apply: {self.benchmark} scores pedestrians. {_OWN_DATA}")
        # Two spellings of one setting must give one signature.
        self.preprocess &= self.benchmark not in ("MOT15", "custom")
        self.sequences = distinct_names(self.sequences)
        self.classes = distinct_keys(self.classes, tidy_class)


@dataclass(frozen=True, eq=False)
class Roles:
    """By row of the ground truth and of the predictions."""

    scored: Flags
    distractor: Flags  # a prediction matched to one is left out
    predicted: Flags


def true_classes(truth: GroundTruth) -> KeyColumn:
    """Objects with no label are pedestrians, and MOTChallenge's class names stand for their numbers."""
    if truth.label is None:
        return KeyColumn([PEDESTRIAN], np.zeros(len(truth), np.int32))
    return KeyColumn(
        [
            _number(name if name in CLASS_NAMES else key)
            for key, name in zip(truth.classes.ids, truth.classes.names, strict=True)
        ],
        truth.label,
    )


def roles(truth: GroundTruth, predictions: Predictions, options: MotOptions, warnings: list[str]) -> Roles:
    considered, nothing = ~truth.flags("ignore"), np.zeros(len(truth), bool)
    if options.benchmark == "custom":
        true, predicted = _wanted_classes(truth, predictions, options, warnings)
        return Roles(considered & true, nothing, predicted)

    if (labels := predictions.label) is not None:
        others = [not isinstance(number, int) or number > PEDESTRIAN for number in map(_number, labels.keys)]
        predictions.source.refuse(
            labels.translate(others),
            lambda row: f"the class (column 8) is {labels[row]!r}",
            f"{options.benchmark} scores only pedestrians, which are class 1 or -1. {_OWN_DATA}",
        )
    everything = np.ones(len(predictions), bool)
    if not options.preprocess:
        return Roles(considered, nothing, everything)

    classes = true_classes(truth)
    number: Indices = classes.translate(
        [int(key) if key in range(1, len(CLASS_NAMES) + 1) else 0 for key in classes.keys]
    )
    truth.source.refuse(
        number == 0,
        lambda row: f"the class (column 8) is {classes[row]!r}",
        f"{options.benchmark} has the classes 1 to {len(CLASS_NAMES)}. MOT15 has none: for it, set the option "
        f"benchmark to 'MOT15'. {_OWN_DATA} With preprocess set to false the class is not read either.",
    )
    if len(truth) and not (number == PEDESTRIAN).any():
        warnings.append(
            f"{truth.source.name}: no row has class 1, the only one that {options.benchmark} scores. {_OWN_DATA}"
        )
    distractors = MOT20_DISTRACTORS if options.benchmark == "MOT20" else DISTRACTORS
    return Roles(considered & (number == PEDESTRIAN), np.isin(number, distractors), everything)


def _number(key: Key) -> Key:
    return CLASS_NAMES.index(key) + 1 if key in CLASS_NAMES else key


def _wanted_classes(
    truth: GroundTruth, predictions: Predictions, options: MotOptions, warnings: list[str]
) -> tuple[Flags, Flags]:
    labels = predictions.label
    classless = labels is None or set(labels.keys) <= {NO_CLASS}
    everything = np.ones(len(predictions), bool)
    if options.classes is None:
        if len(truth.classes) > 1 and not classless:
            warnings.append(
                f"{truth.source.name}: the classes {some(truth.classes.names)} are scored as one, so a box of the "
                "wrong class still matches. Score each with the option `classes`."
            )
        return np.ones(len(truth), bool), everything

    position = truth.classes.position
    if truth.label is None or not position.keys() >= set(options.classes):
        listed = some(truth.classes.names, 10)
        raise InputError(f"The option `classes` is {list(options.classes)}, but {truth.source.name} has {listed}.")
    wanted = {position[key] for key in options.classes}
    true = np.isin(truth.label, list(wanted))
    if labels is None:
        return true, everything
    chosen = labels.translate([position.get(key) in wanted for key in labels.keys]) > 0
    return true, chosen | _unclassified(predictions, labels)


def _unclassified(predictions: Predictions, labels: KeyColumn) -> Flags:
    """Judged by sequence, so that one scores the same whichever others are matched with it."""
    rows: Flags = labels.translate([key == NO_CLASS for key in labels.keys]) > 0
    sequence = predictions.unit.codes
    predictions.source.refuse(
        rows & np.isin(sequence, sequence[~rows]),
        lambda row: f"the class is {NO_CLASS}, while other rows of the sequence have one",
        f"It would be right for any of `classes`. Give it a class, or leave {NO_CLASS} out with `class_map`.",
    )
    return rows
