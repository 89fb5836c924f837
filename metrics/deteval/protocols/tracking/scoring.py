"""Runs every family of metrics on a timeline, and keeps what became of each true box.

The tables: `sequences` has the totals; `tracks` the true tracks by ascending id; `boxes` their boxes, track by
track; `alarms` counts false positives by cause.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Indices, Integers
from deteval.data.evidence import Evidence, Table
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import KeyColumn
from deteval.data.outcomes import NEARBY, Alarms, Cause, Outcomes, track_of_rows
from deteval.errors import some
from deteval.kernels.sums import weighted_sums
from deteval.protocols.base import Metric
from deteval.protocols.tracking import clear, hota, identity, j_and_f, vace
from deteval.protocols.tracking.timeline import Timeline

Tables = dict[str, dict[str, Array]]

COUNTS = {
    "Dets": Metric.count("predicted boxes that are scored", None),
    "GT_Dets": Metric.count("true boxes that are scored", None),
    "IDs": Metric.count("predicted tracks", None),
    "GT_IDs": Metric.count("true tracks", None),
}
METRICS = hota.METRICS | clear.METRICS | identity.METRICS | vace.METRICS | COUNTS


def score(timeline: Timeline, truth: GroundTruth, threshold: float, lengths: Array, with_rows: bool = False) -> Tables:
    """In the tables, `unit` is the timeline's own number of the sequence.

    `with_rows` is for drawings: it adds each true box's `row` in the input, and the table `predicted`.
    """
    true, predicted = timeline.truth, timeline.predicted
    clear_totals, chosen = clear.count(timeline, threshold, lengths)
    identity_totals, identities = identity.count(timeline, threshold)
    totals: dict[str, Array] = {
        "unit": np.arange(timeline.sequences, dtype=np.int32),
        "Dets": timeline.total(predicted.track_sequence, predicted.track_length),
        "GT_Dets": timeline.total(true.track_sequence, true.track_length),
        "IDs": timeline.total(predicted.track_sequence),
        "GT_IDs": timeline.total(true.track_sequence),
        **hota.count(timeline),
        **clear_totals,
        **identity_totals,
        **vace.count(timeline),
    }

    assert truth.frame is not None
    assert truth.track is not None
    cause, overlap, alarm = _causes(timeline, chosen, identities, threshold)
    order, starts = true.by_track
    ids = [str(truth.track[row]) for row in true.rows[order[starts[:-1]]].tolist()]
    tables: Tables = {
        "sequences": totals,
        "tracks": {"unit": true.track_sequence, "id": np.array(ids, str), "length": true.track_length},
        "boxes": {
            "unit": true.sequence.take(order),
            "frame": truth.frame.take(true.rows.take(order)),
            "cause": cause.take(order),
            "overlap": overlap.take(order),
        },
        "alarms": _counted(predicted.sequence, alarm),
    }
    if with_rows:
        tables["boxes"]["row"] = true.rows.take(order)
        switch = _switches(timeline, chosen)
        tables["predicted"] = {"unit": predicted.sequence, "row": predicted.rows, "cause": alarm, "switch": switch}
    return tables


def joined(batches: Sequence[Tables]) -> Tables:
    return {
        name: {column: np.concatenate([batch[name][column] for batch in batches]) for column in table}
        for name, table in batches[0].items()
    }


def empty_sequence_warnings(names: Sequence[str]) -> list[str]:
    """`names` have predictions and no ground truth."""
    consequence = "As in TrackEval, such a sequence scores 0 itself, and its false positives lower the total."
    return [f"nothing to track in {some(names)}. {consequence}"] if names else []


def _causes(timeline: Timeline, chosen: Integers, identities: Flags, threshold: float) -> tuple[Array, Array, Array]:
    """By CLEAR's matches. A match with another track than the one IDF1 ties to the object is an identity switch."""
    pairs, matched = timeline.pairs, chosen >= 0
    entries = chosen[matched]
    false = np.ones(len(timeline.predicted), bool)
    false[pairs.column[entries]] = False
    stray = np.flatnonzero(false.take(pairs.column) & (pairs.overlap >= min(NEARBY, threshold)))

    cause = np.full(len(chosen), Cause.NOT_DETECTED, np.uint8)
    cause[np.searchsorted(pairs.starts, stray, side="right") - 1] = Cause.BADLY_PLACED
    cause[matched] = np.where(identities[timeline.links.of_entry[entries]], Cause.NONE, Cause.IDENTITY_SWITCH)
    overlap = np.zeros(len(chosen), np.uint8)
    overlap[matched] = np.round(100 * pairs.overlap[entries])

    alarm = np.full(len(false), Cause.BACKGROUND, np.uint8)
    alarm[pairs.column[stray]] = Cause.BADLY_PLACED
    alarm[pairs.column[stray[pairs.overlap[stray] >= threshold]]] = Cause.DUPLICATE
    return cause, overlap, alarm * false


