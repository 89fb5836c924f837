"""How often a gate with a noise limit fails a model that is as good as its baseline, and one that is worse.

python benchmarks/noise_power.py [--trials N]
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from tabulate import tabulate

from pytest_deteval import assert_no_regression

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support.scenes import Detectors

GATES = [(50, 8, ["AP"]), (500, 8, ["AP"]), (500, 80, ["AP", "AP/*"]), (2000, 80, ["AP", "AP/*"])]
RECALLS = [1, 0.98, 0.95, 0.9]


def share_failed(trials, images, classes, metrics, recall):
    failures, falls = 0, []
    for seed in range(trials):
        detectors = Detectors(images, classes, seed)
        baseline, candidate = detectors.run(), detectors.run(recall)
        falls.append(candidate["AP"] - baseline["AP"])
        try:
            assert_no_regression(candidate, baseline, metrics, noise_limit=1)
        except AssertionError:
            failures += 1
    return f"{failures / trials:.0%} ({np.mean(falls):+.3f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    trials = parser.parse_args().trials
    rows = [
        [*gate[:2], ", ".join(gate[2]), *(share_failed(trials, *gate, recall) for recall in RECALLS)] for gate in GATES
    ]
    print("Share of gates that fail (mean change of AP), by the share of objects that the candidate loses\n")
    print(tabulate(rows, ["images", "classes", "gated", *(f"{1 - recall:.0%}" for recall in RECALLS)], "github"))


if __name__ == "__main__":
    main()
