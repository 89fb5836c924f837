"""The CLEAR MOT metrics (Bernardin and Stiefelhagen, 2008), as MOTChallenge computes them."""

import math
from collections.abc import Mapping

import numpy as np

from deteval.data.arrays import Array, Floats, Integers
from deteval.kernels.tracks import match_with_continuity
from deteval.protocols.base import Metric
from deteval.protocols.shared.ratios import ratio_or_zero
from deteval.protocols.tracking.timeline import EPSILON, Timeline

METRICS = {
    "MOTA": Metric("1 less the misses, false positives and switches per true box", low=-math.inf),
    "MOTP": Metric("mean IoU of the matches"),
    "MODA": Metric("MOTA without the switches", low=-math.inf),
    "CLR_Re": Metric("recall"),
    "CLR_Pr": Metric("precision"),
    "MTR": Metric("share of the true tracks that are mostly tracked"),
    "PTR": Metric("share of the true tracks that are partly tracked", None),
    "MLR": Metric("share of the true tracks that are mostly lost", "lower"),
    "sMOTA": Metric("MOTA in which a match counts by its IoU", low=-math.inf),
    "CLR_F1": Metric("harmonic mean of CLR_Re and CLR_Pr"),
    "FP_per_frame": Metric("false positives per frame", "lower", high=math.inf),
    "MOTAL": Metric("MOTA with the logarithm of the switches", low=-math.inf),
    "CLR_TP": Metric.count("matches", "higher"),
    "CLR_FN": Metric.count("misses", "lower"),
    "CLR_FP": Metric.count("false positives", "lower"),
    "IDSW": Metric.count("identity switches", "lower"),
    "MT": Metric.count("true tracks matched in over 80% of their frames", "higher"),
    "PT": Metric.count("true tracks that are neither MT nor ML", None),
    "ML": Metric.count("true tracks matched in under 20% of their frames", "lower"),
    "Frag": Metric.count("times that a true track is picked up again", "lower"),
    "CLR_Frames": Metric.count("frames of the sequences that have boxes on both sides", None),
}


def count(timeline: Timeline, threshold: float, lengths: Array) -> tuple[dict[str, Floats], Integers]:
    """The totals by sequence, and the entry that matched each true box, or -1."""
    truth, predicted = timeline.truth, timeline.predicted
    chosen, switches, beginnings = match_with_continuity(
        timeline.pairs, threshold - EPSILON, *timeline.frame_starts, truth.track, predicted.track
    )
    matched = chosen >= 0
    tracks = len(truth.track_sequence)
    share = np.bincount(truth.track[matched], minlength=tracks) / truth.track_length
    segments = np.bincount(truth.track[beginnings], minlength=tracks)
    both_sides = (timeline.total(truth.track_sequence) > 0) & (timeline.total(predicted.track_sequence) > 0)
    totals = {
        "CLR_TP": timeline.total(truth.sequence[matched]),
        "clear_overlap": timeline.total(truth.sequence[matched], timeline.pairs.overlap[chosen[matched]]),
        "IDSW": timeline.total(truth.sequence[switches]),
        "MT": timeline.total(truth.track_sequence[share > 0.8]),
        "ML": timeline.total(truth.track_sequence[share < 0.2]),
        "Frag": timeline.total(truth.track_sequence, np.maximum(segments - 1, 0)),
        # TrackEval leaves a sequence with an empty side before it has counted its frames.
        "CLR_Frames": np.where(both_sides, lengths, 0.0),
    }
    return totals, chosen


def figures(totals: Mapping[str, Floats], *, single_sequences: bool) -> dict[str, Floats]:
    true, predicted, tracks = totals["GT_Dets"], totals["Dets"], totals["GT_IDs"]
    matches, overlap, switches = totals["CLR_TP"], totals["clear_overlap"], totals["IDSW"]
    false, partly = predicted - matches, tracks - totals["MT"] - totals["ML"]
    rates = {
        "MOTA": ratio_or_zero(matches - false - switches, true),
        "MOTP": ratio_or_zero(overlap, matches),
        "MODA": ratio_or_zero(matches - false, true),
        "CLR_Re": ratio_or_zero(matches, true),
        "CLR_Pr": ratio_or_zero(matches, predicted),
        "MTR": ratio_or_zero(totals["MT"], tracks),
        "PTR": ratio_or_zero(partly, tracks),
        "MLR": ratio_or_zero(totals["ML"], tracks),
        "sMOTA": ratio_or_zero(overlap - false - switches, true),
        "CLR_F1": ratio_or_zero(matches, (true + predicted) / 2),
        "FP_per_frame": ratio_or_zero(false, totals["CLR_Frames"]),
        "MOTAL": ratio_or_zero(matches - false - np.log10(np.maximum(switches, 1)), true),
    }
    if single_sequences:
        # TrackEval fills in the row of a sequence with an empty side, though its false positives lower the total.
        empty = (true == 0) | (predicted == 0)
        rates = {name: np.where(empty, float(name == "MLR"), values) for name, values in rates.items()}
    counts = {**totals, "CLR_FN": true - matches, "CLR_FP": false, "PT": partly}
    return {name: rates[name] if name in rates else counts[name] for name in METRICS}
