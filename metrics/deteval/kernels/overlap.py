"""Finds the pairs of boxes that overlap."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    BytesIn,
    Double,
    DoubleRowsIn,
    DoublesIn,
    DoublesOut,
    Index,
    IndicesIn,
    IndicesOut,
    LongsIn,
    LongsOut,
    Size,
)
from cython.cimports.libc.float import DBL_EPSILON
from cython.cimports.libc.stdlib import qsort

from deteval.data.arrays import Array, Flags, Floats, Indices
from deteval.kernels.crowding import check_boxes, check_pairs, most_pairs
from deteval.kernels.ordering import order_by_group, order_by_score
from deteval.kernels.pairs import Pairs

# Up to this many columns, testing them all is quicker than searching for the ones nearby.
SWEEP_ABOVE = cython.declare(Size, 256)
# Up to this many, sorting by insertion is quicker than a call for each comparison.
QSORT_ABOVE = cython.declare(Size, 128)


def overlapping_pairs(
    row_boxes: Floats,
    row_group: Indices,
    column_boxes: Floats,
    column_group: Indices,
    groups: int,
    *,
    floor: float = 0.0,
    crowd: Flags | None = None,
    area_from_corners: bool = False,
) -> Pairs:
    """The pairs of `xywh` boxes of one group (an image, a frame) whose IoU is above 0 and at least `floor`.

    A row of group -1 is passed over. Against a column marked as `crowd`, the union is the row's own area.
    `area_from_corners` takes widths back from the corners and disregards areas of next to nothing, as TrackEval does.
    """
    columns = _Columns(column_boxes, column_group, groups, crowd, area_from_corners)
    if columns.largest_group > SWEEP_ABOVE:
        check_boxes(max(columns.largest_group, np.bincount(row_group + 1)[1:].max(initial=0)))
    starts = np.zeros(len(row_boxes) + 1, np.int64)
    column, overlap = np.empty(0, np.int32), np.empty(0)
    done = 0
    while done < len(row_boxes):
        capacity = min(max(2 * len(column), 3 * len(row_boxes)), most_pairs(len(row_boxes))) + columns.largest_group
        column, overlap = _grown(column, capacity), _grown(overlap, capacity)
        done = columns.pair(row_boxes, row_group, floor, done, starts, column, overlap)
        check_pairs(starts[done], len(row_boxes))
    return Pairs(starts, column[: starts[done]], overlap[: starts[done]])


def _grown(array: Array, capacity: int) -> Array:
    larger = np.empty(capacity, array.dtype)
    larger[: len(array)] = array
    return larger


@cython.cclass
class _Columns:
    """Boxes group by group; within a large group, from left to right."""

    largest_group = cython.declare(Size, visibility="readonly")
    area_from_corners: cython.bint
    starts: LongsIn
    index: IndicesIn
    left: DoublesIn
    top: DoublesIn
    right: DoublesIn
    bottom: DoublesIn
    reach: DoublesOut  # the furthest right edge so far in the group
    boxes: DoubleRowsIn  # this and `crowd` are in the caller's order
    crowd: BytesIn

    def __init__(self, boxes: Floats, group: Indices, groups: int, crowd: Flags | None, from_corners: bool) -> None:
        order, starts = order_by_group(group, groups)
        self.largest_group = np.diff(starts).max(initial=0)
        if self.largest_group > SWEEP_ABOVE:
            order, _ = order_by_score(np.where(np.diff(starts)[group] > SWEEP_ABOVE, -boxes[:, 0], 0), group, groups)
        left, top = boxes[order, 0], boxes[order, 1]
        self.left, self.top, self.right, self.bottom = left, top, left + boxes[order, 2], top + boxes[order, 3]
        self.reach = np.array(self.right)
        self.starts, self.index, self.boxes, self.area_from_corners = starts, order, boxes, from_corners
        self.crowd = np.zeros(len(boxes), np.uint8) if crowd is None else crowd.view(np.uint8)
        large: Size
        place: Size
        for large in np.flatnonzero(np.diff(starts) > SWEEP_ABOVE):
            for place in range(self.starts[large] + 1, self.starts[large + 1]):
                self.reach[place] = max(self.reach[place], self.reach[place - 1])

    def pair(
        self,
        boxes: DoubleRowsIn,
        group: IndicesIn,
        floor: Double,
        row: Size,
        starts: LongsOut,
        column: IndicesOut,
        overlap: DoublesOut,
    ) -> int:
        """Fills in the rows from `row` on, and returns the first one for which there was no room."""
        used: Size = starts[row]
        first: Size
        stop: Size
        entry: Size
        ratio: Double
        with cython.nogil:
            while row < boxes.shape[0] and used + self.largest_group <= column.shape[0]:
                if group[row] >= 0:
                    first = used
                    stop = first + self._meeting(boxes, row, group[row], column, first)
                    if self.starts[group[row] + 1] - self.starts[group[row]] > SWEEP_ABOVE:
                        stop = self._put_in_order(boxes, row, floor, column, first, stop)
                    for entry in range(first, stop):
                        ratio = self._iou(boxes, row, column[entry])
                        column[used], overlap[used] = column[entry], ratio
                        used += (ratio > 0) & (ratio >= floor)
                row += 1
                starts[row] = used
        return row

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _meeting(self, boxes: DoubleRowsIn, row: Size, group: Size, found: IndicesOut, at: Size) -> Size:
        """Lists, from `at` on, the columns that meet the row's box. Returns their number."""
        left: Double = boxes[row, 0]
        top: Double = boxes[row, 1]
        right: Double = left + boxes[row, 2]
        bottom: Double = top + boxes[row, 3]
        first: Size = self.starts[group]
        stop: Size = self.starts[group + 1]
        count: Size = 0
        place: Size
        if stop - first > SWEEP_ABOVE:
            first = _first_above(cython.address(self.reach[0]), first, stop, left)
            stop = _first_above(cython.address(self.left[0]), first, stop, right)
        for place in range(first, stop):
            # No branch: whether two boxes meet is as good as random.
            found[at + count] = self.index[place]
            count += (
                (self.left[place] < right)
                & (self.right[place] > left)
                & (self.top[place] < bottom)
                & (self.bottom[place] > top)
            )
        return count

    @cython.final
    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _put_in_order(
        self, boxes: DoubleRowsIn, row: Size, floor: Double, found: IndicesOut, first: Size, stop: Size
    ) -> Size:
        """Sorts the columns that a sweep found, less those below the floor, and returns where they now stop."""
        kept: Size = first
        entry: Size
        place: Size
        index: Index
        for entry in range(first, stop):
            found[kept] = found[entry]
            kept += floor <= 0 or self._iou(boxes, row, found[entry]) >= floor
        if kept - first > QSORT_ABOVE:
            qsort(cython.address(found[first]), kept - first, cython.sizeof(Index), _compare_indices)
            return kept
        for entry in range(first + 1, kept):
            index, place = found[entry], entry
            while place > first and found[place - 1] > index:
                found[place] = found[place - 1]
                place -= 1
            found[place] = index
        return kept

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _iou(self, boxes: DoubleRowsIn, row: Size, column: Size) -> Double:
        """The references' operations in their order: a last bit decides a match at a threshold."""
        x: Double = boxes[row, 0]
        y: Double = boxes[row, 1]
        right: Double = x + boxes[row, 2]
        bottom: Double = y + boxes[row, 3]
        other_x: Double = self.boxes[column, 0]
        other_y: Double = self.boxes[column, 1]
        other_right: Double = other_x + self.boxes[column, 2]
        other_bottom: Double = other_y + self.boxes[column, 3]
        width: Double = max(min(right, other_right) - max(x, other_x), 0.0)
        common: Double = width * max(min(bottom, other_bottom) - max(y, other_y), 0.0)
        area: Double = boxes[row, 2] * boxes[row, 3]
        other_area: Double = self.boxes[column, 2] * self.boxes[column, 3]
        if self.area_from_corners:
            area = (right - x) * (bottom - y)
            other_area = (other_right - other_x) * (other_bottom - other_y)
            if min(area, other_area) <= DBL_EPSILON:
                return 0.0
        if common == 0:
            return 0.0
        return common / (area if self.crowd[column] else area + other_area - common)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _first_above(rising: cython.p_const_double, first: Size, stop: Size, limit: Double) -> Size:
    middle: Size
    while first < stop:
        middle = (first + stop) // 2
        if rising[middle] > limit:
            stop = middle
        else:
            first = middle + 1
    return first


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _compare_indices(one: cython.p_const_void, other: cython.p_const_void) -> cython.int:
    return cython.cast(cython.pointer[Index], one)[0] - cython.cast(cython.pointer[Index], other)[0]
