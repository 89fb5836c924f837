"""Walks a curve of miss rate against false positives per image, and reads it at given rates."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    BytesIn,
    Double,
    DoubleBlocksOut,
    DoubleRowsOut,
    DoublesIn,
    DoublesOut,
    IndexRowsIn,
    IndicesIn,
    LongsOut,
    Size,
)

from deteval.data.arrays import Bytes, Floats, Indices


def sample_curve(
    weights: Indices, unit: Indices, scores: Floats, kind: Bytes, kinds: int, credits: Bytes, bits: int, rates: Floats
) -> tuple[Floats, Floats]:
    """Detections come best first. `kind` is 0 for a true one and below `kinds` for a false one.

    An axis counts false positives per image: axis 0 all of them, any other those of its kind. A true detection
    adds one to a tally for each of the low `bits` bits of its `credits`, of which bit 0 is always set. A unit of
    weight w counts exactly as w copies of it in a row would.

    Returns, by weighting, the tallies by axis, rising rate and bit at the last point that is within that rate, and
    the count on each axis at the last true detection or, without one, at the first point.
    """
    tallies, at_best = np.zeros((len(weights), kinds * len(rates), bits)), np.zeros((len(weights), kinds))
    images = weights.sum(axis=1, dtype=np.float64)
    # Stored evidence is not trusted to stay within the axes.
    _walk(weights, images, unit, scores, np.minimum(kind, kinds - 1), credits, rates, tallies, at_best)
    return tallies.reshape(len(weights), kinds, len(rates), bits), at_best


def _walk(
    weights: IndexRowsIn,
    images: DoublesIn,
    unit: IndicesIn,
    scores: DoublesIn,
    kind: BytesIn,
    credits: BytesIn,
    rates: DoublesIn,
    tallies: DoubleBlocksOut,
    at_best: DoubleRowsOut,
) -> None:
    kinds: Size = at_best.shape[1]
    bits: Size = tallies.shape[2]
    points: Size = rates.shape[0]
    found: DoublesOut = np.zeros(bits)
    false: DoublesOut = np.zeros(kinds)
    passed: LongsOut = np.zeros(kinds, np.int64)  # how many rates each axis has left behind
    weighting: Size
    first: Size
    stop: Size
    _copy: Size
    row: Size
    side: Size
    axis: Size
    point: Size
    bit: Size
    total: Double
    with cython.nogil:
        for weighting in range(weights.shape[0]):
            found[:], false[:], passed[:] = 0, 0, 0
            total = images[weighting]
            stop = 0
            while stop < unit.shape[0]:
                # Equal scores of one image stay together in each copy of it.
                first = stop
                stop += 1
                while stop < unit.shape[0] and unit[stop] == unit[first] and scores[stop] == scores[first]:
                    stop += 1
                for _copy in range(weights[weighting, unit[first]]):
                    for row in range(first, stop):
                        if kind[row]:
                            for side in range(2):
                                axis = side * kind[row]
                                false[axis] += 1
                                while passed[axis] < points and false[axis] / total > rates[passed[axis]]:
                                    for bit in range(bits):
                                        tallies[weighting, axis * points + passed[axis], bit] = found[bit]
                                    passed[axis] += 1
                        else:
                            for bit in range(bits):
                                found[bit] += credits[row] >> bit & 1
                        if not kind[row] or (false[0] == 1 and found[0] == 0):
                            for axis in range(kinds):
                                at_best[weighting, axis] = false[axis]
            for axis in range(kinds):
                for point in range(passed[axis], points):
                    for bit in range(bits):
                        tallies[weighting, axis * points + point, bit] = found[bit]
