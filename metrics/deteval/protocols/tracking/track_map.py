"""Track mAP (Yang et al., 2019; Dave et al., 2020): COCO's average precision, with whole tracks as the objects.

The kernels take four bands at a time, so the columns `bands`, `hit` and `absorbed` hold one word for the bands of area
and one for those of length.
"""

import numpy as np

from deteval.data.arrays import Array, Bytes, Floats, Indices
from deteval.data.evidence import Evidence
from deteval.kernels.curves import sampled_precision
from deteval.kernels.greedy import match_greedily
from deteval.kernels.lanes import BANDS, lane_bits, lanes_of
from deteval.kernels.pairs import Pairs, group_starts
from deteval.kernels.sums import weighted_sums
from deteval.protocols.base import Metric
from deteval.protocols.shared.ratios import ratio
from deteval.protocols.tracking.timeline import EPSILON, Side, Timeline

THRESHOLDS = np.arange(0.5, 0.96, 0.05)
RECALL_LEVELS = np.linspace(0, 1, 101)
_LIMITS = {"area": (32**2, 96**2), "time": (3, 10)}

_RANGES = {
    "all": "all tracks",
    "area_s": "tracks of up to 32 x 32 pixels on average",
    "area_m": "tracks of 32 x 32 to 96 x 96 pixels on average",
    "area_l": "tracks of at least 96 x 96 pixels on average",
    "time_s": "tracks of up to 3 frames",
    "time_m": "tracks of 3 to 10 frames",
    "time_l": "tracks of at least 10 frames",
}
METRICS = {
    f"{kind}_{name}": Metric(f"{meaning} of {tracks}, over track IoU 0.5 to 0.95")
    for kind, meaning in {"AP": "average precision", "AR": "average recall"}.items()
    for name, tracks in _RANGES.items()
}


def match(timeline: Timeline, areas: tuple[Floats, Floats], confidence: Floats) -> dict[str, dict[str, Array]]:
    """`areas` and `confidence` are by row of the input. In the tables, `unit` is the timeline's own sequence."""
    true, predicted, links, pairs = timeline.truth, timeline.predicted, timeline.links, timeline.pairs
    true_area, area = areas[0].take(true.rows), areas[1].take(predicted.rows)
    both = true_area.take(pairs.rows()) + area.take(pairs.column)
    # Taken back from the IoU, whole pixels have rounding errors, which must not decide a match or a tie.
    common = links.total(np.round(both * pairs.overlap / (1 + pairs.overlap), 6))
    true_volume, volume = _by_track(true, true_area), _by_track(predicted, area)
    overlap = common / (true_volume[links.true_track] + volume[links.predicted_track] - common)
    order = np.lexsort((links.true_track, links.predicted_track))
    candidates = Pairs(group_starts(links.predicted_track[order], len(volume)), links.true_track[order], overlap[order])

    score = _by_track(predicted, confidence.take(predicted.rows)) / predicted.track_length
    turns = np.lexsort((-score, predicted.track_sequence)).astype(np.int32)
    true_bands, labels = _bands(true, true_volume), (predicted.track_sequence, true.track_sequence)
    words = [
        match_greedily(candidates, turns, *labels, THRESHOLDS - EPSILON, lanes_of(~own & 15), np.zeros(len(own), bool))
        for own in true_bands.T
    ]
    return {
        "true_tracks": {"unit": true.track_sequence, "bands": true_bands},
        "predicted_tracks": {
            "unit": predicted.track_sequence[turns],
            "score": score[turns],
            "bands": _bands(predicted, volume)[turns],
            "hit": np.column_stack([word[0] for word in words]),
            "absorbed": np.column_stack([word[1] for word in words]),
        },
    }


def _by_track(side: Side, values: Floats) -> Floats:
    return np.bincount(side.track, values, len(side.track_sequence)).astype(float, copy=False)


def _bands(side: Side, volume: Floats) -> Bytes:
    """A bit each for all, small, medium and large. A track on a limit is in both bands."""
    words = [
        1 + 2 * (value <= low) + 4 * ((value >= low) & (value <= high)) + 8 * (value >= high)
        for value, (low, high) in zip((volume / side.track_length, side.track_length), _LIMITS.values(), strict=True)
    ]
    return np.column_stack(words).astype(np.uint8)


def figures(evidence: Evidence, weights: Indices) -> dict[str, Floats]:
    """By weighting and class."""
    true, predicted = evidence.tables["true_tracks"], evidence.tables["predicted_tracks"]
    classes = len(evidence.classes)
    order = np.lexsort((-predicted["score"], predicted["label"]))
    unit, label, score = (predicted[name][order] for name in ("unit", "label", "score"))
    starts, found = group_starts(label, classes), {}
    for word, measure in enumerate(_LIMITS):
        bands, hit, absorbed = (predicted[name][order, word] for name in ("bands", "hit", "absorbed"))
        in_band = true["bands"][:, word, None] >> np.arange(BANDS) & 1
        positives = weighted_sums(weights, true["unit"], in_band, true["label"], classes)
        precision = sampled_precision(weights, positives, RECALL_LEVELS, starts, unit, score, bands, hit, absorbed)
        hits = weighted_sums(weights, unit, lane_bits(hit).sum(axis=2), label, classes)
        for band, name in enumerate(["all", *(f"{measure}_{size}" for size in "sml")]):
            found[f"AP_{name}"] = precision[:, :, band, : len(THRESHOLDS)].mean(axis=2)
            found[f"AR_{name}"] = ratio(hits[..., band], len(THRESHOLDS) * positives[..., band])
    return {name: found[name] for name in METRICS}
