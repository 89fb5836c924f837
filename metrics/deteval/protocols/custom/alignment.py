"""Checks the two inputs against each other, and brings them to one numbering."""

import numpy as np

from deteval.data.arrays import Array, Indices
from deteval.data.digest import content_digest, key_hashes, row_hashes
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.formats.localization import ONLY_CLASS
from deteval.protocols.custom import Data
from deteval.protocols.custom.rows import Rows
from deteval.protocols.shared.labels import Labels, align_labels
from deteval.protocols.shared.plausibility import box_warnings, refuse_images_added_twice
from deteval.protocols.tracking.inputs import pair_sequences, refuse_repeated_ids, sequence_lengths


def aligned(
    truth: GroundTruth, predictions: Predictions, data: Data, warnings: list[str], *, first_frame: int | None = None
) -> tuple[Rows, Rows]:
    """Unless `first_frame` is given, tracks count frames from 1 and video from 0, as their files do."""
    labels = _labels(truth, predictions)
    if data in ("boxes", "masks"):
        unit = truth.units.index(predictions.unit, predictions.source)
        scores = [] if predictions.scores is None else [predictions.scores]
        refuse_images_added_twice(truth, predictions, unit, labels.predicted, *scores)
    else:
        first = int(data == "tracks") if first_frame is None else first_frame
        unit = _sequence_of_each(truth, predictions, data, first, warnings)
    warnings += box_warnings(truth, predictions, unit)

    def rows(side: GroundTruth | Predictions, unit: Indices, label: Indices, ignore: Array) -> Rows:
        return Rows(
            units=truth.units,
            classes=tuple(labels.names),
            unit=unit,
            label=label,
            boxes=side.boxes,
            ignore=ignore,
            scores=_scores(side) if isinstance(side, Predictions) else None,
            frame=side.frame,
            track=None if side.track is None else side.track.ranks(),
            masks=side.masks,
        )

    return (
        rows(truth, truth.unit, labels.truth, _ignored(truth)),
        rows(predictions, unit, labels.predicted, np.zeros(len(predictions), bool)),
    )


def digest_of(truth: GroundTruth) -> str:
    """Of all that `Rows` shows, but for the attributes of the units that are only for slices."""
    columns: list[Array] = [*truth.boxes.T, _ignored(truth)]
    columns += [column for column in (truth.label, truth.frame) if column is not None]
    if truth.track is not None:
        columns.append(key_hashes(truth.track.keys, truth.track.codes))
    if truth.masks is not None:
        columns.append(truth.masks.hashes)
    context = list(truth.classes.names), truth.units.numbers("length").tolist(), truth.units.sizes.tolist()
    return content_digest(truth.units.ids, truth.unit, row_hashes(columns, len(truth)), context)


def _ignored(truth: GroundTruth) -> Array:
    return truth.flags("crowd") | truth.flags("difficult") | truth.flags("ignore")


def _scores(predictions: Predictions) -> Array | None:
    return predictions.scores if len(predictions) else np.zeros(0)


def _labels(truth: GroundTruth, predictions: Predictions) -> Labels:
    """Where there is one class, neither side has to name it."""
    unnamed = truth.label is None and len(truth) > 0
    if unnamed or (predictions.label is None and len(truth.classes) <= 1):
        names = truth.classes.names or [ONLY_CLASS]
        if len(names) == 1 and (predictions.label is None or len(predictions.label.keys) <= 1):
            return Labels(names, np.zeros(len(truth), np.int32), np.zeros(len(predictions), np.int32))
    return align_labels(truth, predictions, None)


def _sequence_of_each(
    truth: GroundTruth, predictions: Predictions, data: Data, first_frame: int, warnings: list[str]
) -> Indices:
    units, true, predicted = pair_sequences(truth, predictions, None, warnings)
    sequence_lengths(units, (true, predicted), first_frame)
    for side in (true, predicted) if data == "tracks" else (true,):
        refuse_repeated_ids(side, side.alone(np.arange(len(side.data))), units)
    return predicted.sequence
