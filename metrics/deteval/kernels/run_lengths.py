"""Reads, measures and writes masks. Mask m has the `edges` from starts[m] to starts[m + 1], as `Masks` describes."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import (
    Byte,
    BytesIn,
    BytesOut,
    DoubleRowsOut,
    DoublesOut,
    Index,
    IndexRowsIn,
    IndicesIn,
    IndicesOut,
    Long,
    LongsIn,
    LongsOut,
    Size,
    Word,
    WordsOut,
)

from deteval.data.arrays import Bytes, Floats, Indices, Integers, Words

# What `decode` can find wrong with a string, by the number that it gives the fault.
FAULTS = (
    "",
    "holds a character that no RLE has",
    "holds a run of impossible length",
    "is cut short",
    "describes more pixels than the mask has",
)
BAD_CHARACTER = cython.declare(Byte, 1)
BAD_RUN = cython.declare(Byte, 2)
CUT_SHORT = cython.declare(Byte, 3)
TOO_LONG = cython.declare(Byte, 4)

# A character, less "0", holds five bits of a number and says whether more follow. Seven hold any run's length.
ZERO = cython.declare(Long, 48)
MORE = cython.declare(Long, 32)
NEGATIVE = cython.declare(Long, 16)
MOST_CHARACTERS = cython.declare(Long, 7)


def decode(text: BytesIn, first: LongsIn, stop: LongsIn, pixels: LongsIn) -> tuple[Integers, Indices, Bytes]:
    """The starts, edges and faults of the compressed RLE strings text[first[m]:stop[m]], whatever they hold."""
    all_starts, all_faults = np.zeros(first.shape[0] + 1, np.int64), np.zeros(first.shape[0], np.uint8)
    # There is at most one edge for each character, and pages that are never written to take no memory.
    all_edges = np.empty(np.subtract(stop, first).sum(), np.int32)
    starts: LongsOut = all_starts
    faults: BytesOut = all_faults
    edges: IndicesOut = all_edges
    mask: Size
    with cython.nogil:
        for mask in range(first.shape[0]):
            starts[mask + 1] = starts[mask]
            faults[mask] = _decode_one(text, first[mask], stop[mask], pixels[mask], edges, starts, mask + 1)
    return all_starts, all_edges[: all_starts[first.shape[0]]], all_faults


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _decode_one(
    text: BytesIn, at: Size, stop: Size, pixels: Long, edges: IndicesOut, ends: LongsOut, slot: Size
) -> Byte:
    """Writes edges from ends[slot] on and, if the string is sound, moves that past them."""
    first: Size = ends[slot]
    used: Size = first
    count: Size = 0
    position: Long = 0
    last_edge: Long = -1
    previous: Long = 0
    before_previous: Long = 0
    run: Long
    group: Long
    shift: Long
    while at < stop:
        run, shift, group = 0, 0, MORE
        while group & MORE:
            if at == stop:
                return CUT_SHORT
            group = text[at] - ZERO
            if group & ~63:
                return BAD_CHARACTER
            if shift == 5 * MOST_CHARACTERS:
                return BAD_RUN
            run |= (group & 31) << shift
            at, shift = at + 1, shift + 5
        run -= (group & NEGATIVE) << (shift - 4)
        if count > 2:
            run += before_previous
        before_previous, previous, position, count = previous, run, position + run, count + 1
        if run < 0:
            return BAD_RUN
        if position > pixels:
            return TOO_LONG
        if position == last_edge:
            # An empty run joins its two neighbours.
            used -= 1
            last_edge = edges[used - 1] if used > first else -1
        else:
            edges[used], last_edge = cython.cast(Index, position), position
            used += 1
    if position < pixels:
        return CUT_SHORT
    if last_edge != pixels:
        edges[used] = cython.cast(Index, pixels)
        used += 1
    # The end of the image is an edge only if it closes a run of the mask.
    ends[slot] = used - (used - first) % 2
    return 0


def measure(starts: LongsIn, edges: IndicesIn, sizes: IndexRowsIn) -> tuple[Floats, Floats]:
    """Each mask's number of pixels and tight `xywh` box, which is all 0 for an empty mask."""
    all_areas, all_boxes = np.zeros(sizes.shape[0]), np.zeros((sizes.shape[0], 4))
    areas: DoublesOut = all_areas
    boxes: DoubleRowsOut = all_boxes
    mask: Size
    run: Size
    height: Long
    column_start: Long
    area: Long
    top: Long
    bottom: Long
    with cython.nogil:
        for mask in range(sizes.shape[0]):
            if starts[mask] == starts[mask + 1]:
                continue
            height = sizes[mask, 0]
            area, column_start, top, bottom = 0, 0, height, 0
            for run in range(starts[mask], starts[mask + 1], 2):
                # Nearly every run is in the same column as the last or in the next, which saves a division.
                column_start += height * (edges[run] - column_start >= height)
                if edges[run] - column_start >= height:
                    column_start = edges[run] // height * height
                area += edges[run + 1] - edges[run]
                top, bottom = min(top, edges[run] - column_start), max(bottom, edges[run + 1] - column_start)
            if bottom > height:
                top, bottom = 0, height
            areas[mask], boxes[mask, 1], boxes[mask, 3] = area, top, bottom - top
            boxes[mask, 0] = edges[starts[mask]] // height
            boxes[mask, 2] = (edges[starts[mask + 1] - 1] - 1) // height + 1 - boxes[mask, 0]
    return all_areas, all_boxes


