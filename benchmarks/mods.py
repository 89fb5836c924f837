"""Times both MODS protocols against a bare `json.load` of their two inputs.

    python benchmarks/mods.py [DATASET_JSON RESULTS_JSON]

Without paths it generates a data set of the real one's size. It fails if `deteval.evaluate` misses a target.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import deteval
from deteval.files import read_bytes
from timing import measure, report

TARGETS = {"mods-challenge": 5, "mods": 10}  # times the load
WIDTH, HEIGHT = 1278, 958
CLASSES = ["ship", "person", "other"]


def generate(folder: Path, sequences: int, frames: int) -> tuple[Path, Path]:
    generator = np.random.default_rng(0)
    (folder / "calibration").mkdir(parents=True)
    calibration = cv2.FileStorage(str(folder / "calibration/calibration-boat.yaml"), cv2.FILE_STORAGE_WRITE)
    calibration.write("M1", np.array([[980, 0, 640], [0, 980, 490], [0, 0, 1.0]]))
    calibration.write("D1", np.array([[-0.12, 0.09, 0, 0, 0]]))
    calibration.write("imageSize", np.array([WIDTH, HEIGHT], np.int32))
    calibration.release()

    true, detected = [], []
    for number in range(sequences):
        annotated, found = zip(*(_frame(generator, index) for index in range(frames)), strict=True)
        true.append({"id": number, "path": f"/boat-{number}/frames/", "exhaustive": 1, "frames": annotated})
        detected.append({"id": number, "frames": found})
        if number % 6 == 0:
            true[-1]["mask"] = "ignore_mask.png"
            (folder / f"sequences/boat-{number}").mkdir(parents=True)
            bow = cv2.circle(np.zeros((HEIGHT, WIDTH), np.uint8), (WIDTH // 2, HEIGHT), 150, 255, cv2.FILLED)
            cv2.imwrite(str(folder / f"sequences/boat-{number}/ignore_mask.png"), bow)
    paths = folder / "mods.json", folder / "results.json"
    for path, listed in zip(paths, (true, detected), strict=True):
        path.write_text(json.dumps({"dataset": {"sequences": listed}}))
    return paths


def _frame(generator: np.random.Generator, index: int) -> tuple[dict, dict]:
    count = generator.poisson(7.7)
    sizes = 4 + generator.lognormal(3.2, 0.9, (count, 2))
    boxes = np.column_stack([generator.uniform(0, WIDTH, count), 450 + generator.exponential(80, count), sizes])
    moved = boxes + generator.normal(0, 0.15, (count, 4)).clip(-0.5, 0.5) * np.tile(sizes, 2)
    kinds = generator.choice([*CLASSES, "negative"], count, p=[0.4, 0.1, 0.48, 0.02]).tolist()
    obstacles = [
        {"id": row, "type": kinds[row], "bbox": box, "area": box[2] * box[3]}
        for row, box in enumerate(boxes.astype(int).tolist())
    ]
    detections = [
        {"id": row, "type": kinds[row].replace("negative", "other"), "bbox": box}
        for row, box in enumerate(moved.astype(int).tolist())
    ]
    edge = {
        "x_axis": np.linspace(0, WIDTH, 8).round(1).tolist(),
        "y_axis": generator.normal(480, 5, 8).round(1).tolist(),
    }
    roll, pitch = generator.normal(0, 2, 2).round(4).tolist()
    frame = {"id": index, "image_file_name": f"{index:08}L.jpg", "roll": roll, "pitch": pitch, "water_edges": [edge]}
    return frame | {"obstacles": obstacles}, {"id": index, "detections": detections}


def json_load(paths):
    contents = [read_bytes(path) for path in paths]

    def run():
        for content in contents:
            json.loads(content)
        return {}

    return run


def from_files(protocol, paths):
    return lambda: {protocol: deteval.evaluate(protocol, *paths)["F_avg"]}


def from_arrays(protocol, paths):
    truth = deteval.GroundTruth.read(paths[0], format=protocol)
    read = deteval.Predictions.read(paths[1], format=protocol)
    images, labels = (np.array(column.keys, object)[column.codes].tolist() for column in (read.unit, read.label))

    def run():
        predictions = deteval.Predictions.from_arrays(
            image_ids=images, boxes=read.boxes, box_format="xywh", labels=labels
        )
        return {protocol: deteval.evaluate(protocol, truth, predictions)["F_avg"]}

    return run


def command_line(protocol, paths):
    command = [Path(sys.executable).with_name("deteval"), "evaluate", protocol, *paths, "--json"]
    return lambda: {protocol: json.loads(subprocess.check_output(command))["metrics"]["F_avg"]}


def compare(title: str, paths: tuple[Path, Path]) -> dict[str, float]:
    """Returns each protocol's time from files, in loads."""
    timings = {"json.load": measure(partial(json_load, paths))}
    for protocol in TARGETS:
        routes = {
            f"{protocol}, {route.__name__.replace('_', ' ')}": measure(partial(route, protocol, paths))
            for route in (from_files, from_arrays, command_line)
        }
        if len({run.metrics[protocol] for run in routes.values()}) > 1:
            raise SystemExit(f"The routes into {protocol} disagree.")
        timings |= routes
    report(title, timings)
    return {protocol: timings[f"{protocol}, from files"].wall / timings["json.load"].wall for protocol in TARGETS}


def main(arguments: list[str]) -> None:
    if arguments:
        dataset, results = map(Path, arguments)
        loads = compare(dataset.name, (dataset, results))
    else:
        with tempfile.TemporaryDirectory() as folder:
            compare("4 sequences, 100 frames", generate(Path(folder, "small"), 4, 25))
            loads = compare("94 sequences, 7,990 frames", generate(Path(folder, "full"), 94, 85))
    print()
    for protocol, target in TARGETS.items():
        print(f"{protocol}: {loads[protocol]:.1f} times the load, against a target of {target}")
    if any(loads[protocol] > target for protocol, target in TARGETS.items()):
        raise SystemExit("A target is missed.")


if __name__ == "__main__":
    main(sys.argv[1:])
