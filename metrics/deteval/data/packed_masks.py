"""Masks that stay compressed, at a quarter of the memory. Most of a detector's meet no object, and need only a box."""

from functools import cached_property

import numpy as np

from deteval.data.arrays import Array, Bytes, Floats, Indices, Integers
from deteval.data.masks import Masks, pixel_counts, size_column
from deteval.data.source import Source
from deteval.kernels import run_lengths
from deteval.kernels.threads import run_each, spans

# Few enough that the runs stay in the processor's cache.
CHARACTERS_PER_TASK = 2**20


class PackedMasks(Masks):
    """Mask m is the RLE string from bounds[m] to bounds[m + 1] of `text`. Each is checked and measured at the start."""

    _text: Bytes
    _bounds: Integers

    def __init__(self, text: Bytes, bounds: Integers, sizes: Floats, source: Source) -> None:
        size = size_column(sizes, len(bounds) - 1, source)
        areas, boxes = np.empty(len(size)), np.empty((len(size), 4))

        def measure(span: tuple[int, int]) -> None:
            rows, where = slice(*span), source.subset(range(*span))
            part = Masks.from_text(text.data, bounds[:-1][rows], bounds[1:][rows], size[rows], where)
            areas[rows], boxes[rows] = part.areas, part.boxes

        run_each(measure, spans(bounds, CHARACTERS_PER_TASK), len(size))
        vars(self).update(_text=text, _bounds=bounds, sizes=size, areas=areas, boxes=boxes)

    def take(self, rows: Array) -> Masks:
        sizes = self.sizes[rows]
        first, stop = self._bounds[:-1][rows], self._bounds[1:][rows]
        starts, edges, _ = run_lengths.decode(self._text, first, stop, pixel_counts(sizes))
        return Masks(starts, edges, sizes, self.areas[rows], self.boxes[rows])

    def at_hand(self, rows: Indices) -> tuple[Masks, Indices]:
        is_new = np.diff(rows, prepend=-1) != 0
        return self.take(rows[is_new]), np.cumsum(is_new, dtype=np.int32) - 1

    @property
    def starts(self) -> Integers:
        return self._unpacked.starts

    @property
    def edges(self) -> Indices:
        return self._unpacked.edges

    @cached_property
    def _unpacked(self) -> Masks:
        return self.take(np.arange(len(self))).sealed()
