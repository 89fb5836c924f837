"""Writes small MODS data sets.

With the default camera held level, the danger zone begins between the rows 545 and 558, and the water at row 400.
"""

import json

import cv2
import numpy as np

import deteval

WIDTH, HEIGHT = 1278, 958
LAND, FAR, NEAR = 100, 450, 700  # a row on land, one on the water outside the zone, and one inside it
CALIBRATION = """%YAML:1.0
---
M1: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 1000., 0., 6.39e+02, 0.,
       1000., 479., 0., 0., 1. ]
D1: !!opencv-matrix
   rows: 1
   cols: 5
   dt: d
   data: [ 0., 0., 0., 0., 0. ]
imageSize: [ 1278, 958 ]
"""


def box(x, y, width=20, height=20, type="ship", **fields):
    return {"type": type, "bbox": [x, y, width, height], **fields}


def frame(obstacles=(), detections=(), **fields):
    edges = [{"x_axis": [0, WIDTH - 1], "y_axis": [400, 400]}]
    level = {"roll": 0, "pitch": 0, "water_edges": edges}
    return level | {"obstacles": list(obstacles), "detections": list(detections)} | fields


def sequence(*frames, **fields):
    """A `mask` is an image."""
    return {"exhaustive": 1, "frames": list(frames)} | fields


def mask(rows, columns):
    image = np.zeros((HEIGHT, WIDTH), np.uint8)
    image[rows, columns] = 1
    return image


def write(folder, *sequences, results="results.json"):
    """Returns the paths of the ground truth and the results."""
    (folder / "calibration").mkdir(parents=True, exist_ok=True)
    (folder / "calibration/calibration-boat.yaml").write_text(CALIBRATION)
    true, detected = [], []
    for number, given in enumerate(sequences):
        frames = [{"id": index, "image_file_name": f"{index}L.jpg"} | own for index, own in enumerate(given["frames"])]
        found = [{"id": own["id"], "detections": own.pop("detections")} for own in frames]
        detected.append({"id": number, "frames": found})
        true.append(given | {"id": number, "path": f"/boat-{number}/frames/", "frames": frames})
        if "mask" in given:
            (folder / f"sequences/boat-{number}").mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(folder / f"sequences/boat-{number}/ignore_mask.png"), given["mask"])
            true[-1]["mask"] = None
    for name, listed in {"mods.json": true, results: detected}.items():
        (folder / name).write_text(json.dumps({"dataset": {"sequences": listed}}))
    return folder / "mods.json", folder / results


def edit(path, change):
    """`change` alters the file's list of sequences in place."""
    document = json.loads(path.read_text())
    change(document["dataset"]["sequences"])
    path.write_text(json.dumps(document))


def both(folder, *sequences):
    """The results of `mods` and of `mods-challenge`."""
    paths = write(folder, *sequences)
    return deteval.evaluate("mods", *paths), deteval.evaluate("mods-challenge", *paths)


def counts(result, setup):
    return tuple(result[f"{kind}_s{setup}"] for kind in ("TP", "FP", "FN"))


def opening():
    """A frame with one missed obstacle in the zone. It takes the number 0, which the challenge never credits."""
    return frame([box(1200, 900)])


def random_frames(seed, count, *, rows=(0, 900), found=0.8):
    """Crowded frames. Two calls that differ only in `found` have the same obstacles."""
    generator, frames = np.random.default_rng(seed), []
    for _ in range(count):
        obstacles, detections = [], []
        for _ in range(generator.integers(1, 7)):
            x, y = int(generator.integers(300)), int(generator.integers(*rows))
            width, height = (generator.choice([12, 32, 60, 110]) + generator.integers(3, size=2)).tolist()
            kind, mistaken = generator.choice(["ship", "person", "other"], 2).tolist()
            obstacles.append(box(x, y, width, height, kind, area=0.9 * width * height))
            for chance in (found, 0.3):
                shift, luck = generator.normal(0, 0.25 * width), generator.random(2)
                if luck[0] < chance:
                    detections.append(box(x + shift, y, width, height, mistaken if luck[1] < 0.3 else kind))
        frames.append(frame(obstacles, detections))
    return frames
