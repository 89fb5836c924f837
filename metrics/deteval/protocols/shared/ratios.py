"""The two ways in which benchmarks divide by nothing."""

import numpy as np

from deteval.data.arrays import Array, Floats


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
