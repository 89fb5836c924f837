"""Weighted totals, added in a fixed order so that every machine gets the same bits."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import Double, DoubleBlocksOut, DoubleRowsIn, IndexRowsIn, IndicesIn, Size

from deteval.data.arrays import Array, Floats, Indices


def weighted_sums(
    weights: Indices, unit: Indices, values: Array, group: Indices | None = None, groups: int = 1
) -> Floats:
    """Totals by weighting, group and column of `values`. Each row counts as often as its unit's weight says."""
    # A group may be worked out from any column of stored evidence.
    if group is not None and not 0 <= group.min(initial=0) <= group.max(initial=0) < max(groups, not len(group)):
        raise IndexError(f"a group is outside 0 to {groups - 1}")
    totals = np.zeros((len(weights), groups, values.shape[1]))
    _add(weights, unit, np.zeros_like(unit) if group is None else group, np.ascontiguousarray(values, float), totals)
    return totals


def _add(
    weights: IndexRowsIn, unit: IndicesIn, group: IndicesIn, values: DoubleRowsIn, totals: DoubleBlocksOut
) -> None:
    weighting: Size
    row: Size
    column: Size
    weight: Double
    with cython.nogil:
        for weighting in range(weights.shape[0]):
            for row in range(unit.shape[0]):
                weight = weights[weighting, unit[row]]
                for column in range(values.shape[1]):
                    totals[weighting, group[row], column] += weight * values[row, column]
