"""Limits on how crowded one image or frame may be. Past them, time or memory grows with the square of the input."""

import numpy as np

from deteval.data.arrays import Array
from deteval.errors import CrowdingError

MOST_BOXES = 100_000
MOST_CELLS = 10_000**2
MOST_PAIRS = 20_000_000
MORE_PAIRS_PER_BOX = 50


def check_boxes(most: int) -> None:
    if most > MOST_BOXES:
        raise CrowdingError(f"One image or frame has {most:,} boxes, and the limit is {MOST_BOXES:,}.")


def most_pairs(rows: int) -> int:
    return MOST_PAIRS + MORE_PAIRS_PER_BOX * rows


def check_pairs(pairs: int, rows: int) -> None:
    if pairs > most_pairs(rows):
        raise CrowdingError(f"More than {most_pairs(rows):,} pairs of boxes overlap, which is the limit.")


def check_matrices(row_starts: Array, column_starts: Array, what: str = "boxes in one image or frame") -> None:
    """For a solver that needs the whole matrix of each group."""
    rows, columns = np.diff(row_starts), np.diff(column_starts)
    for group in np.flatnonzero(rows * columns > MOST_CELLS)[:1].tolist():
        raise CrowdingError(
            f"{rows[group]:,} by {columns[group]:,} {what} are to be paired, and the limit is {MOST_CELLS:,} pairs."
        )
