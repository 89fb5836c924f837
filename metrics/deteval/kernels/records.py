"""Copies what msgspec has decoded to columns, several times as fast as `map` and `numpy.fromiter` do."""

from types import MemberDescriptorType
from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.object import Py_TYPE
from cython.cimports.deteval.kernels.views import DoubleRowsOut, DoublesOut, Index, IndicesOut, Size
from cython.cimports.libc.math import NAN

from deteval.data.arrays import Floats, Indices


def number_column(records: list[Any], field: str) -> Floats:
    """NaN for None."""
    column = np.empty(len(records))
    numbers: DoublesOut = column
    slot = _slot(records, field)
    row: Size
    for row in range(len(records)):
        value = _get(slot, records[row])
        numbers[row] = NAN if value is None else value
    return column


def number_rows(records: list[Any], field: str, width: Size) -> Floats:
    """Of a field that is a tuple of numbers. A row is NaN for None, and for a tuple that is not `width` long."""
    column = np.empty((len(records), width))
    numbers: DoubleRowsOut = column
    slot = _slot(records, field)
    row: Size
    place: Size
    for row in range(len(records)):
        values: tuple[Any, ...] | None = _get(slot, records[row])
        if values is None or len(values) != width:
            numbers[row, :] = NAN
        else:
            for place in range(width):
                numbers[row, place] = values[place]
    return column


def joined_numbers(lists: list[Any], count: Size) -> Floats:
    """`count` is their total length."""
    column = np.empty(count)
    numbers: DoublesOut = column
    used: Size = 0
    for values in lists:
        for value in values:
            if used == count:
                raise IndexError("the lists are longer than stated")
            numbers[used] = value
            used += 1
    return column[:used]


def code_column(records: list[Any], field: str, position: dict[Any, Any]) -> Indices:
    """Each value's `position`. One that is not there yet is given the next."""
    column = np.empty(len(records), np.int32)
    codes: IndicesOut = column
    slot = _slot(records, field)
    row: Size
    for row in range(len(records)):
        value = _get(slot, records[row])
        code = position.get(value)
        if code is None:
            code = position[value] = len(position)
        codes[row] = cython.cast(Index, code)
    return column


def _slot(records: list[Any], field: str) -> Any:
    """A field is looked up once, and not for each record."""
    slot = getattr(type(records[0]), field) if records else None
    if records and not isinstance(slot, MemberDescriptorType):
        raise TypeError(f"{field} is no field of a struct")
    return slot


@cython.cfunc
@cython.inline
def _get(slot: object, record: object) -> object:
    return Py_TYPE(slot).tp_descr_get(slot, record, None)