def _counted(sequence: Indices, alarm: Array) -> dict[str, Array]:
    false = alarm != Cause.NONE
    kinds, count = np.unique(sequence[false].astype(np.int64) * 256 + alarm[false], return_counts=True)
    return {
        "unit": (kinds // 256).astype(np.int32),
        "cause": (kinds % 256).astype(np.uint8),
        "count": count.astype(np.int64),
    }


def _switches(timeline: Timeline, chosen: Integers) -> Flags:
    """The predicted boxes that take an object over from another track."""
    order, _ = timeline.truth.by_track
    matched = order[chosen[order] >= 0]
    partner = timeline.pairs.column[chosen[matched]]
    taken_over = (np.diff(timeline.truth.track[matched]) == 0) & (np.diff(timeline.predicted.track[partner]) != 0)
    switch = np.zeros(len(timeline.predicted), bool)
    switch[partner[1:][taken_over]] = True
    return switch


def figures(totals: Mapping[str, Floats], *, single_sequences: bool) -> dict[str, Floats]:
    return (
        hota.figures(totals)
        | clear.figures(totals, single_sequences=single_sequences)
        | identity.figures(totals)
        | vace.figures(totals)
        | {name: totals[name] for name in COUNTS}
        | j_and_f.figures(totals)
    )


def pooled(evidence: Evidence, weights: Indices) -> dict[str, Floats]:
    """The totals of all sequences together, with a row for each weighting and, if there are any, class.

    Pooling is not a mean of the sequences' scores.
    """
    table, classes = evidence.tables["sequences"], max(len(evidence.classes), 1)
    totals = {}
    for name, values in totals_in(table).items():
        columns = values.reshape(len(values), math.prod(values.shape[1:]))
        sums = weighted_sums(weights, table["unit"], columns, table.get("label"), classes)
        totals[name] = sums.reshape(-1, *values.shape[1:])
    return totals


def totals_in(sequences: Table) -> dict[str, Floats]:
    return {name: values for name, values in sequences.items() if name not in ("unit", "label")}


def outcomes(evidence: Evidence, threshold: float) -> Outcomes:
    boxes, tracks, alarms = (evidence.tables[name] for name in ("boxes", "tracks", "alarms"))
    track = track_of_rows(tracks["length"], len(boxes["unit"]))
    return Outcomes(
        basis=f"at IoU {threshold:g}; an object counts once a frame",
        unit=boxes["unit"],
        credit=2 * (boxes["cause"] == Cause.NONE).astype(np.int8) + (boxes["cause"] == Cause.IDENTITY_SWITCH),
        cause=boxes["cause"],
        overlap=boxes["overlap"],
        track=KeyColumn(tracks["id"].tolist(), track),
        frame=boxes["frame"],
        alarms=Alarms(unit=alarms["unit"], cause=alarms["cause"], count=alarms["count"]),
    )
