"""Times `localization` and `voc` on generated detections, from arrays, from files and on the command line.

    python benchmarks/localization.py [--detections 1000000] [--per-image 100] [--decimals 6]

The yardstick is plain Python that only splits the lines of the detection and score files.
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import deteval
from timing import measure, report

CLASSES = 20


def scene(detections, per_image, decimals):
    """By image: objects, detections of which some lie near one, their scores, and the classes of both."""
    generator = np.random.default_rng(0)
    images, objects = detections // per_image, max(per_image // 10, 1)

    def boxes(count):
        corners, sizes = (generator.integers(*span, (images, count, 2)) for span in ((0, 1000), (30, 150)))
        return np.concatenate([corners, sizes], axis=2)

    truth, found = boxes(objects), boxes(per_image)
    true_labels, labels = (generator.integers(CLASSES, size=(images, count)) for count in (objects, per_image))
    near = np.arange(min(2 * objects, per_image)) % objects
    found[:, : len(near)] = truth[:, near] + generator.integers(-10, 11, (images, len(near), 4))
    labels[:, : len(near)] = true_labels[:, near]
    scores = generator.random((images, per_image)) * np.where(np.arange(per_image) < len(near), 1, 0.7)
    return truth, found, scores.round(decimals), true_labels, labels


def write_cascade_files(folder, truth, found, scores):
    for name, rows in {"truth": truth, "detections": found, "scores": scores}.items():
        with (folder / f"{name}.txt").open("w") as file:
            for image, row in enumerate(rows):
                path = [] if name == "scores" else [f"images/{image:07}.jpg"]
                print(*path, len(row), *row.ravel().tolist(), file=file)


def write_voc_files(folder, truth, found, scores, true_labels, labels):
    for name in ("Annotations", "results"):
        (folder / name).mkdir()
    for image in range(len(truth)):
        objects = "".join(
            f"<object><name>c{label}</name><difficult>0</difficult><bndbox><xmin>{x}</xmin><ymin>{y}</ymin>"
            f"<xmax>{x + w}</xmax><ymax>{y + h}</ymax></bndbox></object>"
            for label, (x, y, w, h) in zip(true_labels[image].tolist(), truth[image].tolist(), strict=True)
        )
        (folder / "Annotations" / f"{image:07}.xml").write_text(f"<annotation>{objects}</annotation>")
    for label in range(CLASSES):
        chosen = labels == label
        rows = zip(np.nonzero(chosen)[0].tolist(), scores[chosen].tolist(), found[chosen].tolist(), strict=True)
        text = "".join(f"{image:07} {score} {x} {y} {x + w} {y + h}\n" for image, score, (x, y, w, h) in rows)
        (folder / "results" / f"comp4_det_test_c{label}.txt").write_text(text)


def split_lines(*paths):
    def run():
        for path in paths:
            with path.open() as file:
                for line in file:
                    line.split()
        return {}

    return run


def from_files(protocol, truth, predictions, **options):
    return lambda: deteval.evaluate(protocol, truth, predictions, **options).metrics


def from_arrays(protocol, *size):
    truth, found, scores, true_labels, labels = scene(*size)

    def columns(boxes, classes):
        ids = np.repeat(np.arange(len(boxes)), boxes.shape[1])
        return {"image_ids": ids, "boxes": boxes.reshape(-1, 4), "box_format": "xywh", "labels": classes.ravel()}

    objects, detections = columns(truth, true_labels), columns(found, labels)

    def run():
        predictions = deteval.Predictions.from_arrays(**detections, scores=scores.ravel())
        return deteval.evaluate(protocol, deteval.GroundTruth.from_arrays(**objects), predictions).metrics

    return run


def on_the_command_line(folder, *flags):
    program = Path(sys.executable).with_name("deteval")
    command = [program, "localization", "detections.txt", "truth.txt", "summary.csv", "-s", "scores.txt", *flags]

    def run():
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return {}

    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--detections", type=int, default=1_000_000)
    parser.add_argument("--per-image", type=int, default=100)
    parser.add_argument("--decimals", type=int, default=6, help="of the scores")
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    size = given.detections, given.per_image, given.decimals
    with tempfile.TemporaryDirectory() as name:
        folder, data = Path(name), scene(*size)
        write_cascade_files(folder, *data[:3])
        write_voc_files(folder, *data)
        truth, found, scores = (folder / f"{name}.txt" for name in ("truth", "detections", "scores"))
        outputs = "-t", "true.txt", "-f", "false.txt", "-r", "curve.csv"
        tables = {
            "localization": {
                "splitting the lines": partial(split_lines, found, scores),
                "from files": partial(from_files, "localization", truth, found, scores=scores),
                "from files, without scores": partial(from_files, "localization", truth, found),
                "from arrays": partial(from_arrays, "localization", *size),
                "command, summary only": partial(on_the_command_line, folder),
                "command, all four files": partial(on_the_command_line, folder, *outputs),
            },
            "voc": {
                "from files": partial(from_files, "voc", folder / "Annotations", folder / "results"),
                "from arrays": partial(from_arrays, "voc", *size),
                "splitting the lines": partial(split_lines, *(folder / "results").iterdir()),
            },
        }
        for protocol, contenders in tables.items():
            timings = {name: measure(contender, given.repeats) for name, contender in contenders.items()}
            report(f"{protocol}: {given.detections:,} detections, {given.per_image} to an image", timings)


if __name__ == "__main__":
    main()
