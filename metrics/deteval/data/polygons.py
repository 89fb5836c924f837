"""Polygons to masks. pycocotools draws them, since no other library gives COCO's pixels."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import ArrayLike

from deteval.data.arrays import Floats, Integers
from deteval.data.masks import Masks, size_column
from deteval.data.source import Source
from deteval.kernels.pairs import starts_of
from deteval.kernels.records import joined_numbers

Polygon = Sequence[Sequence[float]]  # rings of x1, y1, x2, y2, ...

# pycocotools checks nothing, and lists every fifth of a pixel along a ring in 32-bit numbers.
FARTHEST_POINT = 2**20
LONGEST_RING = 2**22
LONGEST_MEAN_STEP = 10_000
FEWEST_NUMBERS = 6


def draw_polygons(polygons: Sequence[Polygon], sizes: ArrayLike, source: Source) -> Masks:
    """Each mask is the union of its rings. A ring of fewer than three points covers nothing."""
    from pycocotools.mask import frPyObjects

    size = size_column(sizes, len(polygons), source)
    rings = [ring for polygon in polygons for ring in polygon if len(ring) >= FEWEST_NUMBERS]
    owner = np.array(
        [row for row, polygon in enumerate(polygons) for ring in polygon if len(ring) >= FEWEST_NUMBERS], np.int64
    )
    starts = starts_of(np.fromiter(map(len, rings), np.int64, len(rings)))
    numbers = joined_numbers(rings, starts[-1])
    _check_rings(numbers, starts, owner, len(polygons), source)
    # pycocotools takes a slice of an array far more quickly than a list.
    slices = [numbers[first:stop] for first, stop in pairwise(starts.tolist())]
    by_size = defaultdict(list)
    for ring, (height, width) in enumerate(size[owner].tolist()):
        by_size[height, width].append(ring)
    strings = [
        drawn["counts"].decode()
        for (height, width), members in by_size.items()
        for drawn in frPyObjects([slices[ring] for ring in members], height, width)
    ]
    owner = owner[list(chain.from_iterable(by_size.values()))]
    united = Masks.from_strings(strings, size[owner], source).unions(owner, len(polygons))
    return Masks(united.starts, united.edges, size, united.areas, united.boxes)


def _check_rings(numbers: Floats, starts: Integers, owner: Integers, masks: int, source: Source) -> None:
    def refuse(bad: ArrayLike, fault: str) -> None:
        rows = np.bincount(owner, bad, masks)
        source.refuse(rows, lambda row: f"a ring of the polygon {fault}", "A ring is x1, y1, x2, y2, ... in pixels.")

    if not len(owner):
        return
    refuse(np.diff(starts) % 2, "has an odd number of coordinates")
    too_far = ~(np.abs(numbers) <= FARTHEST_POINT)
    refuse(np.logical_or.reduceat(too_far, starts[:-1]), f"has a coordinate that is not within ±{FARTHEST_POINT:,}")
    steps = np.abs(numbers - np.roll(numbers, 2))
    steps[starts[:-1]] = steps[starts[:-1] + 1] = 0
    lengths = np.add.reduceat(steps, starts[:-1])
    refuse(lengths > LONGEST_RING, f"is more than {LONGEST_RING:,} pixels long")
    if lengths.sum() > 10 * LONGEST_RING + LONGEST_MEAN_STEP * len(steps):
        too_long = lengths > LONGEST_MEAN_STEP * np.diff(starts)
        refuse(too_long, f"is one of too many whose coordinates lie more than {LONGEST_MEAN_STEP:,} pixels apart")
