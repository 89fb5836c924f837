"""Times the pedestrian protocol against merely loading its two inputs with `json.load`.

    python benchmarks/pedestrian.py            generated data of the size of CityPersons' validation set
    python benchmarks/pedestrian.py GT DT      files of your own

Both are also timed with every image repeated ten times.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import deteval
from deteval.files import read_text
from timing import measure, report


def generate(images=500, annotations=5800, detections=20000):
    random = np.random.default_rng(0)
    image = np.sort(random.integers(images, size=annotations))
    height = np.clip(random.lognormal(4.2, 0.7, annotations), 10, 700)
    corner = random.uniform([0, 250], [1900, 320], (annotations, 2))
    boxes = np.column_stack([corner, 0.41 * height, height]).round().astype(int)
    ratios = random.beta([3, 3, 1, 1], [1, 2, 2, 3], (annotations, 4))
    names = ("vis_ratio", "inst_vis_ratio", "env_occl_ratio", "crowd_occl_ratio")
    truth = {
        "images": [{"id": n, "im_name": f"street_{n}.png", "width": 2048, "height": 1024} for n in range(images)],
        "categories": [{"id": 1, "name": "pedestrian"}],
        "annotations": [
            {"id": n, "image_id": int(image[n]), "category_id": 1, "ignore": int(n % 3 == 0), "bbox": box}
            | {"vis_bbox": box, "height": box[3], "instance_id": 24000 + n % 50}
            | dict(zip(names, ratios[n].round(12).tolist(), strict=True))
            for n, box in enumerate(boxes.tolist())
        ],
    }
    aimed_at, error = np.sort(random.integers(annotations, size=detections)), random.exponential(0.15, detections)
    found = boxes[aimed_at].astype(float)
    found[:, :2] += random.normal(size=(detections, 2)) * (error * height[aimed_at])[:, None]
    scores = np.exp(-5 * error) * random.uniform(0.5, 1, detections)
    return truth, [
        {"image_id": key, "category_id": 1, "bbox": box, "score": score}
        for key, box, score in zip(image[aimed_at].tolist(), found.tolist(), scores.tolist(), strict=True)
    ]


def write_repeated(folder, truth, detections, copies):
    def repeated(records, key):
        return [record | {key: f"{copy}-{record[key]}"} for copy in range(copies) for record in records]

    dataset = truth | {"images": repeated(truth["images"], "id")}
    dataset["annotations"] = repeated(truth["annotations"], "image_id")
    (folder / "dt").mkdir()
    paths = folder / "gt.json", folder / "dt" / "model.json"
    for path, document in zip(paths, (dataset, repeated(detections, "image_id")), strict=True):
        path.write_text(json.dumps(document), encoding="utf-8")
    return paths


def json_load(*paths):
    def run():
        for path in paths:
            with path.open(encoding="utf-8") as stream:
                json.load(stream)
        return {}

    return run


def from_files(*paths):
    return lambda: deteval.evaluate("pedestrian", *paths).metrics


def from_arrays(truth, detections):
    return from_files(
        deteval.GroundTruth.read(truth, format="pedestrian"), deteval.Predictions.read(detections, format="pedestrian")
    )


def bootstrap(*paths):
    result = deteval.evaluate("pedestrian", *paths)
    return lambda: {"LAMR": deteval.compare(result, result)["LAMR"].candidate}


def command(figures, truth, detections):
    def run():
        with tempfile.TemporaryDirectory() as folder:
            program = Path(sys.executable).with_name("deteval")
            arguments = [detections.parent, truth, "--out", Path(folder, "out"), "--figures", figures]
            subprocess.run([program, "pedestrian", *arguments], check=True, capture_output=True)
        return {}

    return run


def main(given):
    truth, detections = [json.loads(read_text(Path(name))) for name in given] or generate()
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            paths = write_repeated(Path(folder), truth, detections, copies)
            timings = {
                "json.load of both inputs": measure(partial(json_load, *paths)),
                "evaluate, from files": measure(partial(from_files, *paths)),
                "evaluate, from arrays": measure(partial(from_arrays, *paths)),
                "compare, 1,000 resamples": measure(partial(bootstrap, *paths), 1),
                "deteval pedestrian --figures none": measure(partial(command, "none", *paths), 1),
                "deteval pedestrian": measure(partial(command, "pdf", *paths), 1),
            }
        report(f"{copies * len(truth['images']):,} images, {copies * len(detections):,} detections", timings)


if __name__ == "__main__":
    main(sys.argv[1:])
