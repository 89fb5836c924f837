"""Random masks, and pycocotools' view of them."""

import json

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocotools import mask as coco_mask

import deteval

sizes = st.tuples(st.integers(1, 12), st.integers(1, 12))


@st.composite
def bitmaps(draw, size):
    """Noise, or a rectangle, or what they share."""
    noise, rectangle = draw(arrays(bool, size)), np.zeros(size, bool)
    rectangle[draw(st.slices(size[0])), draw(st.slices(size[1]))] = True
    return draw(st.sampled_from([noise, rectangle, noise & rectangle]))


def bitmap_lists(most=6):
    return sizes.flatmap(lambda size: st.lists(bitmaps(size), min_size=1, max_size=most))


def rle_of(bitmap):
    """As it stands in a JSON file."""
    encoded = coco_mask.encode(np.asfortranarray(bitmap, np.uint8))
    return {"size": list(bitmap.shape), "counts": encoded["counts"].decode()}


def counts_of(bitmap):
    flips = np.flatnonzero(np.diff(bitmap.ravel("F"), prepend=False))
    return np.diff(flips, prepend=0, append=bitmap.size).tolist()


def rectangle(x, y, width, height, size=(20, 30)):
    bitmap = np.zeros(size, bool)
    bitmap[y : y + height, x : x + width] = True
    return bitmap


def dataset(annotations, images=1, size=(20, 30), classes=1):
    """COCO ground truth. An annotation is in image 1 and class 1 unless it says otherwise."""
    defaults = {"image_id": 1, "category_id": 1, "iscrowd": 0, "bbox": [0, 0, 10, 10], "area": 100}
    return {
        "images": [{"id": image + 1, "height": size[0], "width": size[1]} for image in range(images)],
        "categories": [{"id": label + 1, "name": f"class{label + 1}"} for label in range(classes)],
        "annotations": [defaults | {"id": row + 1} | annotation for row, annotation in enumerate(annotations)],
    }


def result(**fields):
    return {"image_id": 1, "category_id": 1, "score": 0.9} | fields


def evaluate_files(folder, truth, results, iou_type, *, indent=None, **options):
    for name, content in {"truth.json": truth, "results.json": results}.items():
        (folder / name).write_text(json.dumps(content, indent=indent))
    return deteval.evaluate("coco", folder / "truth.json", folder / "results.json", iou_type=iou_type, **options)
