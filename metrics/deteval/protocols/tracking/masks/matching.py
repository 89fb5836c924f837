"""Scores one batch. Each class of each sequence becomes a sequence of one timeline, so all are scored at once."""

from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Flags, Indices
from deteval.data.keys import factorize
from deteval.data.outcomes import Cause
from deteval.kernels.mask_overlap import overlapping_masks
from deteval.kernels.overlap import overlapping_pairs
from deteval.kernels.pairs import Pairs, starts_of
from deteval.protocols.tracking import j_and_f, scoring, track_map
from deteval.protocols.tracking.inputs import refuse_repeated_ids, sequence_lengths
from deteval.protocols.tracking.masks.batches import Batch, masks_of
from deteval.protocols.tracking.masks.checks import refuse_overlaps
from deteval.protocols.tracking.masks.regions import mostly_ignored
from deteval.protocols.tracking.masks.roles import Roles
from deteval.protocols.tracking.scoring import Tables
from deteval.protocols.tracking.timeline import Timeline, arrange


@dataclass(frozen=True)
class Wanted:
    first_frame: int
    threshold: float
    j_and_f: bool
    track_map: bool
    with_rows: bool = False


def score_batch(batch: Batch, roles: Roles, sizes: Indices, classes: int, wanted: Wanted) -> Tables:
    """The tables of `scoring` and `track_map`, with a `label` beside each `unit`."""
    lengths = sequence_lengths(batch.units, batch.sides, wanted.first_frame)
    frames = _checked_frames(batch, roles)
    timeline, groups = _by_class(batch, roles, _overlaps(batch, roles, frames), classes)
    sequence, label = (groups // classes).astype(np.int32), (groups % classes).astype(np.int32)
    timeline = _preprocessed(timeline, batch, roles, frames, sizes, label)

    tables = scoring.score(timeline, batch.truth, wanted.threshold, lengths[sequence], wanted.with_rows)
    if wanted.j_and_f and roles.boxed:
        tables["sequences"] |= j_and_f.not_counted(len(groups))
    elif wanted.j_and_f:
        elapsed = batch.true.frame - wanted.first_frame, batch.predicted.frame - wanted.first_frame
        tables["sequences"] |= j_and_f.count(timeline, batch.masks, elapsed, lengths[sequence], sizes[sequence])
    if wanted.track_map:
        tables |= _track_map(timeline, batch, boxed=roles.boxed)
    for table in tables.values():
        table["unit"], table["label"] = sequence[table["unit"]] + batch.first, label[table["unit"]]
    if roles.agnostic >= 0:
        tables |= _each_object_once(tables, timeline, roles.agnostic, len(batch.truth))
    return tables


def _checked_frames(batch: Batch, roles: Roles) -> tuple[Indices, Indices]:
    """Each true and predicted row's frame, numbered through the batch."""
    true, predicted = batch.sides
    *sides, _ = arrange(
        (np.arange(len(true.frame)), np.arange(len(predicted.frame))),
        (true.sequence, predicted.sequence),
        (true.frame, predicted.frame),
        (true.track, predicted.track),
    )
    apart = roles.regions_are_masks_apart
    refuse_repeated_ids(true, sides[0].restricted(~roles.region[sides[0].rows]) if apart else sides[0], batch.units)
    refuse_repeated_ids(predicted, sides[1], batch.units)
    frames = np.empty(len(true.frame), np.int32), np.empty(len(predicted.frame), np.int32)
    for frame, side in zip(frames, sides, strict=True):
        frame[side.rows] = side.frame
    if not roles.boxed:
        refuse_overlaps(true, batch.masks[0], frames[0], batch.units, roles.region, wholly=not apart)
    none = np.zeros(len(predicted.frame), bool)
    refuse_overlaps(predicted, masks_of(batch.predictions), frames[1], batch.units, none, wholly=False)
    return frames


def _overlaps(batch: Batch, roles: Roles, frames: tuple[Indices, Indices]) -> Pairs:
    """Of true and predicted rows, whatever their classes."""
    objects = np.where(roles.region, -1, frames[0]).astype(np.int32)
    count = int(max(frame.max(initial=-1) for frame in frames)) + 1
    if roles.boxed:
        boxes = masks_of(batch.predictions).boxes
        return overlapping_pairs(batch.truth.boxes, objects, boxes, frames[1], count, area_from_corners=True)
    return overlapping_masks(batch.masks[0], objects, batch.masks[1], frames[1], count)


def _by_class(batch: Batch, roles: Roles, overlaps: Pairs, classes: int) -> tuple[Timeline, Array]:
    """Also gives each of the timeline's sequences as `sequence * classes + label`."""
    true, predicted, rows = batch.true, batch.predicted, (roles.true.row, roles.predicted.row)
    sequence = np.r_[true.sequence[rows[0]], predicted.sequence[rows[1]]].astype(np.int64)
    groups, group = factorize(sequence * classes + np.r_[roles.true.label, roles.predicted.label])
    true_side, predicted_side, frame_sequence = arrange(
        rows,
        (group[: len(rows[0])], group[len(rows[0]) :]),
        (true.frame[rows[0]], predicted.frame[rows[1]]),
        (true.track[rows[0]], predicted.track[rows[1]]),
    )

    # A true member inherits its row's overlaps with those predictions that are members of the same class.
    counts = np.diff(overlaps.starts)[true_side.rows]
    starts = starts_of(counts)
    entry = np.arange(starts[-1]) + np.repeat(overlaps.starts[true_side.rows] - starts[:-1], counts)
    sought = overlaps.column[entry].astype(np.int64) * len(groups) + np.repeat(true_side.sequence, counts)
    members = predicted_side.rows * len(groups) + predicted_side.sequence
    order = np.argsort(members, kind="stable")
    place = np.searchsorted(members[order], sought)
    pairs = Pairs(starts, np.r_[order, 0][place].astype(np.int32), overlaps.overlap[entry])
    pairs = pairs.where(np.r_[members[order], -1][place] == sought)
    return Timeline(true_side, predicted_side, pairs, frame_sequence, len(groups)), groups


def _preprocessed(
    timeline: Timeline, batch: Batch, roles: Roles, frames: tuple[Indices, Indices], sizes: Indices, label: Indices
) -> Timeline:
    """Without the predictions that match nothing, and are excused or lie in an ignore region."""
    predicted, chosen = timeline.predicted, timeline.prematch()
    keep: Flags = np.zeros(len(predicted), bool)
    keep[timeline.pairs.column[chosen[chosen >= 0]]] = True
    false = np.flatnonzero(~keep & ~roles.excused[predicted.rows])
    keep[false] = ~mostly_ignored(batch, roles, frames, sizes, predicted.rows[false], label[predicted.sequence[false]])
    return timeline.restricted(np.ones(len(timeline.truth), bool), keep)


def _track_map(timeline: Timeline, batch: Batch, *, boxed: bool) -> Tables:
    masks, scores = masks_of(batch.predictions), batch.predictions.scores
    true_area = batch.truth.boxes[:, 2:].prod(axis=1) if boxed else batch.masks[0].areas
    area = masks.boxes[:, 2:].prod(axis=1) if boxed else masks.areas
    return track_map.match(timeline, (true_area, area), np.ones(len(area)) if scores is None else scores)


def _each_object_once(tables: Tables, timeline: Timeline, agnostic: int, objects: int) -> Tables:
    """Explanations count an object under its class, and under the agnostic one only if it has no other."""
    boxes, tracks, alarms = tables["boxes"], tables["tracks"], tables["alarms"]
    order, _ = timeline.truth.by_track
    row, classless = timeline.truth.rows[order], boxes["label"] == agnostic
    has_class, found = np.zeros((2, objects), bool)
    has_class[row[~classless]] = True
    found[row[classless]] = boxes["overlap"][classless] > 0
    boxes["cause"][found[row] & (boxes["overlap"] == 0)] = Cause.WRONG_CLASS

    kept = ~(classless & has_class[row])
    tracks["length"] = np.bincount(timeline.truth.track[order][kept], minlength=len(tracks["id"])).astype(np.int64)
    chosen = {"boxes": kept, "tracks": tracks["length"] > 0, "alarms": alarms["label"] != agnostic}
    if predicted := tables.get("predicted"):
        classless = predicted["label"] == agnostic
        chosen["predicted"] = ~(classless & np.isin(predicted["row"], predicted["row"][~classless]))
    return {name: {column: values[rows] for column, values in tables[name].items()} for name, rows in chosen.items()}