def encode(starts: LongsIn, edges: IndicesIn, pixels: LongsIn) -> list[str]:
    """Compressed RLE strings, the same as pycocotools writes."""
    buffer = np.empty(MOST_CHARACTERS * (np.diff(starts).max(initial=0) + 1), np.uint8)
    text: BytesOut = buffer
    strings = []
    mask: Size
    count: Size
    used: Size
    position: Long
    previous: Long
    before_previous: Long
    run: Long
    number: Long
    group: Long
    for mask in range(pixels.shape[0]):
        count, used, position, previous, before_previous = 0, 0, 0, 0, 0
        while position < pixels[mask]:
            run = (edges[starts[mask] + count] if starts[mask] + count < starts[mask + 1] else pixels[mask]) - position
            number, group = run - before_previous * (count > 2), MORE
            before_previous, previous, position, count = previous, run, position + run, count + 1
            while group & MORE:
                group, number = number & 31, number >> 5
                group |= MORE * (number != (-1 if group & NEGATIVE else 0))
                text[used] = cython.cast(Byte, group + ZERO)
                used += 1
        strings.append(buffer[:used].tobytes().decode())
    return strings


def gather(edges: IndicesIn, first: LongsIn, starts: LongsIn) -> Indices:
    """New edges in which those of mask m, at starts[m], are the ones that stood at first[m]."""
    all_gathered = np.empty(starts[first.shape[0]], np.int32)
    gathered: IndicesOut = all_gathered
    mask: Size
    edge: Size
    with cython.nogil:
        for mask in range(first.shape[0]):
            for edge in range(starts[mask + 1] - starts[mask]):
                gathered[starts[mask] + edge] = edges[first[mask] + edge]
    return all_gathered


def fingerprints(starts: LongsIn, edges: IndicesIn) -> Words:
    """A hash of each mask's edges. Stored digests depend on it, so the arithmetic can never change."""
    all_hashes = np.empty(starts.shape[0] - 1, np.uint64)
    hashes: WordsOut = all_hashes
    multiplier: Word = 0x9E3779B97F4A7C15
    mask: Size
    run: Size
    state: Word
    with cython.nogil:
        for mask in range(hashes.shape[0]):
            state = 1
            for run in range(starts[mask], starts[mask + 1], 2):
                state = (state ^ (cython.cast(Word, edges[run]) << 32 | edges[run + 1])) * multiplier
                state ^= state >> 32
            hashes[mask] = state
    return all_hashes
