"""The one form in which the protocol holds its inputs, whatever they were read from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Indices, Integers
from deteval.data.catalog import Units
from deteval.data.selection import renumbering

_Side = TypeVar("_Side", bound="Boxes")


@dataclass(frozen=True, eq=False)
class Boxes:
    """Columns of one side. `unit` and `label` are positions, frames count from 0, and boxes are `xywh`."""

    unit: Indices
    frame: Integers
    label: Indices
    boxes: Floats

    def __len__(self) -> int:
        return len(self.unit)

    def take(self: _Side, rows: Array) -> _Side:
        return type(self)(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Objects(Boxes):
    """True boxes by video, track and frame."""

    track: Indices  # a position in `Inputs.track_ids`
    given: Indices  # the row in the input, which breaks ties
    set_start: Integers  # the first frame of the box's set

    @property
    def opens_track(self) -> Flags:
        opens: Flags = np.diff(self.track, prepend=-1) != 0
        return opens

    @property
    def opens_set(self) -> Flags:
        opens: Flags = self.opens_track | (np.diff(self.set_start, prepend=-1) != 0)
        return opens

    @property
    def set_lengths(self) -> Integers:
        """For each box, the number of boxes in its set."""
        number = np.cumsum(self.opens_set) - 1
        return np.bincount(number).take(number)


@dataclass(frozen=True, eq=False)
class Detections(Boxes):
    """In the order given."""

    scores: Floats


@dataclass(frozen=True, eq=False)
class Inputs:
    units: Units
    classes: Sequence[str]
    track_ids: Sequence[str]
    first_frame: int  # what the ground truth calls frame 0
    objects: Objects
    detections: Detections
    class_floors: Floats | None  # `min_score`, if it is given class by class

    def of_videos(self, units: Units) -> "Inputs":
        renumbered = renumbering(self.units, units)

        def cut(side: _Side) -> _Side:
            own = side.take(np.flatnonzero(renumbered.take(side.unit) >= 0))
            return replace(own, unit=renumbered.take(own.unit))

        return replace(self, units=units, objects=cut(self.objects), detections=cut(self.detections))
