"""Brings the classes of both sides to one numbering."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Indices
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key, KeyColumn, tidy_class
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some

LEFT_OUT = -1


@dataclass(frozen=True, eq=False)
class Labels:
    """Positions in `names`, or `LEFT_OUT`."""

    names: Sequence[str]
    truth: Indices
    predicted: Indices


def align_labels(truth: GroundTruth, predictions: Predictions, wanted: Sequence[Key] | None) -> Labels:
    """With `wanted`, other classes are left out; without, a predicted class that is not listed is an error."""
    true_label, predicted = labels_of(truth), predicted_labels(predictions)
    position = truth.classes.position
    if wanted is None:
        mend = (
            "Translate the labels with the option `class_map`, list the class in the ground truth, or name the ones "
            "to score with the option `classes`."
        )
        return Labels(truth.classes.names, true_label, truth.classes.index(predicted, predictions.source, mend))

    wanted = list(map(tidy_class, wanted))
    if unknown := [key for key in wanted if key not in position]:
        raise InputError(
            f"The option `classes` names {some(unknown)}, which {truth.source.name} does not list. "
            f"It has {some(truth.classes.names, 10)}."
        )
    spelt = set(map(str, position))
    if mistyped := [key for key in predicted.keys if key not in position and str(key) in spelt]:
        raise InputError(
            f"{predictions.source.name}: the class ids {some(mistyped)} differ from the ground truth's only in type: "
            "one side has them as text, the other as numbers."
        )
    kept = sorted({position[key] for key in wanted})
    renumbered = np.full(len(truth.classes) + 1, LEFT_OUT, np.int32)
    renumbered[kept] = np.arange(len(kept))
    return Labels(
        [truth.classes.names[index] for index in kept],
        renumbered[true_label],
        predicted.translate([renumbered[position.get(key, -1)] for key in predicted.keys]),
    )


def labels_of(truth: GroundTruth) -> Indices:
    if truth.label is None and len(truth):
        raise InputError(f"{truth.source.name}: this protocol needs the class of each object: pass labels=.")
    return np.zeros(0, np.int32) if truth.label is None else truth.label


def predicted_labels(predictions: Predictions) -> KeyColumn:
    if predictions.label is None and len(predictions):
        raise InputError(f"{predictions.source.name}: this protocol needs the class of each detection: pass labels=.")
    return KeyColumn([], np.zeros(0, np.int32)) if predictions.label is None else predictions.label
