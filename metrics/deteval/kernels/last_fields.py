"""Sets the last field of each line apart, so that a mask's long RLE string is neither copied nor read as a number."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import BytesOut, LongsOut, Size
from cython.cimports.libc.string import memchr, memcpy

from deteval.data.arrays import Integers


def split_off_last_fields(content: bytes) -> tuple[bytes, Integers, Integers]:
    """The text without them, and the offsets at which each begins and ends. Blank lines have none.

    Fields are separated by spaces, and lines by line feeds.
    """
    text: cython.p_const_char = content
    size: Size = len(content)
    # Room for the worst case. Pages that are never written take no memory.
    all_kept = np.empty(size + 1, np.uint8)
    all_begins, all_ends = np.empty((2, size // 2 + 1), np.int64)
    kept: BytesOut = all_kept
    begins: LongsOut = all_begins
    ends: LongsOut = all_ends
    line: Size = 0
    used: Size = 0
    fields: Size = 0
    line_end: Size
    begin: Size
    end: Size
    found: cython.p_const_char
    with cython.nogil:
        while line < size:
            found = cython.cast(cython.p_const_char, memchr(text + line, ord("\n"), size - line))
            end = line_end = found - text if found else size
            while end > line and text[end - 1] == ord(" "):
                end -= 1
            begin = line
            while found := cython.cast(cython.p_const_char, memchr(text + begin, ord(" "), end - begin)):
                begin = found - text + 1
            if end > line:
                begins[fields], ends[fields] = begin, end
                memcpy(cython.address(kept[used]), text + line, begin - line)
                kept[used + begin - line] = ord("\n")
                fields, used = fields + 1, used + begin - line + 1
            line = line_end + 1
    return all_kept[:used].tobytes(), all_begins[:fields].copy(), all_ends[:fields].copy()
