"""Counts the pixels of a mask inside boxes, without ever drawing the whole mask.

A box is looked at in strips of 64 columns, so that each row of a strip is one word.
"""

from dataclasses import dataclass

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    IndexRowsIn,
    IndicesIn,
    Long,
    LongsIn,
    LongsOut,
    Size,
    Word,
    WordsIn,
    WordsOut,
)

from deteval.data.arrays import Bytes, Indices, Integers

ALL_BITS = cython.declare(Word, 0xFFFFFFFFFFFFFFFF)
EVERY_OTHER_BIT = cython.declare(Word, 0x5555555555555555)
EVERY_OTHER_PAIR = cython.declare(Word, 0x3333333333333333)
EVERY_OTHER_NIBBLE = cython.declare(Word, 0x0F0F0F0F0F0F0F0F)
EVERY_BYTE = cython.declare(Word, 0x0101010101010101)


@dataclass(frozen=True, eq=False)
class Polygons:
    """Frame f has the polygons of_frame[f] to of_frame[f + 1], and polygon p the vertices starts[p] to starts[p + 1].

    A polygon's pixels are its interior by the even-odd rule and its outline, as OpenCV's `fillPoly` draws them.
    """

    of_frame: Integers
    starts: Integers
    vertices: Indices  # rows of x and y


def covered_pixels(
    windows: Indices,
    frame: Indices,
    polygons: Polygons,
    *,
    outside: bool,
    bitmap: Bytes | None,
    patches: Indices,
    first_patch: Integers,
    stop_patch: Integers,
) -> Integers:
    """How many pixels of each window are masked. Windows and patches are rows of left, top, right and bottom.

    For window i the mask is the union of its frame's polygons (or all that is `outside` them), the `bitmap`, and
    the patches first_patch[i] to stop_patch[i]. The bitmap's rows are packed with the first column in the lowest
    bit. Windows lie within it, and at no negative coordinate.
    """
    counts = np.zeros(len(windows), np.int64)
    strip = _Strip(polygons, outside, bitmap, patches, int(windows[:, 3].max(initial=0)))
    strip.count(windows, frame, first_patch, stop_patch, counts)
    return counts


