"""The score thresholds that the video metrics find for themselves. A unit of weight w counts as w copies in a row."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    BytesIn,
    Double,
    DoubleBlocksOut,
    DoubleRowsIn,
    DoubleRowsOut,
    DoublesIn,
    IndexRowsIn,
    IndicesIn,
    Long,
    LongsIn,
    Size,
)

from deteval.data.arrays import Flags, Floats


def scores_of_best_f1(
    weights: IndexRowsIn,
    positives: DoubleRowsIn,
    starts: LongsIn,
    unit: IndicesIn,
    scores: DoublesIn,
    true_rows: Flags,
    false_rows: Flags,
) -> Floats:
    """By weighting and group, the score of the first detection at which F1 is highest; NaN if none is true.

    Group g has the detections starts[g] to starts[g + 1], best first.
    """
    is_true: BytesIn = true_rows.view(np.uint8)
    is_false: BytesIn = false_rows.view(np.uint8)
    found = np.full((weights.shape[0], starts.shape[0] - 1), np.nan)
    best_score: DoubleRowsOut = found
    group: Size
    weighting: Size
    row: Size
    stop: Size
    tied: Size
    _copy: Long
    true: Double
    false: Double
    recall: Double
    precision: Double
    best: Double
    with cython.nogil:
        for group in range(starts.shape[0] - 1):
            for weighting in range(weights.shape[0]):
                row, true, false, best = starts[group], 0, 0, 0
                while row < starts[group + 1]:
                    stop = row + 1
                    while stop < starts[group + 1] and scores[stop] == scores[row] and unit[stop] == unit[row]:
                        stop += 1
                    for _copy in range(weights[weighting, unit[row]]):
                        for tied in range(row, stop):
                            false += is_false[tied]
                            if is_true[tied]:
                                true += 1
                                # The authors' form of half F1: its rounding decides between equal points.
                                recall, precision = true / positives[weighting, group], true / (true + false)
                                if recall * precision / (recall + precision) > best:
                                    best = recall * precision / (recall + precision)
                                    best_score[weighting, group] = scores[row]
                    row = stop
    return found


def scores_at_alarm_ratios(
    weights: IndexRowsIn,
    objects: DoubleRowsIn,
    floors: DoubleRowsIn,
    ratios: DoublesIn,
    starts: LongsIn,
    unit: IndicesIn,
    group: IndicesIn,
    scores: DoublesIn,
) -> Floats:
    """By weighting, pool and rising ratio, the score at which the false alarms per object first exceed the ratio.

    Pool p has the false alarms starts[p] to starts[p + 1], best first. One that scores less than the floor of its
    group does not count. Minus infinity stands for "never".
    """
    found = np.full((weights.shape[0], starts.shape[0] - 1, ratios.shape[0]), -np.inf)
    threshold: DoubleBlocksOut = found
    weighting: Size
    pool: Size
    row: Size
    level: Size
    alarms: Double
    with cython.nogil:
        for weighting in range(weights.shape[0]):
            for pool in range(starts.shape[0] - 1):
                alarms, level = 0, 0
                for row in range(starts[pool], starts[pool + 1]):
                    alarms += weights[weighting, unit[row]] * (scores[row] >= floors[weighting, group[row]])
                    while level < ratios.shape[0] and alarms / objects[weighting, pool] > ratios[level]:
                        threshold[weighting, pool, level] = scores[row]
                        level += 1
                    if level == ratios.shape[0]:
                        break
    return found
