"""What matching leaves behind. Every figure is a function of this and one weight per unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Flags, Indices
from deteval.data.catalog import Units

Table = Mapping[str, Array]
# Each row's place in an input that is matched in parts. A protocol whose ties go by it passes it on from the
# predictions' `extras` to its table, where it lasts until the parts are joined.
PLACE = "place"


@dataclass(frozen=True, eq=False)
class Evidence:
    """Tables of equally long columns, named by the protocol.

    Every table has the column `unit`, a position in `units`; a column `label` is a position in `classes`.
    No column points at a row of a table, so any rows can be taken out.
    """

    units: Units
    classes: Sequence[str]
    tables: Mapping[str, Table]

    @property
    def once_each(self) -> Indices:
        """The one row of weights under which the figures are those of the data as it is."""
        return np.ones((1, len(self.units)), np.int32)

    def select(self, keep: Flags) -> "Evidence":
        """The evidence of some units alone."""
        renumbered = np.cumsum(keep, dtype=np.int32) - 1
        tables = {}
        for name, table in self.tables.items():
            rows = np.flatnonzero(keep[table["unit"]])
            tables[name] = {column: values[rows] for column, values in table.items()}
            tables[name]["unit"] = renumbered[tables[name]["unit"]]
        return Evidence(self.units.select(np.flatnonzero(keep).tolist()), self.classes, tables)

    def layout(self) -> dict[str, tuple[str, tuple[int, ...]]]:
        """The type of every column. Evidence under one signature has one layout."""
        return {
            f"{name}.{column}": ("text" if values.dtype.kind == "U" else values.dtype.name, values.shape[1:])
            for name, table in self.tables.items()
            for column, values in table.items()
        }

    def is_sound(self) -> bool:
        """Whether kernels, which do not check bounds, can walk it."""
        limits = {"unit": len(self.units), "label": len(self.classes)}
        return len(self.units.attributes) == len(self.units) and all(
            "unit" in table
            and all(values.ndim and values.shape[:1] == table["unit"].shape for values in table.values())
            and all(_within(table[column], limit) for column, limit in limits.items() if column in table)
            for table in self.tables.values()
        )


def _within(indices: Array, limit: int) -> bool:
    return indices.dtype == np.int32 and indices.ndim == 1 and bool(((indices >= 0) & (indices < limit)).all())
