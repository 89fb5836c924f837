"""Both sides of some sequences, frame by frame, and how much their boxes overlap."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Indices, Integers
from deteval.data.keys import factorize, factorize_frames
from deteval.kernels.assignment import assign_by_frame
from deteval.kernels.ordering import order_by_group
from deteval.kernels.pairs import Pairs, group_starts
from deteval.kernels.tracks import link_tracks

EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Side:
    """Boxes by frame, and within a frame in the order given, which decides ties."""

    rows: Array  # of the ground truth or predictions
    frame: Indices  # numbered through all sequences; frames with no rows on either side are left out
    track: Indices  # numbered through all sequences, by ascending id
    track_sequence: Indices

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def by_track(self) -> tuple[Indices, Integers]:
        """The boxes by track and frame, and where each track starts."""
        return order_by_group(self.track, len(self.track_sequence))

    @cached_property
    def track_length(self) -> Integers:
        return np.diff(self.by_track[1])

    @cached_property
    def sequence(self) -> Indices:
        return self.track_sequence.take(self.track)

    def restricted(self, keep: Flags) -> "Side":
        tracks, track = factorize(self.track[keep])
        return Side(self.rows[keep], self.frame[keep], track, self.track_sequence[tracks])


def arrange(
    rows: tuple[Array, Array], sequence: tuple[Array, Array], frame: tuple[Array, Array], track: tuple[Array, Array]
) -> tuple[Side, Side, Indices]:
    """Takes each column for the true and the predicted side. Returns the sides, and the sequence of each frame."""
    frame_sequence, _, place = factorize_frames(np.concatenate(sequence), np.concatenate(frame))
    sides = []
    for side, own in enumerate(np.split(place, [len(rows[0])])):
        order, _ = order_by_group(own, len(frame_sequence))
        ids = int(track[side].max(initial=0)) + 1
        tracks, number = factorize(sequence[side].astype(np.int64) * ids + track[side])
        sides.append(
            Side(rows[side].take(order), own.take(order), number.take(order), (tracks // ids).astype(np.int32))
        )
    return sides[0], sides[1], frame_sequence.astype(np.int32)


@dataclass(frozen=True, eq=False)
class Links:
    """The pairs of a true and a predicted track that ever overlap, by true track."""

    of_entry: Indices
    starts: Integers
    true_track: Indices
    predicted_track: Indices

    def total(self, values: Array) -> Floats:
        """Adds up a value of each entry, frame by frame."""
        return np.bincount(self.of_entry, values, len(self.true_track)).astype(float, copy=False)


@dataclass(frozen=True, eq=False)
class Timeline:
    truth: Side
    predicted: Side
    pairs: Pairs  # rows are true boxes, columns predicted ones
    frame_sequence: Indices
    sequences: int

    @cached_property
    def frame_starts(self) -> tuple[Integers, Integers]:
        frames = len(self.frame_sequence)
        return group_starts(self.truth.frame, frames), group_starts(self.predicted.frame, frames)

    @cached_property
    def links(self) -> Links:
        tracks = len(self.predicted.track_sequence)
        of_entry, starts, partner = link_tracks(self.pairs, *self.truth.by_track, self.predicted.track, tracks)
        return Links(of_entry, starts, np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts)), partner)

    def assign(self, weights: Floats, *, break_ties: bool = True) -> Integers:
        """For each true box, the entry that the heaviest pairing of its frame gives it, or -1."""
        return assign_by_frame(self.pairs, weights, *self.frame_starts, break_ties=break_ties)

    def prematch(self) -> Integers:
        """The matching by which benchmarks decide which predictions to leave out."""
        return self.assign(self.pairs.overlap * (self.pairs.overlap >= 0.5 - EPSILON))

    def restricted(self, keep_true: Flags, keep_predicted: Flags) -> "Timeline":
        if keep_true.all() and keep_predicted.all():
            return self
        truth, predicted = self.truth.restricted(keep_true), self.predicted.restricted(keep_predicted)
        pairs = self.pairs.restricted(keep_true, keep_predicted)
        return Timeline(truth, predicted, pairs, self.frame_sequence, self.sequences)

    def total(self, sequence: Array, values: Array | None = None) -> Floats:
        """Counts, or adds up `values`, by sequence."""
        return np.bincount(sequence, values, self.sequences).astype(float)
