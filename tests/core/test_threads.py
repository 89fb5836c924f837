import os

import pytest

from deteval import InputError, environment
from deteval.kernels.threads import thread_count


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Of 64 CPUs, 16 of which the process may run on."""
    monkeypatch.delenv("DETEVAL_THREADS", raising=False)
    monkeypatch.delenv("PYTEST_XDIST_WORKER_COUNT", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)), raising=False)
    monkeypatch.setattr(environment, "CGROUPS", tmp_path)
    monkeypatch.setattr(environment, "MEMBERSHIPS", tmp_path / "memberships")
    return tmp_path


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({}, 16),
        ({"memberships": "0::/", "cpu.max": "max 100000"}, 16),
        ({"memberships": "0::/", "cpu.max": "250000 100000"}, 3),
        ({"memberships": "0::/", "cpu.max": "10000 100000"}, 1),
        ({"memberships": "0::/", "cpu.max": "3200000 100000"}, 16),
        ({"memberships": "0::/a/b", "a/cpu.max": "200000 100000", "a/b/cpu.max": "400000 100000"}, 2),
        ({"memberships": "2:cpu,cpuacct:/docker/1", "cpu/cpu.cfs_quota_us": "400", "cpu/cpu.cfs_period_us": "100"}, 4),
        ({"memberships": "2:cpu:/", "cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 16),
    ],
)
def test_threads_keep_to_affinity_and_quota(machine, files, threads):
    for name, text in files.items():
        (machine / name).parent.mkdir(parents=True, exist_ok=True)
        (machine / name).write_text(text + "\n")
    assert thread_count() == threads


@pytest.mark.parametrize(("workers", "threads"), [(1, 16), (5, 3), (32, 1)])
def test_xdist_workers_share_the_cpus(machine, monkeypatch, workers, threads):
    monkeypatch.setenv("PYTEST_XDIST_WORKER_COUNT", str(workers))
    assert thread_count() == threads
    monkeypatch.setenv("DETEVAL_THREADS", "7")
    assert thread_count() == 7


@pytest.mark.parametrize("setting", ["0", "-1", "many"])
def test_a_senseless_number_of_threads_is_refused(monkeypatch, setting):
    monkeypatch.setenv("DETEVAL_THREADS", setting)
    with pytest.raises(InputError, match="DETEVAL_THREADS"):
        thread_count()
