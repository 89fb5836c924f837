"""Splits text into lines and fields, and reads the fields that are numbers.

Table readers need rows of equal length, and making an object of each field costs more than a whole evaluation.
"""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import Byte, Double, DoublesOut, Long, LongsOut, Size
from cython.cimports.libc.math import NAN
from cython.cimports.libc.stdlib import strtod

from deteval.data.arrays import Floats, Integers

# A double holds these powers of ten, and whole numbers of 15 digits, exactly. So their quotient is rounded rightly.
EXACT_DIGITS = cython.declare(Size, 15)
POWERS_OF_TEN = cython.declare(Double[16], [float(10**power) for power in range(16)])


def split_fields(content: bytes) -> tuple[Floats, Integers, Integers, Integers]:
    """Lines and fields are those of `bytes.splitlines` and `bytes.split`, less blank lines and `#` comments.

    Returns the value of every field, NaN if it is no number; where each line's values start, and where the last
    one's end; and the offsets in `content` at which each line's first field begins and ends.
    """
    text: cython.p_const_char = content
    size: Size = len(content)
    # Room for the worst case. Pages that are never written take no memory.
    all_values = np.empty(size // 2 + 1)
    most_lines = 1 + np.count_nonzero(np.frombuffer(content, np.uint8) <= ord("\r"))
    all_starts, all_begins, all_ends = np.empty((3, most_lines + 1), np.int64)
    values: DoublesOut = all_values
    starts: LongsOut = all_starts
    begins: LongsOut = all_begins
    ends: LongsOut = all_ends
    at: Size = 0
    fields: Size = 0
    lines: Size = 0
    begin: Size
    new_line: cython.bint = True
    with cython.nogil:
        while at < size:
            if _is_space(text[at]):
                new_line |= _ends_line(text[at])
                at += 1
            elif new_line and text[at] == ord("#"):
                while at < size and not _ends_line(text[at]):
                    at += 1
            else:
                begin = at
                at = _read_field(text, at, size, cython.address(values[fields]))
                if new_line:
                    starts[lines], begins[lines], ends[lines] = fields, begin, at
                    lines += 1
                    new_line = False
                fields += 1
    starts[lines] = fields
    return all_values[:fields], all_starts[: lines + 1], all_begins[:lines], all_ends[:lines]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _read_field(text: cython.p_const_char, begin: Size, size: Size, value: cython.p_double) -> Size:
    """Returns where the field ends. Python ends bytes with a zero, which stops every scan of digits."""
    first: Size = begin + (text[begin] == ord("-") or text[begin] == ord("+"))
    at: Size = first
    point: Size = -1
    digits: Size = 0
    whole: Long = 0
    while True:
        if _is_digit(text[at]):
            if digits < EXACT_DIGITS:
                whole = 10 * whole + text[at] - ord("0")
            digits += 1
        elif text[at] == ord(".") and point < 0:
            point = at
        else:
            break
        at += 1
    if 0 < digits <= EXACT_DIGITS and (at == size or _is_space(text[at])):
        value[0] = whole if point < 0 else whole / POWERS_OF_TEN[at - point - 1]
        if text[begin] == ord("-"):
            value[0] = -value[0]
        return at

    is_decimal: cython.bint = digits > 0 and (at == size or _is_space(text[at]) or text[at] | 32 == ord("e"))
    while at < size and not _is_space(text[at]):
        at += 1
    value[0] = NAN
    end: cython.p_char = cython.NULL
    if is_decimal:
        value[0] = strtod(text + begin, cython.address(end))
        if end - text != at:
            # No number after all, or the program has set a locale with a decimal comma, which strtod obeys.
            with cython.gil:
                value[0] = _as_number(text[begin:at])
    return at


def _as_number(field: bytes) -> float:
    try:
        return float(field)
    except ValueError:
        return NAN


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_digit(character: Byte) -> cython.bint:
    return ord("0") <= character <= ord("9")


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_space(character: Byte) -> cython.bint:
    return character == ord(" ") or ord("\t") <= character <= ord("\r")


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ends_line(character: Byte) -> cython.bint:
    return character == ord("\n") or character == ord("\r")
