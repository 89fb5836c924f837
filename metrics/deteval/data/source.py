"""Where rows came from, so that an error can point at one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array
from deteval.errors import InputError


@dataclass(frozen=True)
class Source:
    """A file, folder or call. Readers subclass it to speak of lines."""

    name: str
    record: str = "row"

    def locate(self, row: int) -> str:
        return f"{self.name}, {self.record} {row}"

    def subset(self, rows: Sequence[int] | Array) -> "Source":
        """For some of the rows, numbered anew."""
        return _Subset(self.name, self.record, self, rows)

    def describe(self, bad: Array, fault: Callable[[int], str], mend: str) -> str | None:
        """Words the first few rows marked in `bad`, and counts the rest. None if there are none."""
        rows = np.flatnonzero(bad)
        if not len(rows):
            return None
        lines = [f"{self.locate(row)}: {fault(row)}." for row in rows[:3].tolist()]
        if len(rows) > len(lines):
            lines.append(f"Likewise {len(rows) - len(lines):,} more.")
        return ("\n" if len(lines) > 1 else " ").join([*lines, mend])

    def refuse(self, bad: Array, fault: Callable[[int], str], mend: str) -> None:
        if message := self.describe(bad, fault, mend):
            raise InputError(message)


@dataclass(frozen=True)
class _Subset(Source):
    whole: Source = Source("")
    rows: Sequence[int] | Array = ()

    def locate(self, row: int) -> str:
        return self.whole.locate(int(self.rows[row]))
