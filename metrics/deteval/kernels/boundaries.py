"""How well the outlines of two masks agree, taken on their runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    DoublesOut,
    Index,
    IndicesIn,
    IndicesOut,
    Long,
    LongsIn,
    LongsOut,
    Size,
)

from deteval.data.arrays import Floats, Indices

if TYPE_CHECKING:
    from deteval.data.masks import Masks


def boundary_f(masks: Masks, row: Indices, others: Masks, other_row: Indices, size: Indices, radius: int) -> Floats:
    """For each pair of masks of this `size`, the F-score of their boundary pixels; the row -1 is an empty mask.

    A pixel is on the boundary if it differs from its right, lower or lower right neighbour. It is matched if the other
    boundary comes within `radius`.
    """
    all_scores = np.empty(len(row))
    scores: DoublesOut = all_scores
    first: _Outline = _Outline(masks, row, size)
    second: _Outline = _Outline(others, other_row, size)
    # How far up and down the disk reaches, at each distance to the side.
    reach: LongsIn = np.sqrt(radius**2 - np.arange(radius + 1) ** 2).astype(np.int64)
    pair: Size
    precision: cython.double
    recall: cython.double
    with cython.nogil:
        for pair in range(scores.shape[0]):
            first.trace(pair)
            second.trace(pair)
            if first.pixels == 0 or second.pixels == 0:
                scores[pair] = first.pixels == second.pixels
                continue
            recall, precision = first.share_near(second, reach), second.share_near(first, reach)
            scores[pair] = 2 * precision * recall / (precision + recall) if precision + recall > 0 else 0
    return all_scores


@cython.final
@cython.cclass
class _Outline:
    """The boundary of one mask at a time, as stretches of rows in each column of the image."""

    starts: LongsIn
    edges: IndicesIn
    rows: IndicesIn
    height: Long
    width: Long
    left: Long  # the boundary lies in the columns from here to before `right`
    right: Long
    pixels: Long
    used: Size
    column_starts: LongsOut  # from `left` on
    top: IndicesOut
    bottom: IndicesOut

    def __init__(self, masks: Masks, rows: Indices, size: Indices) -> None:
        self.starts, self.edges, self.rows = masks.starts, masks.edges, rows
        self.height, self.width = size.tolist()
        present = rows[rows >= 0]
        columns = int(masks.boxes[present, 2].max(initial=0)) + 2
        # An edge bears on its own column and the one to the left, and ends at most one stretch in each.
        stretches = 2 * (masks.starts[present + 1] - masks.starts[present]).max(initial=0) + columns
        self.column_starts = np.zeros(columns, np.int64)
        self.top, self.bottom = np.empty(stretches, np.int32), np.empty(stretches, np.int32)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def trace(self, pair: Size) -> cython.void:
        self.pixels, self.used = 0, 0
        if self.rows[pair] < 0:
            return
        first: Size = self.starts[self.rows[pair]]
        stop: Size = self.starts[self.rows[pair] + 1]
        if first == stop:
            return
        self.left = max(self.edges[first] // self.height - 1, 0)
        self.right = (self.edges[stop - 1] - 1) // self.height + 1
        # One cursor walks down this column, and one down the next. The last column is its own neighbour.
        here: Size = first
        there: Size = first
        column: Long
        start: Long
        next_start: Long
        row: Long
        end: Long
        for column in range(self.left, self.right):
            start, next_start = column * self.height, min(column + 1, self.width - 1) * self.height
            if start == next_start:
                there = here
            row = 0
            while row < self.height:
                while here < stop and self.edges[here] <= start + row:
                    here += 1
                while there < stop and self.edges[there] <= next_start + row:
                    there += 1
                end = self.height
                if here < stop:
                    end = min(end, self.edges[here] - start)
                if there < stop:
                    end = min(end, self.edges[there] - next_start)
                if (here - there) & 1:
                    self.add(column, row, end)
                elif end < self.height:
                    self.add(column, end - 1, end)
                row = end
            self.column_starts[column - self.left + 1] = self.used

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def add(self, column: Long, top: Long, bottom: Long) -> cython.void:
        if self.used == self.column_starts[column - self.left] or self.bottom[self.used - 1] < top:
            self.top[self.used] = cython.cast(Index, top)
            self.used += 1
        self.bottom[self.used - 1] = cython.cast(Index, bottom)
        self.pixels += bottom - top

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def share_near(self, other: _Outline, reach: LongsIn) -> cython.double:
        near: Long = 0
        column: Long
        stretch: Size
        row: Long
        end: Long
        for column in range(max(self.left, other.left - reach[0]), min(self.right, other.right + reach[0])):
            for stretch in range(self.column_starts[column - self.left], self.column_starts[column - self.left + 1]):
                row = self.top[stretch]
                while row < self.bottom[stretch]:
                    end = other.covers(column, row, reach)
                    if end > row:
                        near += min(end, self.bottom[stretch]) - row
                    row = max(end, -end)
        return cython.cast(cython.double, near) / self.pixels

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def covers(self, column: Long, row: Long, reach: LongsIn) -> Long:
        """A row up to which pixels from this one down are near the boundary or, negated, up to which they are not."""
        clear_until: Long = self.height
        step: Long
        aside: Long
        place: Long
        stretch: Size
        for step in range(2 * reach[0] + 1):
            aside = (step + 1) >> 1
            place = column + (aside if step & 1 else -aside) - self.left
            if 0 <= place < self.right - self.left:
                for stretch in range(self.column_starts[place], self.column_starts[place + 1]):
                    if self.top[stretch] - reach[aside] > row:
                        clear_until = min(clear_until, self.top[stretch] - reach[aside])
                        break
                    if self.bottom[stretch] + reach[aside] > row:
                        return self.bottom[stretch] + reach[aside]
        return -clear_until
