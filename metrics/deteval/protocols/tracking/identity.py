"""The identity metrics (Ristani et al., 2016)."""

from collections.abc import Mapping

import numpy as np

from deteval.data.arrays import Flags, Floats
from deteval.kernels.assignment import assign_sparse
from deteval.kernels.pairs import Pairs
from deteval.protocols.base import Metric
from deteval.protocols.shared.ratios import ratio_or_zero
from deteval.protocols.tracking.timeline import Timeline

METRICS = {
    "IDF1": Metric("F1 of the boxes, with each true track tied to one predicted track"),
    "IDR": Metric("recall under that tie"),
    "IDP": Metric("precision under that tie"),
    "IDTP": Metric.count("matches under that tie", "higher"),
    "IDFN": Metric.count("misses under that tie", "lower"),
    "IDFP": Metric.count("false positives under that tie", "lower"),
}


def pair_tracks(timeline: Timeline, weights: Floats) -> Flags:
    """Which links make up the heaviest one-to-one pairing of true and predicted tracks."""
    links = timeline.links
    chosen = assign_sparse(
        Pairs(links.starts, links.predicted_track, weights), weights, len(timeline.predicted.track_sequence)
    )
    paired = np.zeros(len(weights), bool)
    paired[chosen[chosen >= 0]] = True
    return paired


def count(timeline: Timeline, threshold: float) -> tuple[dict[str, Floats], Flags]:
    """The totals by sequence, and the links that tie the tracks."""
    links = timeline.links
    # Unlike CLEAR and HOTA, TrackEval allows no rounding error here.
    frames = links.total(timeline.pairs.overlap >= threshold)
    # Of two equally long stretches the earlier counts as the identity, so that an explanation points at the switch.
    # All these handicaps together are worth less than one frame.
    lateness = (np.arange(len(frames)) - links.starts[links.true_track]) / (2 * len(frames) + 1)
    paired = pair_tracks(timeline, np.where(frames > 0, frames - lateness, 0.0))
    return {"IDTP": timeline.total(timeline.truth.track_sequence[links.true_track[paired]], frames[paired])}, paired


def figures(totals: Mapping[str, Floats]) -> dict[str, Floats]:
    matches, true, predicted = totals["IDTP"], totals["GT_Dets"], totals["Dets"]
    return {
        "IDF1": ratio_or_zero(matches, (true + predicted) / 2),
        "IDR": ratio_or_zero(matches, true),
        "IDP": ratio_or_zero(matches, predicted),
        "IDTP": matches,
        "IDFN": true - matches,
        "IDFP": predicted - matches,
    }
