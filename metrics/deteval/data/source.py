"""Where rows came from, so that an error can point at one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array
from deteval.errors import InputError

_noted: ContextVar[list[str] | None] = ContextVar("noted", default=None)


class RowError(InputError):
    """Some rows are at fault, and the others could be scored without them."""

    def __init__(self, message: str, source: "Source | None" = None, rows: Sequence[int] | Array = ()) -> None:
        super().__init__(message)
        self.source, self.rows = source, rows

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """Another process needs the message, and none of what a source holds."""
        return RowError, (str(self),)


@contextmanager
def noting_faults(faults: list[str]) -> Iterator[None]:
    """Within this, a value that cannot be scored is listed and replaced. What is read so serves only to find more."""
    token = _noted.set(faults)
    try:
        yield
    finally:
        _noted.reset(token)


def is_noting_faults() -> bool:
    return _noted.get() is not None


def raise_or_note(message: str) -> None:
    if (faults := _noted.get()) is None:
        raise InputError(message)
    faults.append(message)


@dataclass(frozen=True)
class Source:
    """A file, folder or call. Readers subclass it to speak of lines."""

    name: str
    record: str = "row"

    def locate(self, row: int) -> str:
        return f"{self.name}, {self.record} {row}"

    @property
    def origin(self) -> "Source":
        """What the rows came from, before any were left out."""
        return self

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
            raise RowError(message, self, np.flatnonzero(bad))

    def refuse_or_note(self, bad: Array, fault: Callable[[int], str], mend: str) -> bool:
        """True only within `noting_faults`, and then the caller must replace the bad values."""
        if message := self.describe(bad, fault, mend):
            raise_or_note(message)
        return bool(message)


@dataclass(frozen=True)
class _Subset(Source):
    whole: Source = Source("")
    rows: Sequence[int] | Array = ()

    @property
    def origin(self) -> Source:
        return self.whole.origin

    def locate(self, row: int) -> str:
        return self.whole.locate(int(self.rows[row]))
