"""Object keypoint similarity (OKS), which stands in for IoU when poses are matched."""

import math

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    Double,
    DoubleRowsIn,
    DoublesIn,
    DoublesOut,
    IndicesIn,
    IndicesOut,
    LongsIn,
    LongsOut,
    Size,
)
from cython.cimports.libc.float import DBL_EPSILON
from cython.cimports.libc.math import INFINITY, exp

from deteval.data.arrays import Floats, Indices, Integers
from deteval.kernels.ordering import order_by_group
from deteval.kernels.pairs import Pairs, starts_of
from deteval.kernels.threads import run_each, spans

PAIRS_PER_TASK = 50_000


def similar_poses(
    rows: Floats,
    row_group: Indices,
    columns: Floats,
    column_group: Indices,
    groups: int,
    *,
    boxes: Floats,
    areas: Floats,
    sigmas: Floats,
    floor: float,
) -> Pairs:
    """The pairs of poses of one group whose OKS is at least `floor`, which is above 0.

    A pose is x, y and a flag for each of `sigmas`. Columns are the true ones, and have `boxes` and `areas`. A row
    of group -1 is passed over.
    """
    order, starts = order_by_group(column_group, groups)
    poses, true_poses = rows.reshape(len(rows), 3 * len(sigmas)), columns.reshape(len(columns), 3 * len(sigmas))
    candidates = starts_of(np.append(np.diff(starts), 0)[row_group])

    def pair(span: tuple[int, int]) -> tuple[Integers, Indices, Floats]:
        part, room = slice(*span), candidates[span[1]] - candidates[span[0]]
        return _pair(poses[part], row_group[part], true_poses, order, starts, boxes, areas, 2 * sigmas, floor, room)

    parts = run_each(pair, spans(candidates, PAIRS_PER_TASK) or [(0, 0)], int(candidates[len(rows)]))
    counts, column, similarity = map(np.concatenate, zip(*parts, strict=True))
    return Pairs(starts_of(counts), column, similarity)


def _pair(
    poses: DoubleRowsIn,
    group: IndicesIn,
    true_poses: DoubleRowsIn,
    order: IndicesIn,
    starts: LongsIn,
    boxes: DoubleRowsIn,
    areas: DoublesIn,
    spreads: Floats,
    floor: Double,
    room: Size,
) -> tuple[Integers, Indices, Floats]:
    all_counts, columns, similarities = np.zeros(group.shape[0], np.int64), np.empty(room, np.int32), np.empty(room)
    counts: LongsOut = all_counts
    column: IndicesOut = columns
    similarity: DoublesOut = similarities
    variances: DoublesIn = spreads**2
    errors: DoublesOut = np.empty(len(spreads))
    # A mean is no greater than its greatest term, so most pairs need no exponential. The margin is for rounding.
    hopeless: Double = 1e-6 - 2 * math.log(floor)
    used: Size = 0
    row: Size
    place: Size
    true: Size
    point: Size
    counted: Size
    area: Double
    least: Double
    total: Double
    with cython.nogil:
        for row in range(group.shape[0]):
            if group[row] < 0:
                continue
            for place in range(starts[group[row]], starts[group[row] + 1]):
                true = order[place]
                counted = _errors(poses, row, true_poses, boxes, true, variances, errors)
                area, least, total = areas[true] + DBL_EPSILON, INFINITY, 0
                for point in range(counted):
                    least = min(least, errors[point])
                if least > hopeless * area:
                    continue
                for point in range(counted):
                    total += exp(-(errors[point] / area / 2))
                if total / counted >= floor:
                    column[used], similarity[used] = order[place], total / counted
                    counts[row] += 1
                    used += 1
    return all_counts, columns[:used].copy(), similarities[:used].copy()


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _errors(
    poses: DoubleRowsIn,
    row: Size,
    true_poses: DoubleRowsIn,
    boxes: DoubleRowsIn,
    true: Size,
    variances: DoublesIn,
    errors: DoublesOut,
) -> Size:
    """Lists squared distance over variance for the keypoints that count, and returns their number."""
    counted: Size = 0
    point: Size
    x: Double
    y: Double
    for point in range(variances.shape[0]):
        x = poses[row, 3 * point] - true_poses[true, 3 * point]
        y = poses[row, 3 * point + 1] - true_poses[true, 3 * point + 1]
        errors[counted] = (x * x + y * y) / variances[point]
        counted += true_poses[true, 3 * point + 2] > 0
    if counted:
        return counted
    # With nothing labelled, any point is right that lies within the box grown by its own size on every side.
    for point in range(variances.shape[0]):
        x = _outside(poses[row, 3 * point], boxes[true, 0], boxes[true, 2])
        y = _outside(poses[row, 3 * point + 1], boxes[true, 1], boxes[true, 3])
        errors[point] = (x * x + y * y) / variances[point]
    return variances.shape[0]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _outside(position: Double, start: Double, extent: Double) -> Double:
    return max(start - extent - position, 0.0) + max(position - (start + extent * 2), 0.0)
