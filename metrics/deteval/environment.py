"""What the process may use: its settings, and its share of the machine."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from deteval.errors import InputError

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIPS = Path("/proc/self/cgroup")


def whole_setting(variable: str, default: int, *, least: int = 1) -> int:
    if not (setting := os.environ.get(variable)):
        return default
    if not setting.isdecimal() or int(setting) < least:
        raise InputError(f"{variable} is {setting!r}; set it to a whole number, at least {least}.")
    return int(setting)


def usable_cpus() -> int:
    """Within the affinity and a container's quota, and shared evenly among xdist's workers."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cpus = math.ceil(min(allowed, _quota(CGROUPS, MEMBERSHIPS)))
    return max(cpus // whole_setting("PYTEST_XDIST_WORKER_COUNT", 1), 1)


@cache
def _quota(cgroups: Path, memberships: Path) -> float:
    """In CPUs: the tightest of the process's control group and those above it."""
    quotas = [math.inf]
    with suppress(OSError, ValueError):
        for line in memberships.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            group = Path(name.lstrip("/"))
            for folder in (group, *group.parents):
                if not controllers:
                    quotas.append(_share(cgroups / folder, "cpu.max"))
                elif "cpu" in controllers.split(","):
                    quotas.append(_share(cgroups / "cpu" / folder, "cpu.cfs_quota_us", "cpu.cfs_period_us"))
    return min(quotas)


def _share(folder: Path, *files: str) -> float:
    """The files hold a quota and its period. Version 2 writes "max" for no quota, and version 1 writes -1."""
    with suppress(OSError, ValueError):
        quota, period = (int(word) for file in files for word in (folder / file).read_text().split())
        if quota > 0:
            return quota / period
    return math.inf
