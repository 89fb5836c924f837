"""The area under an interpolated precision-recall curve of one overlap threshold."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    BytesIn,
    Double,
    DoubleRowsOut,
    DoublesIn,
    DoublesOut,
    IndexRowsIn,
    IndicesIn,
    Long,
    LongsIn,
    Size,
)

from deteval.data.arrays import Flags, Floats, Indices, Integers
from deteval.kernels.curves import sampled_precision
from deteval.kernels.lanes import BANDS


def all_point_precision(
    weights: Indices, positives: Floats, starts: Integers, unit: Indices, scores: Floats, gain: Floats, false: Flags
) -> Floats:
    """Average precision by weighting and class; NaN where `positives`, of that shape, is 0.

    Class c has the detections starts[c] to starts[c + 1], best first. Each adds its `gain` to the true positives,
    or is `false`, or does neither. A unit of weight w counts exactly as w copies of it in a row would.
    """
    areas = np.zeros(positives.shape)
    longest = int((weights @ np.bincount(unit[gain > 0], minlength=weights.shape[1])).max(initial=0))
    _add_up(weights, starts, unit, scores, gain, false.view(np.uint8), np.empty(longest), np.empty(longest), areas)
    return areas / np.where(positives == 0, np.nan, positives)


def precision_at_levels(
    weights: Indices, positives: Floats, levels: Floats, starts: Integers, unit: Indices, scores: Floats, true: Flags
) -> Floats:
    """The same, averaged over rising recall `levels`, for detections that are each either true or false."""
    by_band = np.zeros((*positives.shape, BANDS))
    by_band[..., 0] = positives
    bands, hit, absorbed = np.ones(len(true), np.uint8), true.astype(np.uint64), np.zeros(len(true), np.uint64)
    return sampled_precision(weights, by_band, levels, starts, unit, scores, bands, hit, absorbed)[..., 0, 0]


def _add_up(
    weights: IndexRowsIn,
    starts: LongsIn,
    unit: IndicesIn,
    scores: DoublesIn,
    gain: DoublesIn,
    is_false: BytesIn,
    steps: DoublesOut,
    precisions: DoublesOut,
    areas: DoubleRowsOut,
) -> None:
    label: Size
    weighting: Size
    row: Size
    stop: Size
    tied: Size
    points: Size
    _copy: Long
    weight: Long
    false: Long
    true: Double
    highest: Double
    with cython.nogil:
        for label in range(starts.shape[0] - 1):
            for weighting in range(weights.shape[0]):
                row, points, true, false = starts[label], 0, 0, 0
                while row < starts[label + 1]:
                    # Equal scores are ranked unit by unit, so copies of a unit repeat the whole tie.
                    weight, stop = weights[weighting, unit[row]], row + 1
                    while stop < starts[label + 1] and scores[stop] == scores[row] and unit[stop] == unit[row]:
                        stop += 1
                    if stop == row + 1 and gain[row] == 0:
                        false += weight * is_false[row]
                    else:
                        for _copy in range(weight):
                            for tied in range(row, stop):
                                false += is_false[tied]
                                if gain[tied] > 0:
                                    true += gain[tied]
                                    steps[points], precisions[points] = gain[tied], true / (true + false)
                                    points += 1
                    row = stop
                highest = 0
                for row in range(points - 1, -1, -1):
                    highest = max(highest, precisions[row])
                    areas[weighting, label] += steps[row] * highest
