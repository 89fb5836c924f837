"""Small scenes of boxes, as arrays and as the files of each format.

An object is (image, class, xywh) with perhaps `True` for difficult; a detection is (image, class, xywh, score).
"""

import json

import numpy as np
from hypothesis import strategies as st

from deteval import GroundTruth, Predictions

IMAGES = ["a", "b", "c"]
CLASSES = ["cat", "traffic light"]
# Powers of two, so that fractions of the image turn back into the same pixels.
WIDTH, HEIGHT = 256, 128

# Few places, sizes and scores, so that rivals and ties are common.
_boxes = st.tuples(st.integers(0, 3), st.integers(0, 1), st.integers(2, 5), st.integers(2, 3))
_places = st.sampled_from(IMAGES), st.sampled_from(CLASSES), _boxes
crowded_objects = st.lists(st.tuples(*_places, st.sampled_from([False, False, True])), min_size=1, max_size=10)
crowded_detections = st.lists(st.tuples(*_places, st.sampled_from([-1, 0.3, 0.5, 0.7, 0.9])), max_size=14, unique=True)


def _columns(rows):
    return {
        "image_ids": [row[0] for row in rows],
        "labels": [row[1] for row in rows],
        "boxes": [row[2] for row in rows],
        "box_format": "xywh",
    }


def truth_of(objects, images=IMAGES, classes=CLASSES, **more):
    difficult = [any(row[3:]) for row in objects]
    return GroundTruth.from_arrays(**_columns(objects), difficult=difficult, images=images, classes=classes, **more)


def predictions_of(detections, scored=True):
    return Predictions.from_arrays(**_columns(detections), scores=[row[3] for row in detections] if scored else None)


def resampled(rows, weights):
    """Each image as often as its weight says, the copies one after the other."""
    return [
        (f"{image}{copy}", *row[1:])
        for image, weight in zip(IMAGES, weights, strict=True)
        for copy in range(weight)
        for row in rows
        if row[0] == image
    ]


def copies(weights):
    return [f"{image}{copy}" for image, weight in zip(IMAGES, weights, strict=True) for copy in range(weight)]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def write_picture(path, width=WIDTH, height=HEIGHT):
    import cv2

    path.parent.mkdir(parents=True, exist_ok=True)
    assert cv2.imwrite(str(path), np.zeros((height, width, 3), np.uint8))


def _words(*fields):
    return " ".join(map(str, fields)) + "\n"


def _corners(box):
    return box[0], box[1], box[0] + box[2], box[1] + box[3]


def _fractions(box):
    return (box[0] + box[2] / 2) / WIDTH, (box[1] + box[3] / 2) / HEIGHT, box[2] / WIDTH, box[3] / HEIGHT


def _per_image(folder, rows, line, suffix=".txt", frame="{}"):
    texts = {image: "".join(line(*row[1:]) for row in rows if row[0] == image) for image in IMAGES}
    return write(folder, {image + suffix: frame.format(text) for image, text in texts.items()})


def xml_object(label, box, difficult=False):
    tags = zip(["xmin", "ymin", "xmax", "ymax"], _corners(box), strict=True)
    corners = "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags)
    return f"<object><name>{label}</name><difficult>{difficult:d}</difficult><bndbox>{corners}</bndbox></object>"


def voc_xml(folder, objects):
    frame = f"<annotation><size><width>{WIDTH}</width><height>{HEIGHT}</height></size>{{}}</annotation>"
    return _per_image(folder / "Annotations", objects, xml_object, ".xml", frame)


def voc_text_truth(folder, objects):
    def line(label, box, difficult=False):
        return _words(label, *_corners(box), "difficult" * difficult)

    return _per_image(folder / "ground-truth", objects, line)


def voc_text_results(folder, detections):
    return _per_image(folder / "found", detections, lambda label, box, score: _words(label, score, *_corners(box)))


def devkit_results(folder, detections):
    files = {
        f"comp4_det_test_{name}.txt": "".join(
            _words(image, score, *_corners(box)) for image, label, box, score in detections if label == name
        )
        for name in CLASSES
    }
    return write(folder / "results", files)


def yolo_labels(folder, objects):
    for image in IMAGES:
        write_picture(folder / "images" / f"{image}.png")
    write(folder, {"labels/classes.txt": "\n".join(CLASSES)})
    return _per_image(folder / "labels", objects, lambda label, box: _words(CLASSES.index(label), *_fractions(box)))


def yolo_results(folder, detections):
    """Of a detector that numbers the classes in another order."""
    names = CLASSES[::-1]
    write(folder, {"run/classes.txt": "\n".join(names)})
    return _per_image(
        folder / "run", detections, lambda label, box, score: _words(names.index(label), *_fractions(box), score)
    )


def coco_truth(folder, objects):
    images = [
        {"id": 10 + index, "file_name": f"val/{image}.jpg", "width": WIDTH, "height": HEIGHT}
        for index, image in enumerate(IMAGES)
    ]
    annotations = [
        {
            "image_id": 10 + IMAGES.index(image),
            "category_id": 5 + CLASSES.index(label),
            "bbox": box,
            "iscrowd": any(hard),
        }
        for image, label, box, *hard in objects
    ]
    categories = [{"id": 5 + index, "name": name} for index, name in enumerate(CLASSES)]
    document = {"images": images, "annotations": annotations, "categories": categories}
    return write(folder, {"truth.json": json.dumps(document)}) / "truth.json"


def cascade_file(path, rows):
    by_image = {image: [row[2] for row in rows if row[0] == image] for image in IMAGES}
    text = "".join(_words(f"val/{image}.jpg", len(boxes), *np.ravel(boxes)) for image, boxes in by_image.items())
    return write(path.parent, {path.name: text}) / path.name


def score_file(path, detections):
    by_image = [[row[3] for row in detections if row[0] == image] for image in IMAGES]
    return write(path.parent, {path.name: "".join(_words(len(scores), *scores) for scores in by_image)}) / path.name
