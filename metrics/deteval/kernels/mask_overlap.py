"""The overlap of masks, taken on their runs and only where their boxes meet."""

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    BytesIn,
    BytesOut,
    Double,
    DoubleRowsIn,
    DoublesIn,
    IndicesIn,
    Long,
    LongsIn,
    LongsOut,
    Size,
)

from deteval.data.arrays import Flags, Indices, Integers
from deteval.kernels.overlap import overlapping_pairs
from deteval.kernels.pairs import Pairs
from deteval.kernels.threads import run_each

if TYPE_CHECKING:
    from deteval.data.masks import Masks

# Comparing two masks is about this many times the work of a row of boxes.
ROWS_PER_PAIR = 20
PAIRS_PER_TASK = 8192


def overlapping_masks(
    rows: "Masks",
    row_group: Indices,
    columns: "Masks",
    column_group: Indices,
    groups: int,
    *,
    floor: float = 0.0,
    crowd: Flags | None = None,
) -> Pairs:
    """The pairs of masks of one group (an image, a frame) whose IoU is above 0 and at least `floor`.

    A row of group -1 is passed over. Against a column marked as `crowd`, the union is the row's own area, so the
    overlap is the share of the row that lies in the column. The caller sees to it that a group has one size.
    """
    pairs = overlapping_pairs(rows.boxes, row_group, columns.boxes, column_group, groups)
    crowd = np.zeros(len(columns), bool) if crowd is None else crowd
    if floor > 0:
        pairs = pairs.where(_hopeful(pairs, rows, columns, crowd.view(np.uint8), floor))
    row, column = pairs.rows(), pairs.column
    area, common = rows.areas[row], common_pixels(rows, row, columns, column)
    overlap = common / np.where(crowd[column], area, area + columns.areas[column] - common)
    return Pairs(pairs.starts, column, overlap).where((overlap > 0) & (overlap >= floor))


def _hopeful(pairs: Pairs, rows: "Masks", columns: "Masks", crowd: BytesIn, floor: Double) -> Flags:
    """Which pairs could reach the floor. Two masks share no more pixels than the smaller has, or their boxes do."""
    starts: LongsIn = pairs.starts
    column: IndicesIn = pairs.column
    boxes: DoubleRowsIn = rows.boxes
    other_boxes: DoubleRowsIn = columns.boxes
    areas: DoublesIn = rows.areas
    other_areas: DoublesIn = columns.areas
    flags = np.empty(len(column), np.uint8)
    hopeful: BytesOut = flags
    row: Size
    entry: Size
    other: Size
    axis: Size
    common: Double
    with cython.nogil:
        for row in range(areas.shape[0]):
            for entry in range(starts[row], starts[row + 1]):
                other, common = column[entry], 1
                for axis in range(2):
                    common *= min(
                        boxes[row, axis] + boxes[row, axis + 2], other_boxes[other, axis] + other_boxes[other, axis + 2]
                    ) - max(boxes[row, axis], other_boxes[other, axis])
                common = min(common, areas[row], other_areas[other])
                hopeful[entry] = common / (areas[row] + (not crowd[other]) * (other_areas[other] - common)) >= floor
    return flags.view(bool)


def common_pixels(rows: "Masks", row: Indices, columns: "Masks", column: Indices) -> Integers:
    """How many pixels the mask row[i] of `rows` shares with the mask column[i] of `columns`."""
    common = np.zeros(len(row), np.int64)

    def count(first: int) -> None:
        part = slice(first, first + PAIRS_PER_TASK)
        (these, here), (those, there) = rows.at_hand(row[part]), columns.at_hand(column[part])
        _count(these.starts, these.edges, here, those.starts, those.edges, there, common[part])

    run_each(count, range(0, len(row), PAIRS_PER_TASK), ROWS_PER_PAIR * len(row))
    return common


def _count(
    starts: LongsIn,
    edges: IndicesIn,
    row: IndicesIn,
    other_starts: LongsIn,
    other_edges: IndicesIn,
    column: IndicesIn,
    common: LongsOut,
) -> None:
    pair: Size
    here: Size
    stop: Size
    there: Size
    other_stop: Size
    end: Long
    other_end: Long
    total: Long
    with cython.nogil:
        for pair in range(row.shape[0]):
            here, stop = starts[row[pair]], starts[row[pair] + 1]
            there, other_stop = other_starts[column[pair]], other_starts[column[pair] + 1]
            if there < other_stop:
                here = _first_run_past(edges, here, stop, other_edges[there])
            if here < stop:
                there = _first_run_past(other_edges, there, other_stop, edges[here])
            total = 0
            while here < stop and there < other_stop:
                end, other_end = edges[here + 1], other_edges[there + 1]
                total += max(min(end, other_end) - max(edges[here], other_edges[there]), 0)
                here += 2 * (end <= other_end)
                there += 2 * (other_end <= end)
            common[pair] = total


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _first_run_past(edges: IndicesIn, first: Size, stop: Size, position: Long) -> Size:
    middle: Size
    while first < stop:
        middle = first + (stop - first) // 4 * 2
        if edges[middle + 1] <= position:
            first = middle + 2
        else:
            stop = middle
    return first
