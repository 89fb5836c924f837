"""Past one call in one process: the memory of a long stream, and two Dask workers beside one process.

    python benchmarks/scale.py stream [--detections 20000000]
    python benchmarks/scale.py dask [--detections 5000000]

Fails if the stream takes 2 GB, or if Dask's metrics differ by a bit. Needs Linux, for the peak memory.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from tabulate import tabulate

import deteval
from timing import peak_megabytes
from workloads import mask_tracking, mot

OBJECTS, DETECTIONS, CLASSES = 7, 100, 80  # the first two to an image, as in COCO
IMAGES_PER_BATCH = 64
MOST_MEGABYTES = 2000


def true_boxes(images):
    generator, rows = np.random.default_rng(0), images * OBJECTS
    return deteval.GroundTruth.from_arrays(
        image_ids=np.arange(rows) // OBJECTS,
        boxes=np.hstack([generator.uniform(0, 500, (rows, 2)), generator.lognormal(4, 0.7, (rows, 2))]),
        box_format="xywh",
        labels=generator.integers(CLASSES, size=rows),
    )


def detections(truth, first, stop):
    """An image's first detections are aimed well, one at each object, and the rest badly."""
    generator = np.random.default_rng(first)
    image, rank = np.divmod(np.arange(first * DETECTIONS, stop * DETECTIONS), DETECTIONS)
    aim, good = image * OBJECTS + rank % OBJECTS, (rank < OBJECTS) & (generator.random(len(rank)) < 0.85)
    error, boxes = generator.normal(size=(len(rank), 4)) * np.where(good, 0.08, 0.6)[:, None], truth.boxes[aim]
    return deteval.Predictions.from_arrays(
        image_ids=image,
        boxes=np.hstack([boxes[:, :2] + error[:, :2] * boxes[:, 2:], boxes[:, 2:] * np.exp(error[:, 2:])]),
        box_format="xywh",
        labels=np.where(good, truth.label[aim], generator.integers(CLASSES, size=len(rank))),
        scores=generator.beta(np.where(good, 3, 0.7), np.where(good, 2, 9)).astype(np.float32),
    )


def stream(images, draw):
    """The time leaves out the making of the batches."""
    truth = true_boxes(images)
    start = time.perf_counter()
    evaluator, making = deteval.Evaluator("coco", truth, draw=draw), 0
    for first in range(0, images, IMAGES_PER_BATCH):
        before = time.perf_counter()
        batch = detections(truth, first, min(first + IMAGES_PER_BATCH, images))
        making += time.perf_counter() - before
        evaluator.add(batch)
    added, held = time.perf_counter(), peak_megabytes()
    result = evaluator.result()
    return added - start - making, time.perf_counter() - added, held, peak_megabytes(), result["AP"]


def coco_arrays(images):
    truth = true_boxes(images)
    return "coco", truth, detections(truth, 0, images)


def files(job):
    return job.protocol, job.truth, job.predictions, job.options


def best_of_two(inputs, **more):
    """The first run also imports modules, on the workers too."""
    protocol, truth, predictions, *options = inputs()
    walls = []
    for _ in range(2):
        start = time.perf_counter()
        metrics = deteval.evaluate(protocol, truth, predictions, **dict(*options), **more).metrics
        walls.append(time.perf_counter() - start)
    return min(walls), peak_megabytes(), {name: float(value).hex() for name, value in metrics.items()}


def on_dask(inputs):
    from distributed import Client, LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        return *best_of_two(inputs, executor=client.get_executor()), max(client.run(peak_megabytes).values())


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def report_stream(images):
    rows = [[draw, *in_new_process(stream, images, draw)] for draw in (True, False)]
    print(f"{images * DETECTIONS:,} detections, {IMAGES_PER_BATCH} images to a batch\n")
    headers = ["draw", "adding s", "result s", "MB after adding", "peak MB", "AP"]
    print(tabulate(rows, headers, "github", floatfmt=["", ".1f", ".1f", ".0f", ".0f", ".4f"]))
    if (peak := max(row[4] for row in rows)) >= MOST_MEGABYTES:
        raise SystemExit(f"The stream took {peak:.0f} MB.")


def report_dask(images):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        boxes, masks = Path(folder, "mot"), Path(folder, "mots")
        in_new_process(mot.write, [(1000, 100)] * 16, boxes)
        in_new_process(mask_tracking.write_kitti, masks)
        workloads = {
            f"coco, {images * DETECTIONS:,} detections in arrays": partial(coco_arrays, images),
            "mot, 16 files, 1,600,000 true boxes": partial(files, mot.job(boxes)),
            "mots, 21 files, as in KITTI-MOTS": partial(files, mask_tracking.WORKLOADS[0].job(masks)),
        }
        for name, inputs in workloads.items():
            *alone, single = in_new_process(best_of_two, inputs)
            wall, caller, metrics, worker = in_new_process(on_dask, inputs)
            if metrics != single:
                raise SystemExit(f"{name}: Dask's metrics differ from the single call's.")
            rows.append([name, *alone, wall, caller, worker])
    headers = ["", "one process s", "MB", "Dask s", "caller and scheduler MB", "a worker MB"]
    print(tabulate(rows, headers, "github", floatfmt=["", ".2f", ".0f", ".2f", ".0f", ".0f"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("which", choices=["stream", "dask"])
    parser.add_argument("--detections", type=int)
    given = parser.parse_args()
    report, default = {"stream": (report_stream, 20_000_000), "dask": (report_dask, 5_000_000)}[given.which]
    report((given.detections or default) // DETECTIONS)
