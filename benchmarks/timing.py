"""Times contenders side by side, each in a new process, and checks that their figures agree.

A contender is a top-level function. It does its untimed preparation, and returns the function to time, which
returns metrics by name.
"""

import contextlib
import io
import multiprocessing
import resource
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

Contender = Callable[[], Callable[[], Mapping[str, float]]]


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    peak_megabytes: float  # of the whole process, preparation included
    metrics: Mapping[str, float]


def measure(contender: Contender, repeats: int = 5) -> Timing:
    """The run with the least wall time."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure_here, contender, repeats).result()


def _measure_here(contender: Contender, repeats: int) -> Timing:
    runs = []
    with contextlib.redirect_stdout(io.StringIO()):
        run = contender()
        for _ in range(repeats):
            wall, cpu = time.perf_counter(), _cpu_seconds()
            metrics = dict(run())
            runs.append((time.perf_counter() - wall, _cpu_seconds() - cpu))
    return Timing(*min(runs), _peak_megabytes(), metrics)


def _cpu_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _peak_megabytes() -> float:
    """Linux's own figure: getrusage carries over the peak of the parent."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def report(title: str, timings: Mapping[str, Timing], tolerance: float = 1e-9) -> None:
    """Prints a table against the first entry, and stops if a metric that two entries share differs."""
    ours = next(iter(timings.values()))
    rows = [[name, run.wall, run.cpu, run.peak_megabytes, run.wall / ours.wall] for name, run in timings.items()]
    table = tabulate(
        rows, ["", "wall s", "CPU s", "peak MB", "ratio"], "github", floatfmt=["", ".3f", ".3f", ".0f", ".1f"]
    )
    print(f"\n{title}\n\n{table}", flush=True)
    for name, run in timings.items():
        for metric in run.metrics.keys() & ours.metrics.keys():
            theirs, own = run.metrics[metric], ours.metrics[metric]
            if not (abs(theirs - own) <= tolerance or (theirs != theirs and own != own)):
                raise SystemExit(f"{name} gives {metric} = {theirs}, against {own}")
