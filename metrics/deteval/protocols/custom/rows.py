"""Ground truth and predictions as a user's function sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from deteval.data.arrays import Array, Flags, Floats, Indices, Integers
from deteval.data.catalog import Units
from deteval.data.columns import box_column
from deteval.data.keys import factorize
from deteval.data.masks import Masks
from deteval.data.source import Source


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows:
    """One row per object or detection, in the order given. Both sides share `units` and `classes`.

    The columns are read-only, since the same ground truth is scored again and again.
    """

    units: Units  # every image or sequence, also those with no rows
    classes: Sequence[str]
    unit: Indices  # a position in `units`
    label: Indices  # a position in `classes`
    boxes: Floats  # x, y, width, height
    ignore: Flags  # crowds, difficult objects and rows that are marked to be ignored
    scores: Floats | None = None
    frame: Integers | None = None
    track: Indices | None = None  # the id's rank among this side's ids, from 0
    masks: Masks | None = None

    def __post_init__(self) -> None:
        for name, column in self._columns().items():
            view = column.view()
            view.flags.writeable = False
            object.__setattr__(self, name, view)

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, rows: Array | slice) -> "Rows":
        """Some of the rows, by flags, positions or a slice."""
        if isinstance(rows, int | np.integer):
            raise TypeError("Rows are chosen by flags, positions or a slice. For one value, index a column: .boxes[0]")
        columns: dict[str, Any] = {name: column[rows] for name, column in self._columns().items()}
        masks = None if self.masks is None else self.masks.take(_positions(rows, len(self)))
        return replace(self, **columns, masks=masks)

    def by_unit(self) -> list["Rows"]:
        """Each image or sequence as if it were the only one. Empty ones are included, so both sides line up."""
        order = np.argsort(self.unit, kind="stable")
        starts = np.searchsorted(self.unit[order], np.arange(len(self.units) + 1))
        return [self[order[first:stop]]._alone(index) for index, (first, stop) in enumerate(pairwise(starts))]

    def _alone(self, unit: int) -> "Rows":
        track = None if self.track is None else factorize(self.track)[1]
        return replace(self, units=self.units.select([unit]), unit=np.zeros_like(self.unit), track=track)

    def _columns(self) -> dict[str, Array]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}


def _positions(rows: Array | slice, count: int) -> Array:
    return np.arange(*rows.indices(count)) if isinstance(rows, slice) else np.asarray(rows)


def box_iou(first: ArrayLike, second: ArrayLike) -> Floats:
    """The IoU of each `xywh` box of `first` (rows) with each of `second` (columns)."""
    from deteval.kernels.overlap import overlapping_pairs

    rows, columns = (box_column(boxes, "xywh", Source("box_iou")) for boxes in (first, second))
    pairs = overlapping_pairs(rows, np.zeros(len(rows), np.int32), columns, np.zeros(len(columns), np.int32), 1)
    overlap = np.zeros((len(rows), len(columns)))
    overlap[pairs.rows(), pairs.column] = pairs.overlap
    return overlap
