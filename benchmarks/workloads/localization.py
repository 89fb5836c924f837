"""`localization` and `voc`. The yardstick is plain Python that only splits the lines of the predictions."""

from functools import partial
from pathlib import Path

import numpy as np

import routes
from workload import FULL, SMALL, TENFOLD, Peer, Workload, within

CLASSES = 20


def scene(images, per_image=100):
    """By image: objects, detections of which some lie near one, their scores, and the classes of both."""
    generator = np.random.default_rng(0)
    objects = per_image // 10

    def boxes(count):
        corners, sizes = (generator.integers(*span, (images, count, 2)) for span in ((0, 1000), (30, 150)))
        return np.concatenate([corners, sizes], axis=2)

    truth, found = boxes(objects), boxes(per_image)
    true_labels, labels = (generator.integers(CLASSES, size=(images, count)) for count in (objects, per_image))
    near = np.arange(min(2 * objects, per_image)) % objects
    found[:, : len(near)] = truth[:, near] + generator.integers(-10, 11, (images, len(near), 4))
    labels[:, : len(near)] = true_labels[:, near]
    scores = generator.random((images, per_image)) * np.where(np.arange(per_image) < len(near), 1, 0.7)
    return truth, found, scores.round(6), true_labels, labels


def write_cascade_files(folder, images):
    truth, found, scores, *_ = scene(images)
    for name, rows in {"truth": truth, "detections": found, "scores": scores}.items():
        with (folder / f"{name}.txt").open("w") as file:
            for image, row in enumerate(rows):
                path = [] if name == "scores" else [f"images/{image:07}.jpg"]
                print(" ".join(map(str, [*path, len(row), *row.ravel().tolist()])), file=file)


def write_voc_files(folder, images):
    truth, found, scores, true_labels, labels = scene(images)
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


def cascade_job(folder):
    reading = {"scores": str(folder / "scores.txt")}
    return routes.Job("localization", folder / "truth.txt", folder / "detections.txt", reading=reading)


def split_lines(job):
    paths = list(job.predictions.iterdir()) if job.protocol == "voc" else [job.predictions, Path(job.reading["scores"])]

    def run():
        for path in paths:
            with path.open() as file:
                for line in file:
                    line.split()
        return {}

    return run


def command(job, *flags):
    scores = job.reading["scores"]
    return routes.command(
        routes.DETEVAL, "localization", job.predictions, job.truth, "summary.csv", "-s", scores, *flags
    )


def command_with_all_files(job):
    return command(job, "-t", "true.txt", "-f", "false.txt", "-r", "curve.csv")


def sizes(write, images):
    return {
        size: partial(write, images=count) for size, count in {SMALL: 50, FULL: images, TENFOLD: 10 * images}.items()
    }


SPLITTING = Peer("splitting the lines", split_lines, ["files", "command", "command, 4 files"], [FULL])
WORKLOADS = [
    Workload(
        "voc",
        "5,000 XML files, 20 classes, 500,000 detections",
        lambda folder: routes.Job("voc", folder / "Annotations", folder / "results"),
        sizes(write_voc_files, 5000),
        tenfold_routes=["arrays", "files"],
        peers=[SPLITTING],
    ),
    Workload(
        "localization",
        "10,000 images, 1,000,000 detections with scores",
        cascade_job,
        sizes(write_cascade_files, 10_000),
        routes=routes.WITH_BOXES | {"command": command, "command, 4 files": command_with_all_files},
        tenfold_routes=["arrays", "files"],
        peers=[SPLITTING],
        targets=[within("files", 3), within("command", 3)],
    ),
]
