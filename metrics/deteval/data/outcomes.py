"""What became of each object and detection, in the terms that explanations use for every protocol."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from deteval.data.arrays import Array, Bytes, Flags, Indices, Integers
from deteval.data.keys import KeyColumn

# Below this IoU a box has nothing to do with an object. The figure is that of TIDE's error analysis.
NEARBY = 0.1


class Cause(IntEnum):
    """The causes that most protocols share. Stored evidence holds these numbers."""

    NONE = 0
    NOT_DETECTED = 1
    WRONG_CLASS = 2
    BADLY_PLACED = 3
    DUPLICATE = 4
    BACKGROUND = 5
    IDENTITY_SWITCH = 6
    LOW_SCORE = 7


CAUSE_NAMES = tuple(cause.name.lower().replace("_", " ") for cause in Cause)


@dataclass(frozen=True, eq=False, kw_only=True)
class Alarms:
    """False alarms: one row each or, with `count`, several to a row."""

    unit: Indices
    cause: Bytes
    label: Indices | None = None
    count: Array | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcomes:
    """One row per counted object, in an order that the ground truth alone decides, so that two runs line up."""

    basis: str  # how matches and false alarms are judged, such as "at IoU 0.5"
    unit: Indices
    credit: Array  # an object is lost when this falls and gained when it rises
    cause: Bytes  # why an object lacks full credit: a position in `causes`
    alarms: Alarms
    label: Indices | None = None
    overlap: Bytes | None = None  # with its match, in percent; 0 without one
    # Where the objects are the boxes of tracks, they stand by track and frame.
    track: KeyColumn | None = None
    frame: Integers | None = None
    # The objects behind each metric that is about some of them, other than those of one class or unit.
    scopes: Mapping[str, Flags] = field(default_factory=dict)
    causes: Sequence[str] = CAUSE_NAMES
    confident: float | Array = -math.inf  # the score from which a false alarm counts: for all classes, or for each


def track_of_rows(lengths: Array, rows: int) -> Indices:
    """For tracks of these lengths, one after the other. Stored lengths could claim more rows than memory holds."""
    if not are_lengths_of(lengths, rows):
        raise ValueError(f"the lengths of the tracks do not add up to {rows}")
    return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)


def are_lengths_of(lengths: Array, rows: int) -> bool:
    return bool(((lengths >= 0) & (lengths <= rows)).all() and lengths.sum() == rows)
