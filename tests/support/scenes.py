"""COCO and MOTChallenge input, spelt out or drawn at random."""

import json

import numpy as np
from hypothesis import strategies as st

import deteval

CLASSES = {1: "cat", 2: "dog", 5: "fox"}


def coco_truth(objects, images=(1, 2), classes=CLASSES):
    """`objects` are (image, class, box), perhaps followed by a dict of further keys."""
    annotations = [
        {
            "id": number,
            "image_id": image,
            "category_id": label,
            "bbox": list(box),
            "area": box[2] * box[3],
            "iscrowd": 0,
        }
        | dict(*extra)
        for number, (image, label, box, *extra) in enumerate(objects, 1)
    ]
    return {
        "images": [{"id": image, "file_name": f"{image}.jpg", "width": 640, "height": 480} for image in images],
        "categories": [{"id": label, "name": name} for label, name in classes.items()],
        "annotations": annotations,
    }


def coco_results(detections):
    """`detections` are (image, class, box, score)."""
    return [
        {"image_id": image, "category_id": label, "bbox": list(box), "score": score}
        for image, label, box, score in detections
    ]


def write_coco(folder, truth, results):
    paths = folder / "truth.json", folder / "results.json"
    for path, content in zip(paths, (truth, results), strict=True):
        path.write_text(json.dumps(content))
    return paths


def truth_from_arrays(truth):
    def column(key):
        return [annotation[key] for annotation in truth["annotations"]]

    return deteval.GroundTruth.from_arrays(
        image_ids=column("image_id"),
        boxes=column("bbox"),
        box_format="xywh",
        labels=column("category_id"),
        areas=column("area"),
        crowd=column("iscrowd"),
        images=[image["id"] for image in truth["images"]],
        classes={category["id"]: category["name"] for category in truth["categories"]},
        attributes={image["id"]: image for image in truth["images"]},
    )


def predictions_from_arrays(results):
    image_ids, labels, boxes, scores = (
        [result[key] for result in results] for key in ("image_id", "category_id", "bbox", "score")
    )
    return deteval.Predictions.from_arrays(
        image_ids=image_ids, boxes=boxes, box_format="xywh", labels=labels, scores=scores
    )


def score_coco(truth, results, **options):
    return deteval.evaluate("coco", truth_from_arrays(truth), predictions_from_arrays(results), **options)


# A coarse grid makes equal overlaps common, and these sides put areas on both ends of each size range.
_boxes = st.tuples(*[st.integers(0, 4).map(lambda step: 16 * step)] * 2, *[st.sampled_from([8, 32, 48, 96, 112])] * 2)
_nudges = st.tuples(*[st.sampled_from([0, 0, 0, 4, 8, -4, 1.5])] * 4)


def _nudged(box, nudge):
    return [value + step for value, step in zip(box, nudge, strict=True)]


@st.composite
def coco_scenes(draw):
    """With ties in score and overlap, crowds, wrong classes, duplicates and empty images."""
    images = draw(st.lists(st.integers(1, 30), min_size=1, max_size=4, unique=True))
    image, label = st.sampled_from(images), st.sampled_from([1, 1, 1, 2, 5])
    extra = st.sampled_from([{}, {}, {}, {"iscrowd": 1}, {"area": 1024}])
    objects = draw(st.lists(st.tuples(image, label, _boxes, extra), max_size=12))
    score = st.sampled_from([0.2, 0.5, 0.5, 0.9]) | st.floats(-1, 2)
    detections = draw(st.lists(st.tuples(image, label, _boxes, score), max_size=5))
    for place, own, box, _ in objects:
        for _ in range(draw(st.integers(0, 3))):
            detections.append((place, draw(st.just(own) | label), _nudged(box, draw(_nudges)), draw(score)))
    results = coco_results(draw(st.permutations(detections)))
    # Exact repeats could make an image look as if it had been added twice, which is refused.
    for number, result in enumerate(results[:]):
        if result in results[:number]:
            result["score"] += 1e-3 * number
    return coco_truth(objects, images), results


