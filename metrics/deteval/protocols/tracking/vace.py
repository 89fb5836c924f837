"""The VACE metrics (Manohar et al., 2006)."""

import math
from collections.abc import Mapping

import numpy as np

from deteval.data.arrays import Floats
from deteval.kernels.tracks import frames_in_common
from deteval.protocols.base import Metric
from deteval.protocols.shared.ratios import ratio
from deteval.protocols.tracking.identity import pair_tracks
from deteval.protocols.tracking.timeline import Timeline

METRICS = {
    "ATA": Metric("STDA per track"),
    "SFDA": Metric("FDA per frame that has any box"),
    "STDA": Metric("summed overlap in time of paired tracks", high=math.inf),
    "FDA": Metric("summed accuracy of the frames", high=math.inf),
}


def count(timeline: Timeline) -> dict[str, Floats]:
    truth, predicted, links = timeline.truth, timeline.predicted, timeline.links
    # VACE's threshold is fixed, whatever the one of CLEAR and Identity.
    share = links.total(timeline.pairs.overlap >= 0.5)
    close = np.flatnonzero(share)
    track, other = links.true_track[close], links.predicted_track[close]
    together = frames_in_common(
        track, truth.frame.take(truth.by_track[0]), truth.by_track[1],
        other, predicted.frame.take(predicted.by_track[0]), predicted.by_track[1],
    )  # fmt: skip
    share[close] /= truth.track_length[track] + predicted.track_length[other] - together
    paired = pair_tracks(timeline, share)

    chosen = timeline.assign(timeline.pairs.overlap, break_ties=False)
    boxes = np.diff(timeline.frame_starts[0]) + np.diff(timeline.frame_starts[1])
    overlap = np.bincount(truth.frame[chosen >= 0], timeline.pairs.overlap[chosen[chosen >= 0]], len(boxes))
    return {
        "STDA": timeline.total(truth.track_sequence[links.true_track[paired]], share[paired]),
        "FDA": timeline.total(timeline.frame_sequence, overlap / (np.maximum(boxes, 1) / 2)),
        "frames_with_boxes": timeline.total(timeline.frame_sequence[boxes > 0]),
    }


def figures(totals: Mapping[str, Floats]) -> dict[str, Floats]:
    return {
        "ATA": ratio(totals["STDA"], (totals["IDs"] + totals["GT_IDs"]) / 2),
        "SFDA": ratio(totals["FDA"], totals["frames_with_boxes"]),
        "STDA": totals["STDA"],
        "FDA": totals["FDA"],
    }
