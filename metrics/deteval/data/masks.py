"""Binary masks, held as runs of pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from deteval.data.arrays import Array, Flags, Floats, Indices, Integers, Words
from deteval.data.source import Source
from deteval.kernels import run_lengths
from deteval.kernels.pairs import starts_of

MOST_PIXELS = 2**31 - 1
LONGEST_SIDE = 2**20
_RLE_MEND = "Check the size, which is height and then width, and write the mask with pycocotools' `mask.encode`."


@dataclass(frozen=True, eq=False, repr=False)
class Masks:
    """A column of masks. Pixels are numbered down each column of the image in turn, as in COCO's RLE.

    Mask m has the `edges` from starts[m] to starts[m + 1]: for each of its runs the first pixel, and the one after
    the last. They rise strictly, so equal masks have equal edges.
    """

    starts: Integers
    edges: Indices
    sizes: Indices  # height, width
    areas: Floats
    boxes: Floats  # tight, as `xywh`; all 0 for an empty mask

    def __len__(self) -> int:
        return len(self.sizes)

    @classmethod
    def from_edges(cls, starts: Integers, edges: Indices, sizes: Indices) -> "Masks":
        """For edges that are known to be sound."""
        return cls(starts, edges, sizes, *run_lengths.measure(starts, edges, sizes))

    @classmethod
    def from_strings(cls, strings: Sequence[str], sizes: ArrayLike, source: Source) -> "Masks":
        """From compressed RLE. `sizes` is a height and width for each mask, or one for all."""
        bounds = starts_of(np.fromiter(map(len, strings), np.int64, len(strings)))
        # What is not ASCII becomes one byte that no RLE has: a space.
        text = "".join(strings)
        plain = text if text.isascii() else "".join(each if each.isascii() else " " for each in text)
        return cls.from_text(plain.encode(), bounds[:-1], bounds[1:], sizes, source)

    @classmethod
    def from_text(
        cls, text: bytes | memoryview, first: Integers, stop: Integers, sizes: ArrayLike, source: Source
    ) -> "Masks":
        """From the compressed RLE strings text[first[m]:stop[m]], which spares a reader making an object of each."""
        if not ((first >= 0) & (first <= stop) & (stop <= len(text))).all():
            raise IndexError("a string lies outside the text")
        size = size_column(sizes, len(first), source)
        starts, edges, faults = run_lengths.decode(
            text, np.ascontiguousarray(first), np.ascontiguousarray(stop), pixel_counts(size)
        )
        source.refuse(
            faults,
            lambda row: f"the RLE string of the {describe_size(size[row])} mask {run_lengths.FAULTS[faults[row]]}",
            _RLE_MEND,
        )
        return cls.from_edges(starts, edges, size)

    @classmethod
    def from_counts(cls, counts: Sequence[ArrayLike], sizes: ArrayLike, source: Source) -> "Masks":
        """From plain RLE: the lengths of the runs, of background and mask in turn."""
        size = size_column(sizes, len(counts), source)
        lengths = [np.asarray(each, float).ravel() for each in counts]
        sound = [
            ((runs >= 0) & (runs <= pixels) & (runs == np.trunc(runs))).all() and runs.sum() == pixels
            for runs, pixels in zip(lengths, pixel_counts(size), strict=True)
        ]
        source.refuse(
            ~np.array(sound, bool),
            lambda row: (
                f"the run lengths are damaged, or do not add up to the mask's {describe_size(size[row])} pixels"
            ),
            _RLE_MEND,
        )
        starts, edges = _flattened([runs.cumsum()[: len(runs) // 2 * 2] for runs in lengths])
        return _united(starts, edges, np.arange(len(size)), size)

    @classmethod
    def from_bitmaps(cls, bitmaps: Sequence[Flags] | Flags, source: Source) -> "Masks":
        """From boolean arrays of the shape (height, width)."""
        sizes = size_column([bitmap.shape for bitmap in bitmaps], len(bitmaps), source)
        edges = [np.flatnonzero(np.diff(bitmap.ravel("F"), prepend=False, append=False)) for bitmap in bitmaps]
        return cls.from_edges(*_flattened(edges), sizes)

    @classmethod
    def concatenate(cls, parts: Sequence["Masks"]) -> "Masks":
        if len(parts) < 2:
            return parts[0] if parts else cls.from_edges(*_flattened([]), np.zeros((0, 2), np.int32))
        return cls(
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            *(np.concatenate([getattr(part, name) for part in parts]) for name in ("edges", "sizes", "areas", "boxes")),
        )

    def take(self, rows: Array) -> "Masks":
        """The masks at these positions, or those that are marked."""
        if rows.dtype != bool and np.array_equal(rows, np.arange(len(self))):
            return self
        first, stop = self.starts[:-1][rows], self.starts[1:][rows]
        starts = starts_of(stop - first)
        edges = run_lengths.gather(self.edges, first, starts)
        return Masks(starts, edges, self.sizes[rows], self.areas[rows], self.boxes[rows])

    def at_hand(self, rows: Indices) -> tuple["Masks", Indices]:
        """Masks whose edges cost nothing to get, among them these, and where these stand there."""
        return self, rows

    def sealed(self) -> "Masks":
        """Makes the arrays read-only, for masks that are shared."""
        for column in vars(self).values():
            if isinstance(column, np.ndarray):
                column.flags.writeable = False
        return self

    def unions(self, group: Array, groups: int) -> "Masks":
        """For each group the pixels that any of its masks has. They must be of one size; without any it is 1 x 1."""
        sizes = np.ones((groups, 2), np.int32)
        sizes[group] = self.sizes
        return _united(self.starts, self.edges, group, sizes)

    @cached_property
    def hashes(self) -> Words:
        """Of each mask's runs, for digests."""
        return run_lengths.fingerprints(self.starts, self.edges)

    def to_strings(self) -> list[str]:
        """As compressed RLE."""
        return run_lengths.encode(self.starts, self.edges, pixel_counts(self.sizes))

    def bitmap(self, row: int) -> Flags:
        height, width = self.sizes[row].tolist()
        runs = np.diff(self.edges[self.starts[row] : self.starts[row + 1]], prepend=0, append=height * width)
        return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(width, height).T

    def require_sizes(self, expected: Array, whose: str, source: Source) -> None:
        """`expected` is a height and width for each mask, NaN if unknown. `whose` might be "its image"."""
        differs = np.abs(self.sizes - expected) > 0
        source.refuse(
            differs[:, 0] | differs[:, 1],
            lambda row: (
                f"the mask is {describe_size(self.sizes[row])} (height x width), but {whose} is "
                f"{describe_size(np.broadcast_to(expected, self.sizes.shape)[row])}"
            ),
            "Scale masks to the full size of the image, and give the height first.",
        )


