"""Video scenes as plain rows.

A true row is (video, frame, track, class, corners), and a detection (video, frame, class, score, corners).
"""

import json
import random
import warnings

import cv2
import numpy as np

import deteval

BOX = (10, 10, 59, 59)
ELSEWHERE = (500, 500, 549, 549)


def moved(box, x, y=0):
    return (box[0] + x, box[1] + y, box[2] + x, box[3] + y)


def track(frames, box=BOX, *, video="a", id=1, label="car", speed=0):
    return [(video, frame, id, label, moved(box, speed * frame)) for frame in frames]


def seen(true_rows, score=0.9):
    """A detection on each box, with scores that fall a little from one to the next."""
    return [(video, frame, label, score - n * 1e-6, box) for n, (video, frame, _, label, box) in enumerate(true_rows)]


def truth_of(rows, **extra):
    videos, frames, tracks, labels, boxes = map(list, zip(*rows, strict=True)) if rows else [[]] * 5
    return deteval.GroundTruth.from_arrays(
        sequences=videos, frames=frames, track_ids=tracks, labels=labels, boxes=boxes, box_format="xyxy", **extra
    )


def predictions_of(rows):
    videos, frames, labels, scores, boxes = map(list, zip(*rows, strict=True)) if rows else [[]] * 5
    return deteval.Predictions.from_arrays(
        sequences=videos, frames=frames, labels=labels, scores=scores, boxes=boxes, box_format="xyxy"
    )


def evaluate(true_rows, rows, **options):
    """Of arrays. Warnings are left in the result."""
    classes = sorted({row[3] for row in true_rows} | {row[2] for row in rows})
    videos = dict.fromkeys((row[0] for row in [*true_rows, *rows]), 1000)
    truth = truth_of(true_rows, classes=classes, sequence_lengths=videos)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", deteval.InputWarning)
        return deteval.evaluate("video", truth, predictions_of(rows), **options)


def write_files(folder, true_rows, rows, *, length=None, xml=False):
    """Returns the folders of the ground truth and of the predictions. Class ids count from 1."""
    truth, predictions = folder / "truth", folder / "predictions"
    truth.mkdir(parents=True), predictions.mkdir()
    ids = {name: key for key, name in enumerate(sorted({row[3] for row in true_rows} | {row[2] for row in rows}), 1)}
    (truth / "label_map.json").write_text(json.dumps({key: name for name, key in ids.items()}))
    videos = sorted({row[0] for row in [*true_rows, *rows]})
    for video in videos:
        own = [row[1:] for row in true_rows if row[0] == video]
        if xml:
            (truth / video).mkdir()
            for frame in range(length):
                (truth / video / f"{frame:06}.xml").write_text(annotation([row[1:] for row in own if row[0] == frame]))
        else:
            (truth / f"{video}.csv").write_text(_lines([(*row[:3], *row[3]) for row in own], ","))
        found = [(frame, ids[label], score, *box) for name, frame, label, score, box in rows if name == video]
        (predictions / f"{video}.txt").write_text(_lines(found, " "))
    if length and not xml:
        (truth / "video_lengths.csv").write_text(_lines([(video, length) for video in videos], ","))
    return truth, predictions


def _lines(rows, separator):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def annotation(objects):
    listed = "".join(
        f"<object><trackid>{key}</trackid><name>{name}</name><bndbox><xmax>{box[2]}</xmax><xmin>{box[0]}</xmin>"
        f"<ymax>{box[3]}</ymax><ymin>{box[1]}</ymin></bndbox><occluded>1</occluded></object>"
        for key, name, box in objects
    )
    return f"<annotation><size><width>640</width><height>600</height></size>{listed}</annotation>"


def crowded_scene(seed, videos="abc"):
    """Overlapping tracks with gaps, tied scores, thin boxes and a class without objects, in no order."""
    draw = random.Random(seed)
    true_rows, rows = [], []
    for video in videos:
        for key in range(draw.randint(1, 4)):
            x, size, first = draw.randint(-5, 25), draw.choice([4, 30, 45, 110]), draw.randint(0, 8)
            frames = [first, *(frame for frame in range(first + 1, draw.randint(5, 50)) if draw.random() < 0.9)]
            box, label = (x, 0, x + size, size), draw.choice(["car", "car", "dog"])
            true_rows += track(frames, box, video=video, id=key, label=label, speed=draw.choice([0, 0, 1, 6]))
    for video, frame, _, label, box in true_rows:
        for _ in range(draw.choice([0, 0, 1, 1, 3])):
            x, y, right, bottom = moved(box, draw.choice([0, 0, 2, 9, 20, 200]))
            found = (x, y, x if draw.random() < 0.1 else right, bottom)
            rows.append((video, frame, draw.choice([label] * 5 + ["fox"]), draw.randint(-2, 20) / 20, found))
    draw.shuffle(true_rows), draw.shuffle(rows)
    return true_rows, rows


def write_images(folder, video, images):
    (folder / video).mkdir(parents=True)
    for frame, image in enumerate(images):
        cv2.imwrite(str(folder / video / f"{frame:06}.png"), image)
    return folder


FILM_LENGTH = 60
# Blue, green and red of the object and of what lies round it, its side, and its speed. Only "plain" is favoured by
# no bias; each of the others differs from it in the attribute that it is named for.
CAST = {
    "plain": ((40, 40, 70), (45, 45, 60), 12, 2),
    "contrast": ((40, 40, 70), (0, 0, 1), 12, 2),
    "illumination": ((150, 150, 220), (160, 160, 200), 12, 2),
    "hue": ((70, 40, 40), (45, 45, 60), 12, 2),
    "size": ((40, 40, 70), (45, 45, 60), 26, 2),
    "speed": ((40, 40, 70), (45, 45, 60), 12, 0),
}


def film(folder):
    """A video of one object for each member of the cast. Returns the true rows, and the folder of the images."""
    true_rows = []
    for video, (colour, backdrop, side, speed) in CAST.items():
        own = track(range(FILM_LENGTH), (8, 10, 7 + side, 9 + side), video=video, speed=speed)
        images = np.full((FILM_LENGTH, 50, 170, 3), backdrop, np.uint8)
        for image, (*_, (left, top, right, bottom)) in zip(images, own, strict=True):
            image[top : bottom + 1, left : right + 1] = colour
        write_images(folder, video, images)
        true_rows += own
    return true_rows, folder
