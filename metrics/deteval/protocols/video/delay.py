"""Average Delay: how many frames pass before an object is first found, over six rates of false alarms."""

import numpy as np

from deteval.data.arrays import Array, Floats, Indices
from deteval.data.evidence import Table
from deteval.kernels.ordering import order_by_score
from deteval.kernels.pairs import group_starts
from deteval.kernels.sums import weighted_sums
from deteval.kernels.video_thresholds import scores_at_alarm_ratios
from deteval.protocols.shared.ratios import ratio
from deteval.protocols.video.columns import Objects
from deteval.protocols.video.groups import Groups
from deteval.protocols.video.marks import Mark, marked

IOU = 0.5
LONGEST = 30
ALARM_RATIOS = np.array([0.1, 0.2, 0.4, 0.8, 1.6, 3.2])
SIZES = ("AD_small", "AD_medium", "AD_large")
_SIZE_LIMITS = (40, 100)


def track_columns(objects: Objects, sightings: Floats) -> dict[str, Array]:
    """`sightings` is the best score with which each box is found. `best_by` is the best up to each delay."""
    opens = objects.opens_track
    first, track = np.flatnonzero(opens), np.cumsum(opens) - 1
    length = np.diff(first, append=len(objects))
    elapsed = objects.frame - objects.frame[first][track]
    best, early = np.full((len(first), LONGEST), -np.inf), elapsed < LONGEST
    best[track[early], elapsed[early]] = sightings[early]
    # A track that is never found waits until its last frame, and no longer.
    best[np.arange(LONGEST) >= elapsed[first + length - 1, None]] = np.inf

    leading = np.arange(len(objects)) - first[track] < LONGEST
    size = np.bincount(track, objects.boxes[:, 2:].min(axis=1) * leading) / np.minimum(length, LONGEST)
    return {
        "length": length.astype(np.int32),
        "size": np.digitize(size, _SIZE_LIMITS).astype(np.uint8),
        "best_by": np.maximum.accumulate(best, axis=1),
    }


def average_delays(groups: Groups, floors: Floats, weights: Indices) -> tuple[dict[str, Floats], Floats]:
    """The overall figures by weighting and pool, and `AD` by weighting and group."""
    tracks, pools = groups.tracks, groups.pools
    pool = groups.pool[tracks["label"]]
    thresholds = _thresholds(groups, floors, weights)
    cell = pool * np.int32(len(SIZES)) + tracks["size"]
    by_cell = np.empty((len(weights), pools * len(SIZES), 1 + len(ALARM_RATIOS)))
    by_group = np.empty((len(weights), len(groups.pool), 1 + len(ALARM_RATIOS)))
    for weighting in range(len(weights)):
        lowest = np.maximum(thresholds[weighting, pool], floors[weighting, tracks["label"], None])
        counts = np.column_stack([np.ones(len(pool)), _delays(tracks, lowest)])
        own = weights[weighting : weighting + 1]
        by_cell[weighting] = weighted_sums(own, tracks["unit"], counts, cell, pools * len(SIZES))[0]
        by_group[weighting] = weighted_sums(own, tracks["unit"], counts, tracks["label"], len(groups.pool))[0]
    by_size = by_cell.reshape(len(weights), pools, len(SIZES), -1)
    sizes = {name: _average(by_size[:, :, size]) for size, name in enumerate(SIZES)}
    return {"AD": _average(by_size.sum(axis=2))} | sizes, _average(by_group)


def _thresholds(groups: Groups, floors: Floats, weights: Indices) -> Floats:
    """All classes share them."""
    detections, tracks = groups.detections, groups.tracks
    false = np.flatnonzero(~marked(detections, Mark.DELAY_HIT))
    pool = groups.pool[detections["label"][false]]
    order, scores = order_by_score(detections["score"][false], pool, groups.pools)
    false = false[order]
    true_pool = groups.pool[tracks["label"]]
    boxes = weighted_sums(weights, tracks["unit"], tracks["length"][:, None], true_pool, groups.pools)[..., 0]
    starts = group_starts(pool[order], groups.pools)
    unit, group = detections["unit"][false], detections["label"][false]
    return scores_at_alarm_ratios(weights, boxes, floors, ALARM_RATIOS, starts, unit, group, scores)


def _delays(tracks: Table, lowest: Floats) -> Array:
    """By track and threshold. Even with no threshold, minus infinity means "not found"."""
    waiting = tracks["best_by"][:, None, :] < np.maximum(lowest, np.finfo(float).min)[..., None]
    return np.asarray(waiting.sum(axis=2))


def _average(totals: Floats) -> Floats:
    """The last axis has the number of tracks, and then their total delay at each ratio."""
    mean = ratio(totals[..., 1:], totals[..., :1])
    average: Floats = 1 / (1 / (mean + 1)).mean(axis=-1) - 1
    # Rounding must not take the figure out of its declared range.
    return np.minimum(average, LONGEST)
