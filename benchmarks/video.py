"""Times the video protocol: python benchmarks/video.py [GROUND_TRUTH PREDICTIONS].

The first workload has the size of KITTI's tracking set, or is the two folders given. The second grows to the size of
ImageNet VID. The reference tools need old Pythons and are not run here; their times are constants below.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import deteval
from timing import measure, report

# On KITTI's 21 training sequences: the VmAP authors' code for VmAP, and VMetrics for Average Delay.
REFERENCE_SECONDS = 6.5 + 14
SPEED_UP = 50
MOST_MEGABYTES = 1500
# Four times the input may take this many times as long and still count as linear.
MOST_GROWTH = 5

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


def write(folder, workload):
    truth, predictions = folder / "truth", folder / "predictions"
    truth.mkdir(parents=True)
    predictions.mkdir()
    (truth / "label_map.json").write_text(json.dumps({key: f"class{key}" for key in range(1, workload["classes"] + 1)}))
    for video, (true, found) in enumerate(generate(**workload)):
        np.savetxt(truth / f"v{video:03}.csv", true, "%d,%d,class%d,%d,%d,%d,%d")
        line = "%d %d %.6f %.1f %.1f %.1f %.1f\n"
        (predictions / f"v{video:03}.txt").write_text(line * len(found) % tuple(found.ravel().tolist()))
    return truth, predictions


def loaded(truth, predictions):
    sides = deteval.GroundTruth.read(truth, format="video"), deteval.Predictions.read(predictions, format="video")
    return lambda: deteval.evaluate("video", *sides).metrics


def files(truth, predictions):
    return lambda: deteval.evaluate("video", truth, predictions).metrics


def command_line(truth, predictions):
    def run():
        command = [Path(sys.executable).with_name("deteval"), "evaluate", "video", truth, predictions, "--json"]
        metrics = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["metrics"]
        return {name: value for name, value in metrics.items() if value is not None}

    return run


def time_each(title, paths, contenders, repeats):
    timings = {each.__name__.replace("_", " "): measure(partial(each, *paths), repeats) for each in contenders}
    report(title, timings)
    return timings


def verdict(what, met):
    print(f"{'met' if met else 'MISSED'}: {what}")
    return met


def main(given):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small = time_each("KITTI's size", given or write(folder / "kitti", KITTI), [loaded, files, command_line], 5)
        quarter = write(folder / "quarter", IMAGENET | {"videos": IMAGENET["videos"] // 4})
        part = time_each("A quarter of ImageNet VID's size", quarter, [files], 2)["files"]
        whole = time_each("ImageNet VID's size", write(folder / "whole", IMAGENET), [loaded, files], 1)["files"]
    print()
    ratios = {name: REFERENCE_SECONDS / timing.wall for name, timing in small.items()}
    met = [verdict(f"{name}, {ratio:.0f}x the references", ratio >= SPEED_UP) for name, ratio in ratios.items()]
    met.append(verdict(f"4x the input, {whole.cpu / part.cpu:.1f}x the time", whole.cpu / part.cpu <= MOST_GROWTH))
    met.append(verdict(f"{whole.peak_megabytes:.0f} MB at the peak", whole.peak_megabytes < MOST_MEGABYTES))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
