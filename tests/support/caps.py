"""Runs code under a cap on memory and processor time, so that a missing limit fails a test and not the machine."""

import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def capped(megabytes=1024, seconds=30):
    """The memory is that beyond what the process has already."""
    if sys.platform != "linux":
        pytest.skip("only Linux holds a process to a cap on memory")
    import resource

    def out_of_time(*_):
        pytest.fail(f"still running after {seconds} s of processor time")

    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    before, handler = resource.getrlimit(resource.RLIMIT_AS), signal.signal(signal.SIGPROF, out_of_time)
    resource.setrlimit(resource.RLIMIT_AS, (in_use + megabytes * 2**20, before[1]))
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
        resource.setrlimit(resource.RLIMIT_AS, before)
