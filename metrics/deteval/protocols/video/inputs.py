"""Checks both sides, and brings them to the one form that the rest of the protocol reads."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Indices
from deteval.data.catalog import Classes, Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key, KeyColumn, tidy_class
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some
from deteval.protocols.shared.labels import LEFT_OUT, align_labels, predicted_labels
from deteval.protocols.shared.plausibility import box_warnings, refuse_frames_added_twice, score_warnings
from deteval.protocols.tracking.inputs import Tracks, pair_sequences, refuse_repeated_ids, sequence_lengths
from deteval.protocols.tracking.timeline import Side
from deteval.protocols.video import motchallenge
from deteval.protocols.video.columns import Detections, Inputs, Objects
from deteval.protocols.video.options import VideoOptions, require_score_for_each

_ONE_CLASS = Classes([0], ["object"])


def check_inputs(
    truth: GroundTruth,
    predictions: Predictions,
    options: VideoOptions,
    warnings: list[str],
    *,
    every_video: bool = False,
) -> Inputs:
    """Each box is still a set of its own. `every_video` also keeps those that hold none of the `classes`."""
    if truth.frame is None or truth.track is None:
        raise InputError(f"{truth.source.name}: video ground truth needs sequences=, frames= and track_ids=.")
    if predictions.frame is None or (predictions.scores is None and len(predictions)):
        raise InputError(f"{predictions.source.name}: detections in video need sequences=, frames= and scores=.")
    first_frame, first_predicted = _first_frames(truth, predictions)
    truth, predictions = _with_classes(truth, predictions)
    labels = align_labels(truth, predictions, options.classes)
    counted = (labels.truth != LEFT_OUT) & ~truth.flags("ignore")

    wanted = options.sequences if every_video else _videos(truth, predictions, counted, options)
    units, true, predicted = pair_sequences(truth, predictions, wanted, warnings)
    sequence_lengths(units, [true], first_frame)
    sequence_lengths(units, [predicted], first_predicted)
    side = _tracks(true, np.flatnonzero(counted & (true.sequence >= 0)), labels.truth, units)
    order, starts = side.by_track
    rows = side.rows[order].astype(np.int32)
    frame = true.frame[rows] - first_frame
    objects = Objects(true.sequence[rows], frame, labels.truth[rows], truth.boxes[rows], side.track[order], rows, frame)

    scores = np.zeros(0) if predictions.scores is None else predictions.scores
    frame = predicted.frame - first_predicted if first_predicted else predicted.frame
    detections = Detections(predicted.sequence, frame, labels.predicted, predictions.boxes, scores)
    if not (kept := (detections.unit >= 0) & (detections.label != LEFT_OUT)).all():
        detections = detections.take(kept)
    warnings += score_warnings(predictions, detections.scores)
    refuse_frames_added_twice(predictions, predicted_labels(predictions).codes, scores)
    warnings += box_warnings(truth, predictions, predicted.sequence, units)
    ids = [str(true.ids[row]) for row in rows[starts[:-1]].tolist()]
    floors = _class_floors(truth, labels.names, options)
    return Inputs(units, labels.names, ids, first_frame, objects, detections, floors)


def _first_frames(truth: GroundTruth, predictions: Predictions) -> tuple[int, int]:
    """A file counts frames as its format says. Detections in arrays count as the ground truth does."""
    first = int(motchallenge.is_read_from_it(truth))
    return first, int(motchallenge.is_read_from_it(predictions)) if predictions.file_per_unit else first


def _with_classes(truth: GroundTruth, predictions: Predictions) -> tuple[GroundTruth, Predictions]:
    """Where there is one class, neither side has to name it."""
    if motchallenge.is_read_from_it(truth):
        truth = motchallenge.with_classes(truth)
    if motchallenge.is_read_from_it(predictions):
        predictions = motchallenge.without_placeholder_class(predictions)
    if truth.label is None and predictions.label is None:
        truth = replace(truth, classes=_ONE_CLASS, label=np.zeros(len(truth), np.int32))
    if predictions.label is None and len(truth.classes) == 1:
        predictions = replace(predictions, label=KeyColumn(truth.classes.ids, np.zeros(len(predictions), np.int32)))
    return truth, predictions


def _videos(
    truth: GroundTruth, predictions: Predictions, counted: Flags, options: VideoOptions
) -> Sequence[Key] | None:
    listed = set(map(str, truth.units.ids))
    # Choosing classes does not excuse detections in an unknown video, which pairing all videos refuses.
    if options.classes is None or not (options.sequences or listed.issuperset(map(str, predictions.unit.keys))):
        return options.sequences
    holding = {str(truth.units.ids[unit]) for unit in np.unique(truth.unit[counted]).tolist()}
    # A name that is not listed stays, to be refused with the others.
    wanted = [name for name in options.sequences or sorted(listed) if name in holding or name not in listed]
    if not wanted:
        raise InputError(f"{truth.source.name}: no video has an object of the classes {some(options.classes)}.")
    return wanted


def _tracks(true: Tracks, rows: Array, label: Indices, units: Units) -> Side:
    """Refuses a track that has two boxes in a frame, or two classes."""
    side = true.alone(rows)
    refuse_repeated_ids(true, side, units)
    order, starts = side.by_track
    by_track = side.rows[order]
    changed = np.zeros(len(label), bool)
    changed[by_track] = label[by_track] != np.repeat(label[by_track[starts[:-1]]], np.diff(starts))
    true.data.source.refuse(
        changed,
        lambda row: f"the track {true.ids[row]!r} of {units.name(true.sequence[row])!r} began with another class",
        "A track has one class, and its id is unique in its video.",
    )
    return side


def _class_floors(truth: GroundTruth, names: Sequence[str], options: VideoOptions) -> Floats | None:
    if isinstance(options.min_score, tuple):
        require_score_for_each(options.min_score, names)
        return np.array(options.min_score, float)
    if not isinstance(options.min_score, dict):
        return None
    name_of = {str(key): truth.classes.names[index] for key, index in truth.classes.position.items()}
    given = {str(tidy_class(key)): score for key, score in options.min_score.items()}
    if unknown := [key for key in given if key not in name_of]:
        raise InputError(
            f"The option min_score names {some(unknown)}, but {truth.source.name} has {some(truth.classes.names, 10)}."
        )
    floors = {name_of[key]: score for key, score in given.items()}
    return np.array([floors.get(name, -np.inf) for name in names], float)
