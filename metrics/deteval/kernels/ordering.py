"""Stable sorts for the orders that matching needs."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    DoublesIn,
    DoublesOut,
    Index,
    IndicesIn,
    IndicesOut,
    LongsOut,
    Size,
    Word,
    WordsIn,
    WordsOut,
)

from deteval.data.arrays import Floats, Indices, Integers, Words

ROWS_PER_STRETCH = 2**20


def order_by_group(group: IndicesIn, groups: Size) -> tuple[Indices, Integers]:
    """The rows by ascending group, ties in their given order, and where each group starts."""
    rows, starts = np.empty(group.shape[0], np.int32), np.zeros(groups + 2, np.int64)
    order: IndicesOut = rows
    cursor: LongsOut = starts
    row: Size
    with cython.nogil:
        for row in range(group.shape[0]):
            cursor[group[row] + 2] += 1
        for row in range(groups):
            cursor[row + 2] += cursor[row + 1]
        for row in range(group.shape[0]):
            order[cursor[group[row] + 1]] = cython.cast(Index, row)
            cursor[group[row] + 1] += 1
    return rows, starts[: groups + 1]


def order_by_score(scores: Floats, group: Indices | None = None, groups: int = 1) -> tuple[Indices, Floats]:
    """The rows by ascending group and falling score, ties in their given order, and the scores in that order.

    Group, score and row are packed into one integer, since NumPy sorts integers many times faster than it
    sorts indices. The few rows whose scores differ only in the bits that did not fit are sorted again.
    """
    row_bits = max(len(scores) - 1, 1).bit_length()
    keys = _packed_keys(scores.view(np.uint64), group, max(groups - 1, 1).bit_length(), row_bits)
    keys.sort()
    order = np.empty(len(scores), np.int32)
    if len(scores) <= ROWS_PER_STRETCH:
        return order, _settled(keys, row_bits, scores, order)
    # A stretch at a time, with the scores taking the place of the keys, which halves the memory of a long ranking.
    ranked, row_mask, first = keys.view(np.float64), np.uint64(2**row_bits - 1), 0
    while first < len(keys):
        last_key = keys[min(first + ROWS_PER_STRETCH, len(keys)) - 1] | row_mask
        stop = first + int(keys[first:].searchsorted(last_key, "right"))
        ranked[first:stop] = _settled(keys[first:stop], row_bits, scores, order[first:stop])
        first = stop
    return order, ranked


def _settled(keys: Words, row_bits: int, scores: Floats, order: Indices) -> Floats:
    """Fills `order` from sorted keys, which it uses up, and gives the scores in that order."""
    ranked = np.empty(len(keys))
    if _unpack(keys, row_bits, scores, order, ranked):
        keys >>= np.uint64(row_bits)
        unsettled = np.flatnonzero(np.isin(keys, keys[1:][(keys[1:] == keys[: len(keys) - 1]) & (np.diff(ranked) > 0)]))
        again = unsettled[np.lexsort((-ranked[unsettled], keys[unsettled]))]
        order[unsettled], ranked[unsettled] = order[again], ranked[again]
    return ranked


def _packed_keys(score_bits: WordsIn, labels: Indices | None, group_bits: Size, row_bits: Size) -> Words:
    packed = np.empty(score_bits.shape[0], np.uint64)
    keys: WordsOut = packed
    grouped: cython.bint = labels is not None
    group: IndicesIn = labels
    sign: Word = cython.cast(Word, 1) << 63
    falling: Word
    row: Size
    with cython.nogil:
        for row in range(keys.shape[0]):
            # The bits of a negative double rise as it falls, and those of a positive one as it rises.
            falling = score_bits[row] if score_bits[row] > sign else ~(score_bits[row] | sign)
            keys[row] = falling >> (group_bits + row_bits) << row_bits | cython.cast(Word, row)
            if grouped:
                keys[row] |= cython.cast(Word, group[row]) << (64 - group_bits)
    return packed


def _unpack(keys: WordsIn, row_bits: Size, scores: DoublesIn, order: IndicesOut, ranked: DoublesOut) -> bool:
    """Also tells whether any two rows are still out of order."""
    mask: Word = (cython.cast(Word, 1) << row_bits) - 1
    misplaced: Size = 0
    place: Size
    with cython.nogil:
        for place in range(keys.shape[0]):
            order[place] = cython.cast(Index, keys[place] & mask)
            ranked[place] = scores[order[place]]
        for place in range(1, keys.shape[0]):
            misplaced += ((keys[place] ^ keys[place - 1]) <= mask) & (ranked[place] > ranked[place - 1])
    return misplaced > 0


def rank_within(unit: IndicesIn, units: Size, group: IndicesIn) -> Indices:
    """How many earlier rows share each row's unit and group. Rows are sorted by group."""
    ranks = np.empty(unit.shape[0], np.int32)
    rank: IndicesOut = ranks
    seen: IndicesOut = np.zeros(units, np.int32)
    seen_in: IndicesOut = np.full(units, -1, np.int32)
    row: Size
    with cython.nogil:
        for row in range(unit.shape[0]):
            rank[row] = seen[unit[row]] * (seen_in[unit[row]] == group[row])
            seen[unit[row]] = rank[row] + 1
            seen_in[unit[row]] = group[row]
    return ranks
