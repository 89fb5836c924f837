"""Precision, recall and F1 of a detector at one score threshold, and at its best one. Our own definition."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from deteval.data.arrays import Array, Floats, Indices
from deteval.data.evidence import Table
from deteval.data.outcomes import Cause
from deteval.kernels.curves import best_f1
from deteval.kernels.ordering import order_by_score
from deteval.kernels.sums import weighted_sums
from deteval.protocols.base import Metric
from deteval.protocols.shared.box_errors import EXCUSED
from deteval.protocols.shared.ratios import detection_rates

METRICS = {
    "Precision": Metric("share of the detections at or above `score_threshold` that are true", due_with="Recall"),
    "Recall": Metric("share of the objects found at or above `score_threshold`"),
    "F1": Metric("harmonic mean of Precision and Recall"),
    "F1_best": Metric("the highest F1 that any one score threshold gives"),
    "F1_best_threshold": Metric("the highest score threshold that gives F1_best", None, -math.inf, math.inf),
}


def confident_from(threshold: float, baseline: Mapping[str, float]) -> float:
    """A model whose scores all run low has its working point below `score_threshold`."""
    return float(np.fmin(threshold, baseline["F1_best_threshold"]))


def summarize(
    detections: Table, classes: Sequence[str], positives: Floats, threshold: float, weights: Indices
) -> dict[str, Array]:
    """`positives` is the weight of the counted objects, by weighting and class."""
    unit, scores, cause = detections["unit"], detections["score"], detections["cause"]
    kept = np.flatnonzero((scores >= threshold) & (cause != EXCUSED))
    values = np.column_stack([cause[kept] == Cause.NONE, np.ones(len(kept))])
    totals = weighted_sums(weights, unit[kept], values, detections["label"][kept], positives.shape[1])
    objects = positives.sum(axis=1)
    metrics = detection_rates(totals[..., 0].sum(axis=1), totals[..., 1].sum(axis=1), objects)

    # A threshold below every true positive only adds false ones.
    ranked = (scores >= scores[cause == Cause.NONE].min(initial=np.inf)) & (cause != EXCUSED)
    order, falling = order_by_score(scores[ranked])
    best, at = best_f1(weights, objects, unit[ranked][order], falling, cause[ranked][order] == Cause.NONE)
    metrics |= {"F1_best": np.where(objects > 0, best, np.nan), "F1_best_threshold": at}

    for name, by_class in detection_rates(totals[..., 0], totals[..., 1], positives).items():
        metrics |= {f"{name}/{label}": by_class[:, index] for index, label in enumerate(classes)}
    return metrics
