"""Counts the objects lost and gained between two runs, and finds the images and tracks that hold them."""

from collections.abc import Sequence

import msgspec
import numpy as np

from deteval.data.arrays import Array, Flags, Floats
from deteval.data.catalog import UnitKind
from deteval.data.evidence import Evidence
from deteval.data.outcomes import Alarms, Outcomes
from deteval.errors import InputError

# A match whose IoU moves by this many hundredths has crossed at least one of the usual thresholds.
NOTABLE_OVERLAP = 5
LISTED = 50


class UnitChange(msgspec.Struct):
    name: str
    lost: int
    gained: int
    looser: int
    more_alarms: int


class TrackChange(msgspec.Struct):
    sequence: str
    track: str
    lost: int
    cause: str  # the most frequent one
    frames: list[tuple[int, int]]  # the first and last frame of each stretch, longest first


class ObjectChanges(msgspec.Struct):
    basis: str
    focus: list[str]  # the failed metrics whose objects alone are counted; none if all are
    unit_kind: UnitKind
    lost: dict[str, int]  # by the cause now, most frequent first
    gained: dict[str, int]  # by the cause before
    looser: int  # matched in both runs, and now less well
    tighter: int
    alarms: dict[str, tuple[int, int]]  # by cause, before and now
    worse_units: int
    units: list[UnitChange]  # the worst ones
    worse_tracks: int | None  # none where objects are not the boxes of tracks
    tracks: list[TrackChange]


def object_changes(before: Outcomes, after: Outcomes, evidence: Evidence, failed: Sequence[str]) -> ObjectChanges:
    if not np.array_equal(before.unit, after.unit) or before.cause.max(initial=0) >= len(after.causes):
        raise InputError("the baseline's evidence is of other objects.")
    focus = _Focus(evidence, after, failed)
    lost, gained = (after.credit < before.credit) & focus.objects, (after.credit > before.credit) & focus.objects
    looser = tighter = np.zeros(len(lost), bool)
    if before.overlap is not None and after.overlap is not None:
        both = focus.objects & (before.overlap > 0) & (after.overlap > 0) & ~lost & ~gained
        moved = after.overlap.astype(np.int16) - before.overlap
        looser, tighter = both & (moved <= -NOTABLE_OVERLAP), both & (moved >= NOTABLE_OVERLAP)
    old_alarms, new_alarms = (focus.count(side.alarms, len(after.causes)) for side in (before, after))

    units = evidence.units
    losses, gains, loosened, tightened = (
        np.bincount(after.unit[rows], minlength=len(units)) for rows in (lost, gained, looser, tighter)
    )
    more_alarms = (new_alarms - old_alarms).sum(axis=1).astype(int)
    # A miss says more than a false alarm, and either more than a box that still matches. Fewer false alarms
    # do not make up for a miss: a model that finds less has fewer of both.
    harm = losses - gains + np.maximum(more_alarms, 0) * focus.alarm_weight + (loosened - tightened) / 4
    worst, worse_units = _worst(harm)
    tracks, worse_tracks = _track_changes(after, lost, gained, evidence)
    return ObjectChanges(
        basis=after.basis,
        focus=focus.metrics,
        unit_kind=units.kind,
        lost=_by_cause(after.cause[lost], after.causes),
        gained=_by_cause(before.cause[gained], after.causes),
        looser=int(looser.sum()),
        tighter=int(tighter.sum()),
        alarms={
            cause: (int(old), int(new))
            for cause, old, new in zip(after.causes, old_alarms.sum(axis=0), new_alarms.sum(axis=0), strict=True)
            if old or new
        },
        worse_units=worse_units,
        units=[
            UnitChange(units.name(unit), *(int(counts[unit]) for counts in (losses, gains, loosened, more_alarms)))
            for unit in worst
        ],
        worse_tracks=worse_tracks,
        tracks=tracks,
    )


class _Focus:
    """When only some classes, sizes or sequences failed, the others would bury them."""

    def __init__(self, evidence: Evidence, outcomes: Outcomes, failed: Sequence[str]) -> None:
        classes, units = list(evidence.classes), list(map(str, evidence.units.ids))
        known = {*classes, *units}
        narrow = all(name in outcomes.scopes or name.partition("/")[2] in known for name in failed)
        parts = {name.partition("/")[2] for name in failed if name not in outcomes.scopes}
        self.metrics = list(failed) if narrow else []
        self._labels = np.array([name in parts for name in classes], bool)
        self._units = np.array([not narrow or (name in parts and name not in classes) for name in units], bool)
        self.objects = self._rows(outcomes)
        scopes = [outcomes.scopes[name] for name in failed if name in outcomes.scopes]
        # False alarms belong to no scope, so there they only settle ties.
        self.alarm_weight = 1e-6 if scopes and narrow else 0.5
        if scopes:
            self.objects |= np.any(scopes, axis=0)
            self._units[:] = True

    def _rows(self, table: Outcomes | Alarms) -> Flags:
        rows: Flags = self._units[table.unit]
        return rows if table.label is None else rows | self._labels[table.label]

    def count(self, alarms: Alarms, causes: int) -> Array:
        """By unit and cause."""
        rows = self._rows(alarms) & (alarms.cause < causes)
        cell = alarms.unit[rows].astype(np.int64) * causes + alarms.cause[rows]
        counts = np.bincount(cell, None if alarms.count is None else alarms.count[rows], len(self._units) * causes)
        return counts.reshape(-1, causes)


def _worst(harm: Floats) -> tuple[list[int], int]:
    harmed = np.flatnonzero(harm > 0)
    return harmed[np.argsort(-harm[harmed], kind="stable")][:LISTED].tolist(), len(harmed)


def _by_cause(cause: Array, names: Sequence[str]) -> dict[str, int]:
    counts = np.bincount(cause)
    return {names[index]: int(counts[index]) for index in np.argsort(-counts, kind="stable") if counts[index]}


def _track_changes(
    after: Outcomes, lost: Flags, gained: Flags, evidence: Evidence
) -> tuple[list[TrackChange], int | None]:
    if after.track is None or after.frame is None:
        return [], None
    track = after.track.codes
    worst, count = _worst(np.bincount(track, lost.astype(float) - gained).astype(float))
    changes = []
    for number in worst:
        first, stop = np.searchsorted(track, np.array([number, number + 1], track.dtype))
        rows = first + np.flatnonzero(lost[first:stop])
        stretches = sorted(np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1), key=lambda stretch: -len(stretch))
        changes.append(
            TrackChange(
                sequence=evidence.units.name(after.unit[first]),
                track=str(after.track.keys[number]),
                lost=len(rows),
                cause=next(iter(_by_cause(after.cause[rows], after.causes))),
                frames=[
                    (int(after.frame[stretch[0]]), int(after.frame[stretch[-1]])) for stretch in stretches[:LISTED]
                ],
            )
        )
    return changes, count
