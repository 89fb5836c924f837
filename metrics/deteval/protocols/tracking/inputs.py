"""Pairs the sequences of both sides, and refuses tracks that cannot be scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from deteval.data.arrays import Array, Floats, Indices, Integers
from deteval.data.catalog import Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key, KeyColumn
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some
from deteval.formats.sequence_folders import LONE_SEQUENCE
from deteval.kernels.ordering import order_by_group
from deteval.protocols.tracking.timeline import Side, arrange

_Column = TypeVar("_Column")


@dataclass(frozen=True, eq=False)
class Tracks:
    """One side's rows, sequence by sequence. They need track ids only once those are asked for."""

    data: GroundTruth | Predictions
    sequence: Indices  # position in the sequences that are scored, or -1
    frame: Integers
    order: Indices
    starts: Integers

    @classmethod
    def of(cls, data: GroundTruth | Predictions, sequence: Indices, sequences: int) -> "Tracks":
        order, starts = order_by_group(sequence + 1, sequences + 1)
        return cls(data, sequence, _required(data.frame, data), order, starts[1:])

    @property
    def ids(self) -> KeyColumn:
        return _required(self.data.track, self.data)

    @cached_property
    def track(self) -> Indices:
        return self.ids.ranks()

    def rows(self, first: int, stop: int) -> Indices:
        return self.order[self.starts[first] : self.starts[stop]]

    def alone(self, rows: Array) -> Side:
        """Some rows, arranged with no other side."""
        none = rows[:0]
        return arrange((rows, none), *((column[rows], none) for column in (self.sequence, self.frame, self.track)))[0]


def frames_and_ids(data: GroundTruth | Predictions) -> tuple[Integers, KeyColumn]:
    return _required(data.frame, data), _required(data.track, data)


def _required(column: _Column | None, data: GroundTruth | Predictions) -> _Column:
    if column is None:
        raise InputError(f"{data.source.name}: tracking needs sequences=, frames= and track_ids=.")
    return column


def pair_sequences(
    truth: GroundTruth, predictions: Predictions, wanted: Sequence[Key] | None, warnings: list[str]
) -> tuple[Units, Tracks, Tracks]:
    """The sequences to score, and both sides in their terms. With `wanted`, any others are left out."""
    for side in (truth, predictions):
        _required(side.frame, side)
    listed = truth.units.position_by_text
    if unknown := [name for name in wanted or () if str(name) not in listed]:
        raise InputError(
            f"The option `sequences` names {some(unknown)}, but {truth.source.name} has {some(listed, 10)}."
        )
    kept = list(range(len(truth.units))) if wanted is None else sorted({listed[str(name)] for name in wanted})
    units = truth.units.select(kept)
    if not len(units):
        raise InputError(f"{truth.source.name}: the ground truth has no sequence. List them with sequence_lengths=.")
    sequence = predictions.unit.translate(sequence_positions(truth, units, predictions, wanted is not None, warnings))
    true_sequence = np.array([units.position_by_text.get(name, -1) for name in listed], np.int32).take(truth.unit)
    return units, Tracks.of(truth, true_sequence, len(units)), Tracks.of(predictions, sequence, len(units))


def sequence_positions(
    truth: GroundTruth, units: Units, predictions: Predictions, is_subset: bool, warnings: list[str]
) -> list[int]:
    """For each sequence that the predictions name, its position among the scored `units`, or -1."""
    position, given = units.position_by_text, [str(key) for key in predictions.unit.keys]
    if len(given) == len(units) == 1 and LONE_SEQUENCE in (*given, *position):
        given = list(position)
    if predictions.file_per_unit and given == [LONE_SEQUENCE] and given[0] not in position:
        raise InputError(
            f"{predictions.source.name}: a lone file does not say which of {some(position)} it holds. "
            "Give the folder that has a <sequence>.txt for each."
        )
    missing = [] if predictions.is_partial else sorted(position.keys() - given)
    left_over = [] if is_subset else [name for name in given if name not in position]
    if left_over or (missing and predictions.file_per_unit):
        raise InputError(
            f"{predictions.source.name}: the sequences differ from those of {truth.source.name}. "
            f"Missing: {some(missing, 8)}. Left over: {some(left_over, 8)}. An empty file stands for a sequence "
            "with no detections; the option `sequences` names a subset to score."
        )
    if missing and given:
        warnings.append(f"{predictions.source.name}: no rows for {some(missing)}, so every object there is a miss.")
    return [position.get(name, -1) for name in given]


def sequence_lengths(units: Units, sides: Sequence[Tracks], first_frame: int) -> Floats:
    """As listed, or else up to the last frame on either side. A frame outside is an error."""
    listed = units.numbers("length")
    lengths = np.zeros(len(units))
    for side in sides:
        filled = np.flatnonzero(np.diff(side.starts))
        if not len(filled):
            continue
        frames = side.frame.take(side.order)
        lowest, highest = (reduce.reduceat(frames, side.starts[filled]) for reduce in (np.minimum, np.maximum))
        last = listed[filled] + first_frame - 1
        for index in np.flatnonzero((lowest < first_frame) | (highest > last))[:1].tolist():
            _refuse_frames(side, units, filled[index], (lowest[index], highest[index]), (first_frame, last[index]))
        lengths[filled] = np.maximum(lengths[filled], highest - first_frame + 1)
    return np.where(np.isnan(listed), lengths, listed)


def _refuse_frames(side: Tracks, units: Units, sequence: int, found: tuple[int, int], due: tuple[int, float]) -> None:
    if found[0] < due[0]:
        mend = f"Frames count from {due[0]}: if these count from {found[0]}, add {due[0] - found[0]} to each."
    elif found[0] > due[0] and found[1] == due[1] + 1:
        mend = f"If these count from {due[0] + 1}, subtract 1 from each."
    else:
        mend = "The file may be of another sequence or split."
    expected = f"from {due[0]}" if np.isnan(due[1]) else f"{due[0]} to {due[1]:.0f}"
    side.data.source.refuse(
        (side.sequence == sequence) & ((side.frame < due[0]) | (side.frame > due[1])),
        lambda row: f"frame {side.frame[row]} is outside the sequence",
        f"{units.name(sequence)!r} has the frames {expected}, and these rows run from {found[0]} to {found[1]}. {mend}",
    )


def refuse_repeated_ids(tracks: Tracks, side: Side, units: Units) -> None:
    order, _ = side.by_track
    track, frame = side.track.take(order), side.frame.take(order)
    again = np.flatnonzero((track[1:] == track[:-1]) & (frame[1:] == frame[:-1]))
    if not len(again):
        return
    earlier, rows = side.rows[order[again]], side.rows[order[again + 1]]
    if tracks.ids[rows[0]] == -1:
        mend = "The id -1 marks detections that have no track: leave them out, or give each an id of its own."
    elif (tracks.data.boxes[earlier] == tracks.data.boxes[rows]).all():
        mend = "The rows are repeated, as when a second run appends to the first one's file."
    else:
        mend = "A track has at most one box in a frame. Did two runs write to one file?"
    bad: Array = np.zeros(len(tracks.frame), bool)
    bad[rows] = True
    tracks.data.source.refuse(
        bad,
        lambda row: (
            f"the id {tracks.ids[row]!r} stands twice in frame {tracks.frame[row]} "
            f"of {units.name(tracks.sequence[row])!r}"
        ),
        mend,
    )
