"""HOTA and its parts (Luiten et al., 2021)."""

from collections.abc import Mapping

import numpy as np

from deteval.data.arrays import Array, Floats
from deteval.data.curve import Curve
from deteval.data.keys import factorize
from deteval.kernels.tracks import row_totals
from deteval.protocols.base import Metric
from deteval.protocols.shared.ratios import ratio_or_zero
from deteval.protocols.tracking.timeline import EPSILON, Timeline

THRESHOLDS = 0.05 + 0.05 * np.arange(19)
_LINK_TOTALS = ("hota_matches", "association", "association_recall", "association_precision")

# The ones of which RobMOTS gives a final score.
MAIN_METRICS = ("HOTA", "DetA", "AssA", "DetRe", "DetPr", "AssRe", "AssPr", "LocA")
METRICS = {
    "HOTA": Metric("geometric mean of DetA and AssA, averaged over 19 IoU thresholds"),
    "DetA": Metric("detection accuracy"),
    "AssA": Metric("association accuracy"),
    "DetRe": Metric("detection recall"),
    "DetPr": Metric("detection precision"),
    "AssRe": Metric("association recall; falls when tracks break up"),
    "AssPr": Metric("association precision; falls when tracks merge"),
    "LocA": Metric("mean IoU of the matches"),
    "OWTA": Metric("geometric mean of DetRe and AssA"),
    "HOTA(0)": Metric("HOTA at IoU 0.05"),
    "LocA(0)": Metric("LocA at IoU 0.05"),
    "HOTALocA(0)": Metric("product of HOTA(0) and LocA(0)"),
}


def count(timeline: Timeline) -> dict[str, Floats]:
    """Each total by sequence and threshold."""
    links, truth = timeline.links, timeline.truth
    true_length = truth.track_length[links.true_track]
    predicted_length = timeline.predicted.track_length[links.predicted_track]
    potential = links.total(_shares(timeline))
    alignment = potential / (true_length + predicted_length - potential)
    # One assignment serves all thresholds, so a pair below one can displace a pair above it.
    chosen = timeline.assign(alignment.take(links.of_entry) * timeline.pairs.overlap)

    entries = chosen[chosen >= 0]
    overlap = timeline.pairs.overlap.take(entries)
    reached = np.searchsorted(THRESHOLDS - EPSILON, overlap, side="right")
    used, link = factorize(links.of_entry.take(entries))
    sequence = truth.track_sequence[links.true_track[used]]
    true_length, predicted_length = true_length[used], predicted_length[used]
    matches = _at_or_above(link, len(used), reached, None)
    totals = {name: np.empty((timeline.sequences, len(THRESHOLDS))) for name in _LINK_TOTALS}
    for threshold, matched in enumerate(np.ascontiguousarray(matches.T)):
        wholes = matched, true_length + predicted_length - matched, true_length, predicted_length
        for name, whole in zip(_LINK_TOTALS, wholes, strict=True):
            totals[name][:, threshold] = timeline.total(sequence, matched * ratio_or_zero(matched, whole))
    return totals | {"hota_overlap": _at_or_above(sequence.take(link), timeline.sequences, reached, overlap)}


def _shares(timeline: Timeline) -> Floats:
    """Each pair's overlap, as a share of all the overlap that its two boxes have."""
    pairs = timeline.pairs
    whole = np.bincount(pairs.column, pairs.overlap).take(pairs.column).astype(float, copy=False)
    whole += np.repeat(row_totals(pairs, *timeline.frame_starts), np.diff(pairs.starts))
    whole -= pairs.overlap
    shares: Floats = np.divide(pairs.overlap, whole, out=np.zeros_like(whole), where=whole > EPSILON)
    return shares


def _at_or_above(group: Array, groups: int, reached: Array, values: Floats | None) -> Floats:
    """Totals by group and threshold, of the rows that reached it."""
    steps = len(THRESHOLDS) + 1
    by_step = np.bincount(group.astype(np.int64) * steps + reached, values, groups * steps).reshape(groups, steps)
    return np.cumsum(by_step[:, :0:-1], axis=1, dtype=float)[:, ::-1]


def curves(totals: Mapping[str, Floats]) -> dict[str, Floats]:
    """The first nine metrics at each threshold."""
    matches, true, predicted = totals["hota_matches"], totals["GT_Dets"][:, None], totals["Dets"][:, None]
    detection = ratio_or_zero(matches, true + predicted - matches)
    association = ratio_or_zero(totals["association"], matches)
    recall = ratio_or_zero(matches, true)
    return {
        "HOTA": np.sqrt(detection * association),
        "DetA": detection,
        "AssA": association,
        "DetRe": recall,
        "DetPr": ratio_or_zero(matches, predicted),
        "AssRe": ratio_or_zero(totals["association_recall"], matches),
        "AssPr": ratio_or_zero(totals["association_precision"], matches),
        # TrackEval's guard against 0 / 0 makes this 1 where nothing matched.
        "LocA": np.maximum(totals["hota_overlap"], 1e-10) / np.maximum(matches, 1e-10),
        "OWTA": np.sqrt(recall * association),
    }


def threshold_curve(title: str, metric: str, values: Floats) -> Curve:
    return Curve(title=title, x_label="IoU threshold", y_label=metric, x=THRESHOLDS, y=values)


def figures(totals: Mapping[str, Floats]) -> dict[str, Floats]:
    by_threshold = curves(totals)
    loosest, placement = by_threshold["HOTA"][:, 0], by_threshold["LocA"][:, 0]
    means = {name: np.ascontiguousarray(values).mean(axis=1) for name, values in by_threshold.items()}
    return means | {"HOTA(0)": loosest, "LocA(0)": placement, "HOTALocA(0)": loosest * placement}
