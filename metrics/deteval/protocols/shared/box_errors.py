"""Why a detector's objects were missed and its detections false. The causes are our own definition."""

from collections.abc import Mapping

import numpy as np

from deteval.data.arrays import Array, Bytes, Flags, Floats, Indices, Integers, Words
from deteval.data.evidence import Table
from deteval.data.outcomes import Alarms, Cause, Outcomes
from deteval.kernels import neighbours
from deteval.kernels.ordering import order_by_group
from deteval.kernels.pairs import Pairs

# A detection that is neither true nor false, such as one on a crowd. Its place in `cause` is past every Cause.
EXCUSED = 255


def _alarm_cause(bits: int) -> Cause:
    if bits & neighbours.OWN_CLASS_WELL:
        return Cause.DUPLICATE
    if bits & neighbours.OTHER_CLASS_WELL:
        return Cause.WRONG_CLASS
    return Cause.BADLY_PLACED if bits & neighbours.OWN_CLASS_LOOSELY else Cause.BACKGROUND


_ALARM_CAUSES = np.array([_alarm_cause(bits) for bits in range(16)], np.uint8)


def alarm_causes(surveyed: Bytes) -> Bytes:
    """What each detection would be called if it were false, from `survey_rows`."""
    return _ALARM_CAUSES.take(surveyed)


def object_columns(
    pairs: Pairs,
    scores: Floats,
    label: Indices,
    true_label: Indices,
    threshold: float,
    rows: Indices,
    entries: Integers,
) -> dict[str, Array]:
    """For each object the score and overlap of its match, and the best scores of the detections that nearly were.

    Detection rows[i] matched by the entry entries[i] of `pairs`. Minus infinity stands for no such detection.
    """
    unmatched_scores = scores.copy()
    unmatched_scores[rows] = -np.inf
    near_misses = neighbours.best_near_misses(pairs, unmatched_scores, label, true_label, threshold)
    score, overlap = np.full(len(true_label), -np.inf), np.zeros(len(true_label), np.uint8)
    score[pairs.column[entries]] = scores[rows]
    overlap[pairs.column[entries]] = np.round(100 * pairs.overlap[entries])
    return {
        "score": score,
        "overlap": overlap,
        # Once an object is matched, a worse box beside it explains nothing.
        "badly_placed_score": np.where(np.isinf(score), near_misses[:, 0], -np.inf),
        "wrong_class_score": near_misses[:, 1],
    }


def detection_outcomes(
    objects: Table, detections: Table, confident: float, *, basis: str, scopes: Mapping[str, Flags] | None = None
) -> Outcomes:
    """A match with a score below `confident` earns half credit, and no detection below it is a false alarm."""
    badly_placed, wrong_class = objects["badly_placed_score"], objects["wrong_class_score"]
    matched, found = np.isfinite(objects["score"]), objects["score"] >= confident
    cause = np.select(
        [found, (wrong_class >= confident) & (wrong_class >= badly_placed), badly_placed >= confident, matched],
        [Cause.NONE, Cause.WRONG_CLASS, Cause.BADLY_PLACED, Cause.LOW_SCORE],
        Cause.NOT_DETECTED,
    )
    false = (detections["score"] >= confident) & (detections["cause"] != Cause.NONE) & (detections["cause"] != EXCUSED)
    return Outcomes(
        basis=basis,
        unit=objects["unit"],
        label=objects.get("label"),
        credit=matched.astype(np.int8) + found,
        cause=cause.astype(np.uint8),
        overlap=objects["overlap"],
        alarms=Alarms(
            unit=detections["unit"][false],
            label=detections["label"][false] if "label" in detections else None,
            cause=detections["cause"][false],
        ),
        scopes=scopes or {},
        confident=confident,
    )


def lined_up(unit: Indices, hashes: Words, units: int) -> Indices:
    """An order of the objects that their content alone decides, so that two runs line up whatever the files' order."""
    order = np.argsort(hashes, kind="stable").astype(np.int32)
    return order.take(order_by_group(unit.take(order), units)[0])
