"""Walks precision-recall curves. A unit of weight w counts exactly as w copies of it in a row would."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    Byte,
    BytesIn,
    BytesOut,
    Double,
    DoubleBlocksOut,
    DoubleRowsOut,
    DoublesIn,
    DoublesOut,
    Index,
    IndexRowsIn,
    IndicesIn,
    IndicesOut,
    Long,
    LongsIn,
    Size,
    Word,
    WordsIn,
)
from cython.cimports.libc.float import DBL_EPSILON
from cython.cimports.libc.math import ceil

from deteval.data.arrays import Bytes, Flags, Floats, Indices, Integers, Words
from deteval.kernels.lanes import BANDS, LANES_PER_BAND, lanes_of

# Two marks above a detection's four band bits.
MATCHED = cython.declare(Byte, 16)
TIED_WITH_NEXT = cython.declare(Byte, 32)

COUNTS_OF_BANDS = cython.declare(Word[4], [0, 1, 1 << 32, 1 | 1 << 32])
HALF_WORD = cython.declare(Word, 0xFFFFFFFF)

# Multiplying a single bit by this De Bruijn sequence leaves a distinct pattern in the top six bits.
DE_BRUIJN = cython.declare(Word, 0x03F79D71B4CB0A89)
LANE_OF_PATTERN = cython.declare(Byte[64])
for _lane in range(64):
    LANE_OF_PATTERN[(0x03F79D71B4CB0A89 << _lane) % 2**64 >> 58] = _lane


def sampled_precision(
    weights: Indices,
    positives: Floats,
    levels: Floats,
    starts: Integers,
    unit: Indices,
    scores: Floats,
    bands: Bytes,
    hit: Words,
    absorbed: Words,
) -> Floats:
    """Interpolated precision, averaged over rising recall `levels`, by weighting, class, band and threshold.

    Class c has the detections starts[c] to starts[c + 1], best first. `bands` has a bit for each band in which
    a detection is a false positive if unmatched; `hit` and `absorbed` are the lanes in which it matched a counted
    and an ignored object. `positives` is the weight of counted objects by weighting, class and band; where it is 0
    the answer is NaN.
    """
    means = np.empty((len(weights), len(starts) - 1, BANDS * LANES_PER_BAND))
    _Curves(levels, unit, bands, hit, absorbed, int(positives.max(initial=0))).walk(
        weights, positives.astype(np.int64).reshape(-1), starts, scores, means
    )
    by_band = means.reshape(*positives.shape, LANES_PER_BAND)
    by_band[positives == 0] = np.nan
    return by_band


@cython.final
@cython.cclass
class _Curves:
    """The curves of all lanes, for one class and one weighting at a time."""

    levels: DoublesIn
    unit: IndicesIn
    bands: BytesIn
    hit: WordsIn
    absorbed: WordsIn
    lanes_of_bands: WordsIn
    marks: BytesOut
    level_reached: IndicesOut  # by number of true positives and band
    best: DoubleRowsOut  # the highest precision between a recall level and the next, by lane
    positives: Long[4]
    true: Long[64]
    surplus: Long[64]  # the lane's true and false positives, less the detections whose own size is in its band

    def __init__(self, levels: Floats, unit: Indices, bands: Bytes, hit: Words, absorbed: Words, most: int) -> None:
        self.levels, self.unit, self.bands, self.hit, self.absorbed = levels, unit, bands, hit, absorbed
        self.lanes_of_bands = lanes_of(np.arange(16, dtype=np.uint8))
        self.marks = np.empty(len(unit), np.uint8)
        self.level_reached = np.zeros(4 * (most + 1), np.int32)
        self.best = np.zeros((len(levels), 64))

    def walk(
        self, weights: IndexRowsIn, positives: LongsIn, starts: LongsIn, scores: DoublesIn, means: DoubleBlocksOut
    ) -> None:
        classes: Size = starts.shape[0] - 1
        label: Size
        weighting: Size
        band: Size
        stop: Size
        with cython.nogil:
            for label in range(classes):
                stop = self._mark(starts[label], starts[label + 1], scores)
                for weighting in range(weights.shape[0]):
                    for band in range(4):
                        self._start_band(band, positives[(weighting * classes + label) * 4 + band])
                    if stop > starts[label]:
                        self._count(starts[label], stop, cython.address(weights[weighting, 0]))
                    self._finish(cython.address(means[weighting, label, 0]))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _mark(self, first: Size, stop: Size, scores: DoublesIn) -> Size:
        """Returns where the curves end: nothing after the last true positive and its ties can raise a precision."""
        end: Size = stop
        row: Size
        while stop > first and self.hit[stop - 1] == 0:
            stop -= 1
        while first < stop < end and scores[stop] == scores[stop - 1]:
            stop += 1
        for row in range(first, stop):
            self.marks[row] = self.bands[row] & 15 | MATCHED * ((self.hit[row] | self.absorbed[row]) != 0)
        for row in range(first, stop - 1):
            self.marks[row] |= TIED_WITH_NEXT * (
                (scores[row] == scores[row + 1]) & (self.unit[row] == self.unit[row + 1])
            )
        return stop

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _start_band(self, band: Size, positives: Long) -> cython.void:
        level: Size
        lane: Size
        true: Long
        needed: Long
        done: Long = positives + 1
        self.positives[band] = positives
        for lane in range(16 * band, 16 * band + 16):
            self.true[lane], self.surplus[lane] = 0, 0
        for level in range(self.levels.shape[0] - 1, 0, -1):
            # The references compare true / positives with the level as doubles, so the product is only a first guess.
            needed = max(cython.cast(Long, ceil(self.levels[level] * positives)) - 1, 0)
            while needed < done and cython.cast(Double, needed) / positives < self.levels[level]:
                needed += 1
            for true in range(needed, done):
                self.level_reached[4 * true + band] = level
            done = min(needed, done)
        for true in range(done):
            self.level_reached[4 * true + band] = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _count(self, row: Size, stop: Size, weight_of: cython.pointer[cython.const[Index]]) -> cython.void:
        marks: cython.pointer[Byte] = cython.address(self.marks[0])
        unit: cython.pointer[cython.const[Index]] = cython.address(self.unit[0])
        # Detections so far whose own size is in each band, two 32-bit counts to a word, to stay in registers.
        low: Word = 0
        high: Word = 0
        weight: Word
        last: Size
        tied: Size
        _copy: Word
        while row < stop:
            weight = weight_of[unit[row]]
            if marks[row] < TIED_WITH_NEXT:
                low += weight * COUNTS_OF_BANDS[marks[row] & 3]
                high += weight * COUNTS_OF_BANDS[marks[row] >> 2 & 3]
                if (marks[row] & MATCHED) * weight:
                    self._take(row, weight, low, high)
            else:
                # Equal scores are ranked image by image, so copies of an image repeat the whole tie.
                last = row
                while marks[last] >= TIED_WITH_NEXT:
                    last += 1
                for _copy in range(weight):
                    for tied in range(row, last + 1):
                        low += COUNTS_OF_BANDS[marks[tied] & 3]
                        high += COUNTS_OF_BANDS[marks[tied] >> 2 & 3]
                        self._take(tied, 1, low, high)
                row = last
            row += 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _take(self, row: Size, weight: Long, low: Word, high: Word) -> cython.void:
        own_lanes: Word = self.lanes_of_bands[self.marks[row] & 15]
        lanes: Word = self.absorbed[row] & own_lanes
        level_reached: cython.pointer[Index] = cython.address(self.level_reached[0])
        best: cython.p_double = cython.address(self.best[0, 0])
        in_band = cython.declare(Long[4])
        lane: Size
        cell: Size
        true: Long
        surplus: Long
        while lanes:
            self.surplus[_lowest_lane(lanes)] -= weight
            lanes &= lanes - 1
        in_band[0], in_band[1], in_band[2], in_band[3] = low & HALF_WORD, low >> 32, high & HALF_WORD, high >> 32
        lanes = self.hit[row]
        while lanes:
            lane = _lowest_lane(lanes)
            true = self.true[lane] + weight
            surplus = self.surplus[lane] + weight * cython.cast(Long, ~own_lanes >> lane & 1)
            self.true[lane], self.surplus[lane] = true, surplus
            cell = 64 * level_reached[4 * min(true, self.positives[lane >> 4]) + (lane >> 4)] + lane
            # pycocotools adds epsilon to the denominator, so its perfect precision is a hair under 1.
            best[cell] = max(best[cell], true / (in_band[lane >> 4] + surplus + DBL_EPSILON))
            lanes &= lanes - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _finish(self, means: cython.p_double) -> cython.void:
        highest = cython.declare(Double[64])
        total = cython.declare(Double[64])
        best: cython.p_double
        level: Size
        lane: Size
        for lane in range(64):
            highest[lane], total[lane] = 0, 0
        for level in range(self.levels.shape[0] - 1, -1, -1):
            best = cython.address(self.best[level, 0])
            for lane in range(64):
                highest[lane] = max(highest[lane], best[lane])
                total[lane] += highest[lane]
                best[lane] = 0
        for lane in range(64):
            means[lane] = total[lane] / self.levels.shape[0]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _lowest_lane(lanes: Word) -> Size:
    return LANE_OF_PATTERN[(lanes & (~lanes + 1)) * DE_BRUIJN >> 58]


def best_f1(weights: Indices, positives: Floats, unit: Indices, scores: Floats, true: Flags) -> tuple[Floats, Floats]:
    """For each weighting, the highest F1 of any score threshold, and the highest threshold that gives it.

    Detections come best first, and each is a true or a false positive. Without a true one the threshold is NaN.
    """
    values, thresholds = np.zeros(len(weights)), np.full(len(weights), np.nan)
    _best_f1(weights, np.ascontiguousarray(positives), unit, scores, true.view(np.uint8), values, thresholds)
    return values, thresholds


def _best_f1(
    weights: IndexRowsIn,
    positives: DoublesIn,
    unit: IndicesIn,
    scores: DoublesIn,
    is_true: BytesIn,
    values: DoublesOut,
    thresholds: DoublesOut,
) -> None:
    weighting: Size
    row: Size
    true: Long
    kept: Long
    objects: Double
    best: Double
    last: Size = unit.shape[0] - 1
    with cython.nogil:
        for weighting in range(weights.shape[0]):
            true, kept, best, objects = 0, 0, 0, positives[weighting]
            for row in range(last + 1):
                kept += weights[weighting, unit[row]]
                true += weights[weighting, unit[row]] * is_true[row]
                # The product is a quick first test, a little generous, that spares most rows the division.
                if 2.000001 * true > best * (kept + objects):
                    if (row == last or scores[row + 1] != scores[row]) and 2 * true / (kept + objects) > best:
                        best, thresholds[weighting] = 2 * true / (kept + objects), scores[row]
                # Even if every object left were found next, the false positives so far would cost too much.
                elif 2 * objects < best * (kept - true + 2 * objects):
                    break
            values[weighting] = best
