"""The table of benchmarks runs, and notices figures that differ. No time is judged here."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks read the peak memory from /proc")


def test_a_chosen_row_is_printed_as_markdown(tmp_path):
    command = [sys.executable, BENCHMARKS / "table.py", "--no-peers", "--cache", tmp_path, "pedestrian/small/files"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:4]] for line in lines]
    assert ["pedestrian", "small", "files"] in rows
    assert ["pedestrian", "small", "arrays"] not in rows


@pytest.mark.parametrize(
    ("theirs", "faults"),
    [
        ({"AP": 0.5, "APs": float("nan")}, []),
        ({"AP": 0.500001}, ["AP is 0.5 and 0.500001"]),
        ({"APs": 0.0}, ["APs is nan and 0.0"]),
        ({"mAP": 0.5}, ["no metric in common"]),
    ],
)
def test_a_peer_must_give_our_figures(monkeypatch, theirs, faults):
    monkeypatch.syspath_prepend(BENCHMARKS)
    from table import Table
    from timing import Timing
    from workload import Peer
    from workloads import WORKLOADS

    metrics = {"ours": {"AP": 0.5, "APs": float("nan")}, "theirs": theirs}
    table = Table(inputs=None, with_peers=True)
    table.timing = lambda name, size, contender: Timing(1, 1, 1, metrics[contender])
    table.add(replace(WORKLOADS[0], routes={"files": "ours"}, peers=[Peer("peer", "theirs")]), "1x", "files")
    assert table.faults == [f"coco/1x/files and peer: {fault}" for fault in faults]