class Detectors:
    """A test set, and any number of equally good detectors for it. Some objects are hard for all of them."""

    def __init__(self, images, classes, seed):
        self.random = np.random.default_rng(seed)
        self.image = np.repeat(np.arange(images), self.random.integers(1, 8, images))
        frequency = 1 / np.arange(4, classes + 4)
        self.label = self.random.choice(classes, len(self.image), p=frequency / frequency.sum())
        size = self.random.uniform(20, 150, (len(self.image), 2))
        self.boxes = np.hstack([self.random.uniform(0, 600, size.shape), size])
        self.ease = self.random.uniform(0.6, 1, len(self.image))
        self.truth = deteval.GroundTruth.from_arrays(
            image_ids=self.image, boxes=self.boxes, box_format="xywh", labels=self.label, classes=range(classes)
        )

    def run(self, recall=1.0):
        """`recall` scales the chance of finding each object."""
        random = self.random
        found = np.flatnonzero(random.random(len(self.image)) < self.ease * recall)
        false = random.integers(len(self.image), size=len(self.image) // 2)
        rows = np.r_[found, false]
        spread = np.r_[np.full(len(found), 0.05), np.full(len(false), 0.3)][:, None]
        boxes = np.abs(
            self.boxes[rows] + random.normal(size=(len(rows), 4)) * spread * np.tile(self.boxes[rows, 2:], 2)
        )
        scores = np.r_[random.beta(4, 2, len(found)), random.beta(2, 4, len(false))]
        predictions = deteval.Predictions.from_arrays(
            image_ids=self.image[rows], boxes=boxes, box_format="xywh", labels=self.label[rows], scores=scores
        )
        return deteval.evaluate("coco", self.truth, predictions)


def write_mot(folder, sequences):
    """`sequences` maps a name to (length, true rows, predicted rows). Rows may stop after the box."""
    (folder / "tracker").mkdir(parents=True)
    for name, (length, truth, predicted) in sequences.items():
        (folder / "gt" / name / "gt").mkdir(parents=True)
        (folder / "gt" / name / "seqinfo.ini").write_text(f"[Sequence]\nname={name}\nseqLength={length}\n")
        (folder / "gt" / name / "gt" / "gt.txt").write_text(mot_text(truth, (1, 1, 1)))
        (folder / "tracker" / f"{name}.txt").write_text(mot_text(predicted))
    return folder / "gt", folder / "tracker"


def mot_text(rows, tail=(1, -1, -1, -1)):
    return "".join(",".join(map(str, [*row, *tail[len(row) - 6 :]])) + "\n" for row in rows)


def walker(track, frames, x=0):
    return [(frame, track, x, 0, 50, 100) for frame in frames]


def score_mot(sequences, **options):
    """The same input as `write_mot`'s, through arrays."""

    def columns(side):
        rows = [(name, *row) for name, parts in sequences.items() for row in parts[side]]
        place = {key: [row[index] for row in rows] for index, key in enumerate(["sequences", "frames", "track_ids"])}
        return rows, place | {"boxes": [row[3:7] for row in rows], "box_format": "xywh"}

    rows, true_columns = columns(1)
    truth = deteval.GroundTruth.from_arrays(
        **true_columns,
        ignore=[row[7:8] == (0,) for row in rows],
        labels=[row[8] if len(row) > 8 else 1 for row in rows],
        sequence_lengths={name: parts[0] for name, parts in sequences.items()},
    )
    return deteval.evaluate("mot", truth, deteval.Predictions.from_arrays(**columns(2)[1]), **options)


@st.composite
def mot_scenes(draw, most_tracks=5):
    """With identical boxes, symmetric layouts, switches, distractors, empty frames and empty sides."""
    box = st.tuples(
        st.integers(0, 5).map(lambda step: 10 * step), st.sampled_from([0, 0, 10]), st.just(40), st.just(40)
    )
    role = st.sampled_from([(1, 1)] * 6 + [(0, 1), (0, 7), (0, 3), (1, 8), (0, 6)])
    ids = st.lists(st.integers(0, most_tracks), max_size=most_tracks, unique=True)
    sequences = {}
    for name in ["a", "b"][: draw(st.integers(1, 2))]:
        length = draw(st.integers(1, 6))
        truth = [(frame, track, *draw(box), *draw(role)) for frame in range(1, length + 1) for track in draw(ids)]
        predicted = [(frame, track, *draw(box)) for frame in range(1, length + 1) for track in draw(ids)]
        sequences[name] = (length, draw(st.permutations(truth)), draw(st.permutations(predicted)))
    return sequences
