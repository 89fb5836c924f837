"""Runs kernels side by side. Work is split only where the split cannot change a result."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from deteval.data.arrays import Array
from deteval.environment import usable_cpus, whole_setting

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Done = TypeVar("Done")

ROWS_WORTH_A_THREAD = 50_000


def thread_count() -> int:
    return whole_setting("DETEVAL_THREADS", usable_cpus())


def run_each(function: Callable[[Item], Done], items: Iterable[Item], rows: int) -> list[Done]:
    """Maps in order, on as many threads as `rows` of work in all can keep busy."""
    work = list(items)
    threads = min(thread_count(), len(work), rows // ROWS_WORTH_A_THREAD)
    if threads < 2:
        return [function(item) for item in work]
    with _pool(threads) as pool:
        return list(pool.map(function, work))


def spans(starts: Array, rows_each: float) -> list[tuple[int, int]]:
    """Splits groups, whose rows begin at `starts`, into runs of whole groups with about `rows_each` rows."""
    cuts = np.searchsorted(starts, np.arange(rows_each, starts[-1], max(rows_each, 1)))
    return list(pairwise(sorted({0, *cuts.tolist(), len(starts) - 1})))


def run_both(first: Callable[[], Item], second: Callable[[], Done], rows: int) -> tuple[Item, Done]:
    if min(thread_count(), rows // ROWS_WORTH_A_THREAD) < 2:
        return first(), second()
    with _pool(1) as pool:
        pending = pool.submit(second)
        return first(), pending.result()


def _pool(threads: int) -> "Executor":
    """A new one: a pool that outlived the call would hang in a forked child, such as a data loader's worker."""
    # Imported here, since it takes as long as a small evaluation does.
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads)
