"""Greedy matching: each detection in turn takes the best object that is still free."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    BytesIn,
    Double,
    DoublesIn,
    IndicesIn,
    LongsIn,
    LongsOut,
    Size,
    Word,
    WordsIn,
    WordsOut,
)

from deteval.data.arrays import Flags, Floats, Indices, Integers, Words
from deteval.kernels.pairs import Pairs


def match_greedily(
    pairs: Pairs,
    turns: Indices,
    row_label: Indices,
    column_label: Indices,
    thresholds: Floats,
    ignored: Words,
    reusable: Flags,
    *,
    first_on_ties: bool = False,
) -> tuple[Words, Words, Integers]:
    """Matches the rows (detections) listed in `turns`, in that order, to columns (objects) of their label.

    In each lane a row takes the free column with the greatest overlap at or above the lane's threshold, the
    later one on a tie unless `first_on_ties`. It turns to the columns that are `ignored` in that lane only if
    no other will do. A `reusable` column stays free.

    Returns for each turn the lanes in which it took a counted column, those in which it took an ignored one,
    and the entry of `pairs` by which it took a counted column in lane 0, or -1.
    """
    hits, absorptions = np.zeros(len(turns), np.uint64), np.zeros(len(turns), np.uint64)
    entries = np.full(len(turns), -1, np.int64)
    _match(
        pairs.starts, pairs.column, pairs.overlap, turns, row_label, column_label, thresholds, ignored,
        reusable.view(np.uint8), first_on_ties, hits, absorptions, entries,
    )  # fmt: skip
    return hits, absorptions, entries


def _match(
    starts: LongsIn,
    column: IndicesIn,
    overlap: DoublesIn,
    turns: IndicesIn,
    row_label: IndicesIn,
    column_label: IndicesIn,
    thresholds: DoublesIn,
    ignored: WordsIn,
    reusable: BytesIn,
    first_on_ties: cython.bint,
    hits: WordsOut,
    absorptions: WordsOut,
    entries: LongsOut,
) -> None:
    taken: WordsOut = np.zeros(column_label.shape[0], np.uint64)
    choices: LongsOut = np.empty(column_label.shape[0], np.int64)
    lowest: Double = np.min(thresholds)
    turn: Size
    row: Size
    entry: Size
    count: Size
    place: Size
    chosen: Size
    round_: Size
    open_lanes: Word
    won: Word
    with cython.nogil:
        for turn in range(turns.shape[0]):
            row = turns[turn]
            count = 0
            for entry in range(starts[row], starts[row + 1]):
                if overlap[entry] >= lowest and column_label[column[entry]] == row_label[row]:
                    place = count
                    while place and overlap[choices[place - 1]] <= overlap[entry]:
                        if first_on_ties and overlap[choices[place - 1]] == overlap[entry]:
                            break
                        choices[place] = choices[place - 1]
                        place -= 1
                    choices[place] = entry
                    count += 1

            open_lanes = ~cython.cast(Word, 0)
            for round_ in range(2):
                for place in range(count):
                    entry = choices[place]
                    chosen = column[entry]
                    won = open_lanes & ~taken[chosen] & _lanes_reached(overlap[entry], thresholds)
                    if round_ == 0:
                        won &= ~ignored[chosen]
                        hits[turn] |= won
                        if won & 1:
                            entries[turn] = entry
                    else:
                        won &= ignored[chosen]
                        absorptions[turn] |= won
                    open_lanes &= ~won
                    if not reusable[chosen]:
                        taken[chosen] |= won


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _lanes_reached(overlap: Double, thresholds: DoublesIn) -> Word:
    lanes: Word = 0
    lane: Size
    for lane in range(thresholds.shape[0]):
        lanes |= cython.cast(Word, overlap >= thresholds[lane]) << lane
    lanes |= lanes << 16
    return lanes | lanes << 32
