"""Cuts tracks into sets by where their boxes lie. Boxes are `xywh`, and both of their ends count as pixels."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import BytesOut, Double, DoubleRowsIn, Size

from deteval.data.arrays import Flags

SAME_PLACE_IOU = cython.declare(Double, 0.3)


def split_by_location(boxes: DoubleRowsIn, breaks: Flags, slack: Size, any_overlap: cython.bint) -> Flags:
    """Which boxes open a set: those marked in `breaks`, and those too far from their set's first box."""
    openings = breaks.astype(np.uint8)
    opens: BytesOut = openings
    first: Size = 0
    row: Size
    with cython.nogil:
        for row in range(boxes.shape[0]):
            if not opens[row]:
                opens[row] = not (
                    _touches(boxes, first, row, slack) if any_overlap else _fits_shifted(boxes, first, row, slack)
                )
            if opens[row]:
                first = row
    return openings.view(bool)


def in_same_place(boxes: DoubleRowsIn, first: Size, row: Size, slack: Size) -> bool:
    """One step of `split_by_location`, for a criterion that also asks something else."""
    return _fits_shifted(boxes, first, row, slack)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _touches(boxes: DoubleRowsIn, first: Size, row: Size, slack: Size) -> cython.bint:
    axis: Size
    end: Double
    for axis in range(2):
        end = min(boxes[first, axis] + boxes[first, axis + 2], boxes[row, axis] + boxes[row, axis + 2])
        if max(boxes[first, axis], boxes[row, axis]) - end > slack:
            return False
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _fits_shifted(boxes: DoubleRowsIn, first: Size, row: Size, slack: Size) -> cython.bint:
    """The authors' code tries the axes and diagonals only, and stops a box at the image's top and left edges."""
    area: Double = (boxes[row, 2] + 1) * (boxes[row, 3] + 1)
    # For the three ways along x, and then along y.
    extent = cython.declare(Double[6])
    shared = cython.declare(Double[6])
    step: Size
    axis: Size
    way: Size
    other_way: Size
    low: Double
    high: Double
    common: Double
    for step in range(slack + 1):
        for axis in range(2):
            for way in range(3):
                low = boxes[first, axis] + (way - 1) * step
                high = boxes[first, axis] + boxes[first, axis + 2] + (way - 1) * step
                if way == 0 and step > 0:
                    low, high = max(low, 0.0), max(high, 0.0)
                extent[3 * axis + way] = high - low + 1
                low, high = max(low, boxes[row, axis]), min(high, boxes[row, axis] + boxes[row, axis + 2])
                shared[3 * axis + way] = max(high - low + 1, 0.0)
        for way in range(3):
            for other_way in range(3, 6):
                common = shared[way] * shared[other_way]
                if common / (extent[way] * extent[other_way] + area - common) > SAME_PLACE_IOU:
                    return True
    return False
