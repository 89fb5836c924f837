"""Loops that follow identities through time. Rows are true boxes and columns predicted ones, both frame by frame."""

import cython
import numpy as np
from cython.cimports.deteval.kernels.assignment import Assigner
from cython.cimports.deteval.kernels.views import (
    BytesOut,
    Double,
    DoublesIn,
    DoublesOut,
    Index,
    IndicesIn,
    IndicesOut,
    LongsIn,
    LongsOut,
    Size,
)

from deteval.data.arrays import Flags, Floats, Indices, Integers
from deteval.kernels.crowding import check_matrices
from deteval.kernels.pairs import Pairs


def link_tracks(
    pairs: Pairs, rows_by_track: IndicesIn, track_starts: LongsIn, column_track: IndicesIn, column_tracks: Size
) -> tuple[Indices, Integers, Indices]:
    """Numbers the links: the pairs of a true and a predicted track that ever overlap.

    Returns the link of each entry, where each true track's links start, and each link's predicted track. A track's
    links stand in the order in which they begin.
    """
    starts: LongsIn = pairs.starts
    column: IndicesIn = pairs.column
    links, partners = np.empty(len(pairs.column), np.int32), np.empty(len(pairs.column), np.int32)
    first_links = np.zeros(track_starts.shape[0], np.int64)
    link: IndicesOut = links
    partner: IndicesOut = partners
    first_link: LongsOut = first_links
    latest_link: IndicesOut = np.full(column_tracks, -1, np.int32)
    count: Index = 0
    other: Index
    track: Size
    place: Size
    entry: Size
    with cython.nogil:
        for track in range(track_starts.shape[0] - 1):
            for place in range(track_starts[track], track_starts[track + 1]):
                for entry in range(starts[rows_by_track[place]], starts[rows_by_track[place] + 1]):
                    other = column_track[column[entry]]
                    if latest_link[other] < first_link[track]:
                        latest_link[other], partner[count] = count, other
                        count += 1
                    link[entry] = latest_link[other]
            first_link[track + 1] = count
    return links, first_links, partners[:count].copy()


def frames_in_common(
    track: IndicesIn,
    frames: IndicesIn,
    starts: LongsIn,
    other: IndicesIn,
    other_frames: IndicesIn,
    other_starts: LongsIn,
) -> Integers:
    """How many frames track[i] shares with other[i]. Each side lists its tracks' frames in ascending order."""
    counts = np.zeros(track.shape[0], np.int64)
    count: LongsOut = counts
    link: Size
    here: Size
    there: Size
    frame: Index
    other_frame: Index
    with cython.nogil:
        for link in range(track.shape[0]):
            here, there = starts[track[link]], other_starts[other[link]]
            here = _first_from(frames, here, starts[track[link] + 1], other_frames[there])
            if here < starts[track[link] + 1]:
                there = _first_from(other_frames, there, other_starts[other[link] + 1], frames[here])
            while here < starts[track[link] + 1] and there < other_starts[other[link] + 1]:
                frame, other_frame = frames[here], other_frames[there]
                count[link] += frame == other_frame
                here += frame <= other_frame
                there += other_frame <= frame
    return counts


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _first_from(frames: IndicesIn, first: Size, stop: Size, frame: Index) -> Size:
    middle: Size
    while first < stop:
        middle = (first + stop) // 2
        if frames[middle] < frame:
            first = middle + 1
        else:
            stop = middle
    return first


