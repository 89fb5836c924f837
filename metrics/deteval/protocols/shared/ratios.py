"""Quotients, and the two ways in which benchmarks divide by nothing."""

import numpy as np

from deteval.data.arrays import Array, Flags, Floats


def ratio(part: Array, whole: Array) -> Floats:
    """Undefined where `whole` is 0."""
    quotient: Floats = part / np.where(whole == 0, np.nan, whole)
    return quotient


def ratio_or_zero(part: Array, whole: Array) -> Floats:
    """TrackEval's habit: never divide by less than 1."""
    quotient: Floats = part / np.maximum(whole, 1)
    return quotient


def mean_of_defined(values: Floats) -> Floats:
    """Along the last axis; undefined if nothing there is defined."""
    return ratio(np.nansum(values, axis=-1), (~np.isnan(values)).sum(axis=-1))


def detection_rates(true: Floats, detected: Floats, objects: Floats) -> dict[str, Array]:
    """Each is undefined without objects."""
    return {
        "Precision": np.where(objects > 0, ratio(true, detected), np.nan),
        "Recall": ratio(true, objects),
        "F1": np.where(objects > 0, ratio(2 * true, detected + objects), np.nan),
    }


def recall_and_precision(true: Flags, false: Flags, objects: float) -> tuple[Floats, Floats]:
    """At each true one of the detections, which stand best first."""
    alarms = np.cumsum(false)[true]
    hits = np.arange(1.0, len(alarms) + 1)
    return hits / objects, hits / (hits + alarms)


def interpolated(precision: Floats) -> Floats:
    """The highest precision at each recall or beyond."""
    return np.maximum.accumulate(precision[::-1])[::-1]
