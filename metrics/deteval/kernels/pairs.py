"""Sparse overlaps: what the overlap kernels give and the matchers take."""

from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Indices, Integers


@dataclass(frozen=True, eq=False)
class Pairs:
    """Row r has the entries starts[r] to starts[r + 1], by ascending column."""

    starts: Integers
    column: Indices
    overlap: Floats

    def rows(self) -> Indices:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def where(self, keep: Flags) -> "Pairs":
        """Only some of the entries."""
        return Pairs(starts_of(keep)[self.starts], self.column[keep], self.overlap[keep])

    def best_of_each_row(self) -> "Pairs":
        """The entry with the greatest overlap, the first on a tie: for benchmarks that allow no second choice."""
        rows, best = self.rows(), np.zeros(len(self.starts) - 1)
        np.maximum.at(best, rows, self.overlap)
        tied = np.flatnonzero(self.overlap == best[rows])
        keep = np.zeros(len(rows), bool)
        keep[tied[np.diff(rows[tied], prepend=-1) > 0]] = True
        return self.where(keep)

    def restricted(self, keep_rows: Flags, keep_columns: Flags) -> "Pairs":
        """The pairs between the kept rows and columns, which are numbered anew."""
        kept = np.repeat(keep_rows, np.diff(self.starts)) & keep_columns[self.column]
        starts = starts_of(kept)[self.starts[np.r_[keep_rows, True]]]
        return Pairs(starts, (np.cumsum(keep_columns, dtype=np.int32) - 1)[self.column[kept]], self.overlap[kept])


def starts_of(counts: Array) -> Integers:
    """Where each group begins, and where the last one ends, if groups of these sizes follow one another."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts


def group_starts(group: Array, groups: int) -> Integers:
    """The same, for a column that is sorted by group."""
    return np.searchsorted(group, np.arange(groups + 1, dtype=group.dtype)).astype(np.int64, copy=False)
