"""COCO boxes beside hotcoco and ultrafast-pycocotools: from arrays, from files, as a process, and the bootstrap.

python benchmarks/coco_boxes.py FOLDER [--skip-bootstrap]      FOLDER holds gt.json and predictions.json
"""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from timing import measure, report

NAMES = ["AP", "AP50", "AP75", "APs", "APm", "APl", "AR1", "AR10", "AR100", "ARs", "ARm", "ARl"]
PEERS = {"hotcoco": "hotcoco", "ultrafast-pycocotools": "ultrafast_pycocotools"}
RESAMPLES = 1000


def table_of(folder):
    """Image id, box, score and class: the array that the peers' loadRes takes."""
    rows = json.loads((folder / "predictions.json").read_bytes())
    return np.array([[row["image_id"], *row["bbox"], row["score"], row["category_id"]] for row in rows])


def worsened(table):
    """A second model, for the bootstrap: the same one with noisier scores."""
    noisy = table.copy()
    noisy[:, 5] += np.random.default_rng(0).normal(0, 0.02, len(table))
    return noisy


def our_evaluation(folder, table):
    import deteval

    truth = deteval.GroundTruth.read(folder / "gt.json", format="coco")
    columns = {"image_ids": table[:, 0].astype(int), "boxes": table[:, 1:5].copy(), "scores": table[:, 5].copy()}
    columns["labels"] = table[:, 6].astype(int)
    return lambda: deteval.evaluate("coco", truth, deteval.Predictions.from_arrays(**columns, box_format="xywh"))


def peer_evaluation(peer, truth, predictions):
    evaluation = peer.COCOeval(truth, truth.loadRes(predictions), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation


def peer_metrics(evaluation):
    return {name: np.nan if value == -1 else value for name, value in zip(NAMES, evaluation.stats, strict=True)}


def ours_from_arrays(folder):
    evaluate = our_evaluation(folder, table_of(folder))
    return lambda: evaluate().metrics


def peer_from_arrays(module, folder):
    peer = importlib.import_module(module)
    truth, table = peer.COCO(str(folder / "gt.json")), table_of(folder)
    return lambda: peer_metrics(peer_evaluation(peer, truth, table))


def ours_from_files(folder):
    import deteval

    return lambda: deteval.evaluate("coco", folder / "gt.json", folder / "predictions.json").metrics


def peer_from_files(module, folder):
    peer = importlib.import_module(module)
    truth, predictions = str(folder / "gt.json"), str(folder / "predictions.json")
    return lambda: peer_metrics(peer_evaluation(peer, peer.COCO(truth), predictions))


def ours_as_a_process(folder):
    command = [Path(sys.executable).with_name("deteval"), "evaluate", "coco", "gt.json", "predictions.json", "--json"]

    def run():
        metrics = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)["metrics"]
        return {name: np.nan if value is None else value for name, value in metrics.items()}

    return run


def our_bootstrap(folder):
    import deteval

    table = table_of(folder)
    results = [our_evaluation(folder, rows)() for rows in (table, worsened(table))]

    def run():
        change = deteval.compare(*results, resamples=RESAMPLES)["AP"]
        return {"delta": change.delta, "low": change.low, "high": change.high}

    return run


def hotcoco_bootstrap(folder):
    import hotcoco

    truth, table = hotcoco.COCO(str(folder / "gt.json")), table_of(folder)
    evaluations = [peer_evaluation(hotcoco, truth, rows) for rows in (table, worsened(table))]

    def run():
        compared = hotcoco.compare(*evaluations, n_bootstrap=RESAMPLES)
        return {
            "delta": compared["deltas"]["AP"],
            "low": compared["ci"]["AP"]["lower"],
            "high": compared["ci"]["AP"]["upper"],
        }

    return run


def report_baseline_size(folder):
    with tempfile.TemporaryDirectory() as scratch:
        our_evaluation(folder, table_of(folder))().save(Path(scratch, "baseline.json"))
        sizes = {path.suffix: path.stat().st_size for path in Path(scratch).iterdir()}
    print(f"\nA baseline takes {sizes['.json'] / 1e3:.1f} kB of JSON and {sizes['.npz'] / 1e6:.2f} MB of evidence.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--skip-bootstrap", action="store_true", help="hotcoco's takes over a minute")
    arguments = parser.parse_args()
    folder = arguments.folder
    for title, ours, theirs in [
        ("From arrays, ground truth loaded", {"deteval": ours_from_arrays}, peer_from_arrays),
        ("From files", {"deteval": ours_from_files, "deteval, whole process": ours_as_a_process}, peer_from_files),
    ]:
        contenders = ours | {name: partial(theirs, module) for name, module in PEERS.items()}
        report(title, {name: measure(partial(contender, folder), 7) for name, contender in contenders.items()})
    report_baseline_size(folder)
    if not arguments.skip_bootstrap:
        timings = {
            "deteval": measure(partial(our_bootstrap, folder), 2),
            "hotcoco": measure(partial(hotcoco_bootstrap, folder), 1),
        }
        for name, timing in timings.items():
            print(name, "AP:", ", ".join(f"{key} {value:+.5f}" for key, value in timing.metrics.items()))
        # The two draw different resamples, so their intervals can agree only to within a share of the width.
        ours = timings["deteval"].metrics
        report(f"{RESAMPLES} resamples", timings, tolerance=(ours["high"] - ours["low"]) / 4)


if __name__ == "__main__":
    main()
