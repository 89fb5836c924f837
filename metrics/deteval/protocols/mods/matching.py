"""Matches each set-up as COCO would at one threshold, with the order of the rows in place of scores.

The evidence has two tables, by frame and then in the order given. `counted`, `true` and `false` have one byte a
set-up, with a bit for each size band; `found` has a flag a set-up. `cause` and `overlap` serve explanations.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Bytes, Flags, Indices
from deteval.data.drawing import DrawnEvidence
from deteval.data.evidence import Evidence
from deteval.data.outcomes import Cause
from deteval.kernels import neighbours
from deteval.kernels.lanes import BANDS
from deteval.kernels.ordering import order_by_group, rank_within
from deteval.protocols.coco.options import size_bands
from deteval.protocols.mods.drawing import drawing
from deteval.protocols.mods.inputs import Scene
from deteval.protocols.mods.masks import Entrants
from deteval.protocols.mods.options import IOU_THRESHOLD, MAX_DETECTIONS, SETUPS
from deteval.protocols.shared import box_errors
from deteval.protocols.shared.greedy import take_in_turn
from deteval.protocols.shared.labels import LEFT_OUT, labels_of


@dataclass(frozen=True, eq=False, kw_only=True)
class _Matched:
    """One set-up. A cause is NONE for a box that is not at fault."""

    counted: Bytes
    found: Flags
    overlap: Bytes
    miss_cause: Bytes
    true: Bytes
    false: Bytes
    alarm_cause: Bytes
    past_cap: Flags


def match(scene: Scene, entrants: Sequence[Entrants]) -> tuple[Evidence, int]:
    """Also returns how many detections were past the cap in some set-up."""
    setups = [_match_setup(scene, own, by_class=setup == 1) for setup, own in zip(SETUPS, entrants, strict=True)]

    def stacked(column: str) -> Array:
        return np.column_stack([getattr(setup, column) for setup in setups])

    def first_given(column: str) -> Array:
        columns = [getattr(setup, column) for setup in setups]
        first: Array = np.select([values > 0 for values in columns], columns, np.uint8(0))
        return first

    objects = {
        "unit": scene.truth.unit,
        "label": labels_of(scene.truth),
        "counted": stacked("counted"),
        "found": stacked("found"),
        "cause": first_given("miss_cause"),
        "overlap": first_given("overlap"),
    }
    detections = {
        "unit": scene.unit,
        # A detection without a class is neither true nor false in set-up 1, the only one that reads this.
        "label": np.maximum(scene.label, 0),
        "true": stacked("true"),
        "false": stacked("false"),
        "cause": first_given("alarm_cause"),
    }
    tables = {"objects": objects, "detections": detections}
    evidence = DrawnEvidence(scene.truth.units, scene.truth.classes.names, tables, drawing(scene, tables))
    return evidence, int(stacked("past_cap").any(axis=1).sum())


def _match_setup(scene: Scene, entrants: Entrants, *, by_class: bool) -> _Matched:
    truth, pairs = scene.truth, scene.pairs
    true_label = np.where(entrants.obstacles, labels_of(truth) * by_class, np.int32(LEFT_OUT))
    label = np.where(entrants.detections, scene.label * by_class, np.int32(LEFT_OUT))
    playing = _within_cap(scene, label)
    surveyed = neighbours.survey_rows(pairs, label, true_label, IOU_THRESHOLD, IOU_THRESHOLD)
    turns = np.flatnonzero(playing & (surveyed >= neighbours.CONTENDER)).astype(np.int32)
    counted = size_bands(truth.extras["area"]) * (entrants.obstacles & ~entrants.ignored)

    true = np.zeros(len(label), np.uint8)
    false = size_bands(scene.boxes[:, 2] * scene.boxes[:, 3]) * (playing & ~entrants.excused)
    matches = []
    # Band by band, since the matcher names the obstacle that a detection took in its first lane only.
    for bit in 1 << np.arange(BANDS, dtype=np.uint8):
        rows, entries, absorbed = take_in_turn(
            pairs, turns, label, true_label, IOU_THRESHOLD, ignored=counted & bit == 0
        )
        if entrants.unrewarded is not None:
            rewarded = pairs.column[entries] != entrants.unrewarded
            rows, entries = rows[rewarded], entries[rewarded]
        true[rows] |= bit
        false[np.r_[rows, absorbed]] &= ~bit
        matches.append((rows, entries))

    fates = box_errors.object_columns(
        pairs, np.where(playing, 0, -np.inf), label, true_label, IOU_THRESHOLD, *matches[0]
    )
    found = fates["score"] == 0
    miss_cause = np.select(
        [found | (counted & 1 == 0), fates["wrong_class_score"] == 0, fates["badly_placed_score"] == 0],
        [Cause.NONE, Cause.WRONG_CLASS, Cause.BADLY_PLACED],
        Cause.NOT_DETECTED,
    )
    return _Matched(
        counted=counted,
        found=found,
        overlap=fates["overlap"],
        miss_cause=miss_cause.astype(np.uint8),
        true=true,
        false=false,
        alarm_cause=box_errors.alarm_causes(surveyed) * (false & 1),
        past_cap=(label != LEFT_OUT) & ~playing,
    )


def _within_cap(scene: Scene, label: Indices) -> Flags:
    rows = np.flatnonzero(label != LEFT_OUT)
    rows = rows[order_by_group(label[rows], len(scene.truth.classes))[0]]
    within = np.zeros(len(label), bool)
    within[rows] = rank_within(scene.unit[rows], len(scene.truth.units), label[rows]) < MAX_DETECTIONS
    return within
