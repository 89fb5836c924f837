"""What lies near each box: the grounds for saying why it went unmatched."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    Byte,
    BytesOut,
    Double,
    DoubleRowsOut,
    DoublesIn,
    IndicesIn,
    LongsIn,
    Size,
)

from deteval.data.arrays import Bytes, Floats, Indices
from deteval.kernels.pairs import Pairs

# The bits of what a row overlaps.
OWN_CLASS_LOOSELY = 1
OTHER_CLASS_WELL = 2
OWN_CLASS_WELL = 4
CONTENDER = 8


def survey_rows(pairs: Pairs, row_label: Indices, column_label: Indices, well: Double, contending: Double) -> Bytes:
    """The bits above for each row. `well` and `contending` are the overlaps that earn the last three."""
    starts: LongsIn = pairs.starts
    column: IndicesIn = pairs.column
    overlap: DoublesIn = pairs.overlap
    own: IndicesIn = row_label
    other: IndicesIn = column_label
    surveyed = np.zeros(len(row_label), np.uint8)
    bits: BytesOut = surveyed
    row: Size
    entry: Size
    same: Byte
    close: Byte
    with cython.nogil:
        for row in range(own.shape[0]):
            for entry in range(starts[row], starts[row + 1]):
                same = own[row] == other[column[entry]]
                close = overlap[entry] >= well
                bits[row] |= same | (close << (1 + same)) | ((same & (overlap[entry] >= contending)) << 3)
    return surveyed


def best_near_misses(pairs: Pairs, scores: Floats, row_label: Indices, column_label: Indices, well: Double) -> Floats:
    """For each column, the best score of a row of its class that is badly placed, and of a well placed row of another.

    A row is left out by giving it the score minus infinity, which also stands for "none".
    """
    starts: LongsIn = pairs.starts
    column: IndicesIn = pairs.column
    overlap: DoublesIn = pairs.overlap
    score: DoublesIn = scores
    own: IndicesIn = row_label
    other: IndicesIn = column_label
    by_kind = np.full((len(column_label), 4), -np.inf)
    best: DoubleRowsOut = by_kind
    row: Size
    entry: Size
    kind: Size
    with cython.nogil:
        for row in range(own.shape[0]):
            for entry in range(starts[row], starts[row + 1]):
                kind = (own[row] == other[column[entry]]) + 2 * (overlap[entry] >= well)
                best[column[entry], kind] = max(best[column[entry], kind], score[row])
    return by_kind[:, 1:3]