@cython.final
@cython.cclass
class _Strip:
    of_frame: LongsIn
    starts: LongsIn
    vertices: IndexRowsIn
    patches: IndexRowsIn
    bitmap: WordsIn
    words_per_row: Size
    inversion: Word
    pixels: WordsOut  # by row of the image
    crossings: WordsOut  # the pixels at which a column, followed downwards, enters or leaves a polygon
    left: Long
    top: Long
    right: Long
    bottom: Long

    def __init__(self, polygons: Polygons, outside: bool, bitmap: Bytes | None, patches: Indices, rows: int) -> None:
        self.of_frame, self.starts, self.vertices = polygons.of_frame, polygons.starts, polygons.vertices
        self.patches, self.inversion = patches, ALL_BITS if outside else 0
        self.pixels, self.crossings = np.zeros(rows, np.uint64), np.zeros(rows, np.uint64)
        if bitmap is not None:
            words = np.pad(bitmap, [(0, 0), (0, -bitmap.shape[1] % 8)]).view("<u8")
            self.bitmap, self.words_per_row = words.astype(np.uint64).reshape(-1), words.shape[1]

    def count(
        self, windows: IndexRowsIn, frame: IndicesIn, first_patch: LongsIn, stop_patch: LongsIn, counts: LongsOut
    ) -> None:
        window: Size
        polygon: Size
        with cython.nogil:
            for window in range(windows.shape[0]):
                self.left, self.top, self.bottom = windows[window, 0], windows[window, 1], windows[window, 3]
                while self.left < windows[window, 2] and self.top < self.bottom:
                    self.right = min((self.left | 63) + 1, windows[window, 2])
                    for polygon in range(self.of_frame[frame[window]], self.of_frame[frame[window] + 1]):
                        self._draw(self.starts[polygon], self.starts[polygon + 1])
                    counts[window] += self._count_and_clear(first_patch[window], stop_patch[window])
                    self.left = self.right

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _draw(self, first: Size, stop: Size) -> cython.void:
        previous: Size = stop - 1
        vertex: Size
        row: Size
        x: Long
        last_x: Long
        inside: Word = 0
        for vertex in range(first, stop):
            x, last_x = self.vertices[vertex, 0], self.vertices[previous, 0]
            if max(x, last_x) >= self.left and min(x, last_x) < self.right:
                if last_x <= x:
                    self._side(last_x, self.vertices[previous, 1], x, self.vertices[vertex, 1])
                else:
                    self._side(x, self.vertices[vertex, 1], last_x, self.vertices[previous, 1])
            previous = vertex
        for row in range(self.top, self.bottom):
            inside ^= self.crossings[row]
            self.crossings[row] = 0
            self.pixels[row] |= inside

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _side(self, x0: Long, y0: Long, x1: Long, y1: Long) -> cython.void:
        """From its left end to its right one."""
        run: Long = x1 - x0
        rise: Long = max(y1 - y0, y0 - y1)
        sign: Long = 1 if y1 > y0 else -1
        x: Long
        y: Long
        if min(y0, y1) >= self.bottom:
            return
        if max(y0, y1) < self.top:
            self.crossings[self.top] ^= self._columns(x0, x1)
            return
        for x in range(max(x0, self.left), min(x1, self.right)):
            # The first row at or below the side. C's division rounds towards zero, so count from the lower end.
            y = max(y0, y1) - rise * (x1 - x if sign > 0 else x - x0) // run
            if y < self.bottom:
                self.crossings[max(y, self.top)] ^= _bit(x)
        if run >= rise:
            for x in range(max(x0, self.left), min(x1 + 1, self.right)):
                y = y0 + sign * _nearest_step(x - x0, rise, run)
                if self.top <= y < self.bottom:
                    self.pixels[y] |= _bit(x)
        else:
            for y in range(max(min(y0, y1), self.top), min(max(y0, y1) + 1, self.bottom)):
                x = x0 + _nearest_step(sign * (y - y0), run, rise)
                self.pixels[y] |= self._columns(x, x + 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _count_and_clear(self, first_patch: Size, stop_patch: Size) -> Long:
        patch: Size
        row: Size
        columns: Word
        total: Long = 0
        for row in range(self.top, self.bottom):
            self.pixels[row] ^= self.inversion
        for patch in range(first_patch, stop_patch):
            columns = self._columns(self.patches[patch, 0], self.patches[patch, 2])
            for row in range(max(self.patches[patch, 1], self.top), min(self.patches[patch, 3], self.bottom)):
                self.pixels[row] |= columns
        if self.words_per_row:
            for row in range(self.top, self.bottom):
                self.pixels[row] |= self.bitmap[row * self.words_per_row + (self.left >> 6)]
        columns = self._columns(self.left, self.right)
        for row in range(self.top, self.bottom):
            total += _bits_set(self.pixels[row] & columns)
            self.pixels[row] = 0
        return total

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _columns(self, first: Long, stop: Long) -> Word:
        """The bits of those columns from `first` to `stop` that are in the strip."""
        first, stop = max(first, self.left), min(stop, self.right)
        return ALL_BITS >> (64 - (stop - first)) << (first & 63) if first < stop else 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _nearest_step(step: Long, minor: Long, major: Long) -> Long:
    """How far a line has come along its short axis after so many steps along its long one. Halves round down."""
    return (2 * minor * step + major - 1) // (2 * major) if minor else 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _bit(column: Long) -> Word:
    return cython.cast(Word, 1) << (column & 63)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _bits_set(word: Word) -> Long:
    word -= word >> 1 & EVERY_OTHER_BIT
    word = (word & EVERY_OTHER_PAIR) + (word >> 2 & EVERY_OTHER_PAIR)
    return ((word + (word >> 4)) & EVERY_OTHER_NIBBLE) * EVERY_BYTE >> 56
