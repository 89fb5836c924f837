"""The video protocol, at the sizes of KITTI's tracking set and of ImageNet VID."""

from functools import partial

import numpy as np

import routes
from workload import FULL, SMALL, TENFOLD, Target, Workload, memory, write_json, write_rows

# The VmAP authors' code and VMetrics, for Average Delay, on KITTI's 21 training sequences. They need old Pythons, so
# they were timed once, on two cores, and are not run here.
REFERENCE_SECONDS = 6.5 + 14

KITTI = {"videos": 21, "frames": 381, "tracks": 5, "classes": 2, "detections": 1985}
IMAGENET = {"videos": 555, "frames": 317, "tracks": 2, "classes": 30, "detections": 9010}


def generate(videos, frames, tracks, classes, detections):
    """For each video, its true rows and its detections in the columns of their files."""
    generator = np.random.default_rng(0)
    for _ in range(videos):
        corner = generator.uniform(0, 700, (tracks, 1, 2)) + generator.normal(0, 4, (tracks, frames, 2)).cumsum(axis=1)
        size = generator.uniform(20, 300, (tracks, 1, 2))
        boxes = np.concatenate([corner, corner + size], axis=2).reshape(-1, 4).round()
        track, frame = np.divmod(np.arange(tracks * frames), frames)
        label = generator.integers(1, classes + 1, tracks)[track]

        near = generator.integers(len(boxes), size=detections)
        true = generator.random(detections) < min(0.8, 2 * len(boxes) / detections)
        shift = generator.normal(0, np.where(true, 5, 80)[:, None], (detections, 2))
        guess = np.where(true, label[near], generator.integers(1, classes + 1, detections))
        score = generator.beta(np.where(true, 4, 1), 3).round(6)
        found = np.column_stack([frame[near], guess, score, (boxes[near] + np.tile(shift, 2)).round(1)])
        yield np.column_stack([frame, track, label, boxes]), found[np.argsort(frame[near], kind="stable")]


def job(folder):
    return routes.Job("video", folder / "truth", folder / "predictions")


def write(shape, folder):
    write_json(folder / "truth/label_map.json", {key: f"class{key}" for key in range(1, shape["classes"] + 1)})
    for video, (true, found) in enumerate(generate(**shape)):
        write_rows(folder / f"truth/v{video:03}.csv", "%d,%d,class%d,%d,%d,%d,%d", true)
        write_rows(folder / f"predictions/v{video:03}.txt", "%d %d %.6f %.1f %.1f %.1f %.1f", found)


def against_references(route):
    unit = f"times as fast as the references' recorded {REFERENCE_SECONDS} s"
    return Target(route, lambda row: REFERENCE_SECONDS / row.ours.wall, unit, 50, is_floor=True)


WORKLOADS = [
    Workload(
        "video",
        "21 videos, 8,000 frames, 42,000 detections, as in KITTI",
        job,
        {
            SMALL: partial(write, KITTI | {"videos": 2, "frames": 25, "detections": 130}),
            FULL: partial(write, KITTI),
            TENFOLD: partial(write, KITTI | {"videos": 210}),
        },
        targets=[against_references("files"), against_references("process")],
    ),
    Workload(
        "video-imagenet",
        "555 videos, 176,000 frames, 5,000,000 detections, as in ImageNet VID",
        job,
        {FULL: partial(write, IMAGENET)},
        routes={"files": routes.files},
        targets=[memory("files", 1500)],
    ),
]