def match_with_continuity(
    pairs: Pairs,
    lowest: Double,
    row_starts: Integers,
    column_starts: Integers,
    row_track: Indices,
    column_track: IndicesIn,
) -> tuple[Integers, Flags, Flags]:
    """CLEAR's matching, in which a pair of the previous frame goes before any other that overlaps by `lowest`.

    Returns for each row its entry of `pairs` or -1, whether it switches identity, and whether it starts a segment.
    """
    starts: LongsIn = pairs.starts
    column: IndicesIn = pairs.column
    overlap: DoublesIn = pairs.overlap
    first_row: LongsIn = row_starts
    first_column: LongsIn = column_starts
    track: IndicesIn = row_track
    weights, entries = np.empty(len(pairs.column)), np.full(len(row_track), -1, np.int64)
    switches, beginnings = np.zeros(len(row_track), np.uint8), np.zeros(len(row_track), np.uint8)
    weight: DoublesOut = weights
    chosen: LongsOut = entries
    switch: BytesOut = switches
    beginning: BytesOut = beginnings
    last_partner: IndicesOut = np.full(row_track.max(initial=0) + 1, -1, np.int32)
    last_matched: LongsOut = np.full(last_partner.shape[0], -2, np.int64)
    check_matrices(row_starts, column_starts)
    assigner: Assigner = Assigner(pairs, weights, row_starts, column_starts, entries, True)
    previous: Size = -1
    frame: Size
    row: Size
    entry: Size
    partner: Index
    with cython.nogil:
        for frame in range(first_row.shape[0] - 1):
            # TrackEval skips a frame with an empty side, so a track carries on across it unbroken.
            if first_row[frame] == first_row[frame + 1] or first_column[frame] == first_column[frame + 1]:
                continue
            for row in range(first_row[frame], first_row[frame + 1]):
                partner = last_partner[track[row]] if last_matched[track[row]] == previous else -1
                for entry in range(starts[row], starts[row + 1]):
                    weight[entry] = 1000.0 * (column_track[column[entry]] == partner) + overlap[entry]
                    weight[entry] *= overlap[entry] >= lowest
            assigner.assign(frame)
            for row in range(first_row[frame], first_row[frame + 1]):
                if chosen[row] >= 0:
                    partner = column_track[column[chosen[row]]]
                    switch[row] = last_partner[track[row]] >= 0 and last_partner[track[row]] != partner
                    beginning[row] = last_matched[track[row]] != previous
                    last_partner[track[row]], last_matched[track[row]] = partner, frame
            previous = frame
    return entries, switches.view(bool), beginnings.view(bool)


def row_totals(pairs: Pairs, row_starts: LongsIn, column_starts: LongsIn) -> Floats:
    """Each row's overlaps, added in the order in which NumPy adds a row of the frame's full matrix.

    HOTA divides by these totals, and their last bits decide between pairings that are equally good on paper.
    """
    starts: LongsIn = pairs.starts
    column: IndicesIn = pairs.column
    overlap: DoublesIn = pairs.overlap
    totals = np.zeros(len(pairs.starts) - 1)
    total: DoublesOut = totals
    frame: Size
    row: Size
    with cython.nogil:
        for frame in range(row_starts.shape[0] - 1):
            for row in range(row_starts[frame], row_starts[frame + 1]):
                if starts[row + 1] > starts[row]:
                    total[row] = _pairwise_sum(
                        cython.address(column[starts[row]]),
                        cython.address(overlap[starts[row]]),
                        starts[row + 1] - starts[row],
                        column_starts[frame],
                        column_starts[frame + 1] - column_starts[frame],
                    )
    return totals


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _pairwise_sum(
    column: cython.pointer[cython.const[Index]], value: cython.p_const_double, entries: Size, first: Size, width: Size
) -> Double:
    """NumPy halves a row until a piece has at most 128 cells, and adds those in eight interleaved parts."""
    part = cython.declare(Double[8])
    half: Size = width // 16 * 8
    entry: Size = 0
    place: Size
    total: Double
    if width > 128:
        while entry < entries and column[entry] < first + half:
            entry += 1
        total = _pairwise_sum(column, value, entry, first, half)
        return total + _pairwise_sum(column + entry, value + entry, entries - entry, first + half, width - half)
    for place in range(8):
        part[place] = 0
    while entry < entries and column[entry] < first + width // 8 * 8:
        part[(column[entry] - first) % 8] += value[entry]
        entry += 1
    total = ((part[0] + part[1]) + (part[2] + part[3])) + ((part[4] + part[5]) + (part[6] + part[7]))
    while entry < entries:
        total += value[entry]
        entry += 1
    return total
