"""Times a contender in a new process. Needs Linux, for the peak memory.

A contender is a top-level function. It does its untimed preparation, and returns the function to time, which
returns metrics by name.
"""

import contextlib
import multiprocessing
import os
import resource
import time
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

Contender = Callable[[], Callable[[], Mapping[str, float]]]

# A contender runs until it has had this long, and twice if its first run leaves room: that one may import modules.
ENOUGH_SECONDS = 0.7
SECONDS_WORTH_A_SECOND_RUN = 3
MOST_RUNS = 9


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    peak_megabytes: float  # of the whole process, or of the one that it starts
    metrics: Mapping[str, float]
    first: "Timing | None" = None  # the preparation and the first run together

    def scaled(self, factor: float) -> "Timing":
        return replace(self, wall=factor * self.wall, cpu=factor * self.cpu)


def measure(contender: Contender, runs: int | None = None) -> Timing:
    """The run with the least wall time."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure_here, contender, runs).result()


def _measure_here(contender: Contender, runs: int | None) -> Timing:
    # Some peers print from compiled code.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    warnings.simplefilter("ignore")
    times = []
    with _timed(times):
        run = contender()
    preparation = times.pop()
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    while len(times) < runs if runs else _wants_another([wall for wall, _ in times]):
        with _timed(times):
            metrics = run()
    rest = peak_megabytes(), dict(metrics)
    return Timing(*min(times), *rest, Timing(*map(sum, zip(preparation, times[0], strict=True)), *rest))


def _wants_another(walls: list[float]) -> bool:
    return len(walls) < MOST_RUNS and sum(walls) < (SECONDS_WORTH_A_SECOND_RUN if len(walls) == 1 else ENOUGH_SECONDS)


@contextlib.contextmanager
def _timed(times: list[tuple[float, float]]):
    wall, cpu = time.perf_counter(), _cpu_seconds()
    yield
    times.append((time.perf_counter() - wall, _cpu_seconds() - cpu))


def _cpu_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def peak_megabytes() -> float:
    """For this process, Linux's own figure: getrusage carries over the peak of the parent."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return max(int(status["VmHWM"].split()[0]), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) * 1024 / 1e6
