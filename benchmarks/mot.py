"""MOTChallenge from files beside motrics and trackeval. We also compute VACE; they are asked for less.

python benchmarks/mot.py GROUND_TRUTH PREDICTIONS [--trackeval]
"""

import argparse
import importlib
from functools import partial
from pathlib import Path

import numpy as np

from timing import measure, report

# motrics counts switches and fragments differently from TrackEval, so MOTA is not compared.
COMPARED = {"HOTA": ["HOTA", "DetA", "AssA"], "Identity": ["IDF1"]}


def ours(truth, predictions):
    import deteval

    return lambda: deteval.evaluate("mot", truth, predictions).metrics


def peer(module, truth, predictions):
    trackeval = importlib.import_module(module)
    settings = {
        "GT_FOLDER": str(truth),
        "TRACKERS_FOLDER": str(predictions.parent),
        "TRACKERS_TO_EVAL": [predictions.name],
        "TRACKER_SUB_FOLDER": "",
        "SKIP_SPLIT_FOL": True,
        "SEQ_INFO": {folder.name: None for folder in sorted(truth.iterdir())},
    }
    silent = dict.fromkeys(["PRINT_RESULTS", "OUTPUT_SUMMARY", "OUTPUT_DETAILED", "PLOT_CURVES"], False)

    def run():
        dataset = trackeval.datasets.MotChallenge2DBox(settings | {"SEQ_INFO": dict(settings["SEQ_INFO"])})
        families = [trackeval.metrics.HOTA(), trackeval.metrics.CLEAR(), trackeval.metrics.Identity()]
        results, _ = trackeval.Evaluator(silent | {"LOG_ON_ERROR": None}).evaluate([dataset], families)
        combined = results["MotChallenge2DBox"][predictions.name]["COMBINED_SEQ"]["pedestrian"]
        return {name: float(np.mean(combined[family][name])) for family, names in COMPARED.items() for name in names}

    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth", type=Path)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("--trackeval", action="store_true", help="time it too")
    parser.add_argument("--repeats", type=int, default=1, help="with 1, our time includes importing SciPy")
    arguments = parser.parse_args()
    contenders = {"deteval": ours, "motrics": partial(peer, "motrics.compat.trackeval")}
    if arguments.trackeval:
        contenders["trackeval"] = partial(peer, "trackeval")
    paths = arguments.truth, arguments.predictions
    report("From files", {name: measure(partial(run, *paths), arguments.repeats) for name, run in contenders.items()})


if __name__ == "__main__":
    main()