def size_column(sizes: ArrayLike, masks: int, source: Source) -> Indices:
    given = np.broadcast_to(np.asarray(sizes, float).reshape(-1, 2), (masks, 2))
    height, width = given.clip(0, LONGEST_SIDE + 1).T
    pixels, side, whole = height * width, np.maximum(height, width), given == np.trunc(given)
    source.refuse(
        ~(whole[:, 0] & whole[:, 1] & (pixels >= 1) & (pixels <= MOST_PIXELS) & (side <= LONGEST_SIDE)),
        lambda row: f"the mask's size is {describe_size(given[row])}",
        f"Height and width are positive whole numbers up to {LONGEST_SIDE:,}, and make at most {MOST_PIXELS:,} pixels.",
    )
    return np.ascontiguousarray(given, np.int32)


def describe_size(size: Array) -> str:
    return f"{size[0]:.10g} x {size[1]:.10g}"


def pixel_counts(sizes: Indices) -> Integers:
    return sizes[:, 0].astype(np.int64) * sizes[:, 1]


def _flattened(edges: Sequence[Array]) -> tuple[Integers, Indices]:
    return starts_of(np.array(list(map(len, edges)), np.int64)), np.concatenate([[], *edges]).astype(np.int32)


def _united(starts: Integers, edges: Indices, group: Array, sizes: Indices) -> Masks:
    """Joins the runs of each group, which may be empty, touch or overlap."""
    # With its group in the high bits, each run has a place of its own on one line.
    placed = edges + np.repeat(group.astype(np.int64) << 32, np.diff(starts))
    filled = placed[0::2] < placed[1::2]
    first, stop = np.sort(placed[0::2][filled], kind="stable"), np.sort(placed[1::2][filled], kind="stable")
    gap = np.ones(len(first) + 1, bool)
    gap[1:-1] = first[1:] > stop[:-1]
    joined = np.column_stack([first[gap[:-1]], stop[gap[1:]]]).ravel()
    bounds = np.searchsorted(joined, np.arange(len(sizes) + 1, dtype=np.int64) << 32).astype(np.int64)
    return Masks.from_edges(bounds, (joined & 0xFFFFFFFF).astype(np.int32), sizes)
