"""EvalLocalization's figures from its evidence."""

from typing import NamedTuple

import numpy as np

from deteval.data.arrays import Array, Floats, Indices, Integers
from deteval.data.evidence import Evidence
from deteval.data.outcomes import Cause
from deteval.errors import InputError
from deteval.kernels.areas import precision_at_levels
from deteval.protocols.localization.options import LocalizationOptions
from deteval.protocols.shared.ratios import detection_rates, ratio

# Divided, not multiplied by 0.1, so that a recall of exactly 3/10 reaches its level.
RECALL_LEVELS = np.arange(11, dtype=np.float64) / 10


class CurvePoints(NamedTuple):
    """One point for each distinct score, by rising threshold."""

    threshold: Floats
    recall: Floats
    precision: Floats


def is_scored(evidence: Evidence) -> bool:
    scored = evidence.tables["images"]["scored"]
    if scored.any() and not scored.all():
        # It was matched in parts, and one without detections cannot tell.
        stated = scored.take(evidence.tables["detections"]["unit"])
        if stated.any() and not stated.all():
            raise InputError("Some batches or shards have scores, and others have none. Give scores for all or none.")
        return bool(stated.any())
    return bool(scored.all())


def counts_by_image(evidence: Evidence, options: LocalizationOptions) -> Integers:
    """True positives, false positives and misses: a row for each image."""
    detections, images = evidence.tables["detections"], len(evidence.units)
    kept = np.count_nonzero(detections["score"] >= options.least_score(is_scored(evidence)))
    unit = detections["unit"][:kept]
    true = np.bincount(unit[detections["cause"][:kept] == Cause.NONE], minlength=images)
    objects = np.bincount(evidence.tables["objects"]["unit"], minlength=images)
    return np.column_stack([true, np.bincount(unit, minlength=images) - true, objects - true])


def summarize(evidence: Evidence, options: LocalizationOptions, weights: Indices) -> dict[str, Array]:
    true, false, missed = (weights @ counts_by_image(evidence, options)).T.astype(float)
    objects = true + missed
    average = _average_precision(evidence, weights, objects) if is_scored(evidence) else np.full(len(weights), np.nan)
    return {"TP": true, "FP": false, "FN": missed, "AP": average} | detection_rates(true, true + false, objects)


def _average_precision(evidence: Evidence, weights: Indices, objects: Floats) -> Floats:
    """Equal scores make one point. With the false ones first, no point within a tie is better than its last."""
    detections = evidence.tables["detections"]
    unit, true = detections["unit"], detections["cause"] == Cause.NONE
    # The kernel would interleave the copies of a resampled image's tie, so it is shown none.
    starts, untied = np.array([0, len(unit)], np.int64), np.arange(len(unit), 0, -1, dtype=float)
    return precision_at_levels(weights, objects[:, None], RECALL_LEVELS, starts, unit, untied, true)[:, 0]


def curve_points(evidence: Evidence) -> CurvePoints:
    detections = evidence.tables["detections"]
    last_of_ties = np.flatnonzero(np.diff(detections["score"], append=-np.inf))[::-1]
    true = np.cumsum(detections["cause"] == Cause.NONE)[last_of_ties]
    scores = detections["score"][last_of_ties]
    lowest = np.where(scores[:1] > 0, scores[:1] / 2, scores[:1] - 1)
    objects = np.array(len(evidence.tables["objects"]["unit"]))
    return CurvePoints(np.r_[lowest, scores[:-1] / 2 + scores[1:] / 2], ratio(true, objects), true / (last_of_ties + 1))
