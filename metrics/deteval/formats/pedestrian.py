"""CityPersons' JSON ground truth, with or without the occlusion ratios. Detections are COCO's list of results."""

from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np

from deteval.data.arrays import Array
from deteval.data.catalog import Classes, Units
from deteval.data.columns import checked_boxes
from deteval.data.ground_truth import GroundTruth
from deteval.formats.cache import decode_once
from deteval.formats.coco import read_predictions
from deteval.formats.coco_records import Box, Category, Id, JsonList, ids_of, image_entries
from deteval.formats.json_file import decode_json
from deteval.kernels.records import number_rows

__all__ = ["OCCLUSION_RATIOS", "PEDESTRIAN_ID", "read_ground_truth", "read_predictions"]

PEDESTRIAN_ID = 1
OCCLUSION_RATIOS = ("inst_vis_ratio", "env_occl_ratio", "crowd_occl_ratio")


class _Annotation(msgspec.Struct, gc=False):
    image_id: Id
    bbox: Box
    category_id: Id = PEDESTRIAN_ID
    ignore: bool | int | float | None = 0
    height: float | None = None
    vis_ratio: float | None = None
    inst_vis_ratio: float | None = None
    env_occl_ratio: float | None = None
    crowd_occl_ratio: float | None = None
    instance_id: Any = None  # only label images need it


class _Dataset(msgspec.Struct):
    images: list[dict[str, Any]]
    annotations: list[_Annotation]
    categories: list[Category] = []


def read_ground_truth(path: Path) -> GroundTruth:
    """A measure that an annotation lacks is NaN. Whether it is needed depends on the setting."""
    return decode_once(_decode_ground_truth, path)


def _decode_ground_truth(stream: BinaryIO, path: Path) -> GroundTruth:
    dataset = decode_json(stream.read(), path, _Dataset, _advice)
    source, annotations = JsonList(str(path), "annotations"), dataset.annotations
    for image in dataset.images:
        if "im_name" in image:
            image["file_name"] = image["im_name"]
    units = Units.of("image", image_entries(dataset.images, JsonList(str(path), "images")), source)
    categories = dataset.categories or [Category(PEDESTRIAN_ID, "pedestrian")]
    ids = ids_of(categories, "id", JsonList(str(path), "categories"))
    classes = Classes.of(((ids[row], str(each.name or ids[row])) for row, each in enumerate(categories)), source)

    def column(field: str, dtype: type = float) -> Array:
        return np.array(list(map(attrgetter(field), annotations)), dtype)

    extras = {"ignore": column("ignore", bool), "height": column("height"), "vis_ratio": column("vis_ratio")}
    if any(ratios != (None, None, None) for ratios in map(attrgetter(*OCCLUSION_RATIOS), annotations)):
        extras |= {name: column(name) for name in OCCLUSION_RATIOS}
    extras["instance_id"] = np.array([_pixel_value(each.instance_id) for each in annotations], float)
    return GroundTruth(
        source=source,
        units=units,
        classes=classes,
        unit=units.index(ids_of(annotations, "image_id", source), source, "Add it to `images`."),
        label=classes.index(ids_of(annotations, "category_id", source), source, "Add it to `categories`."),
        boxes=checked_boxes(number_rows(annotations, "bbox", 4), "xywh", source),
        extras=extras,
    )


def _pixel_value(given: object) -> float | None:
    return given if isinstance(given, (int, float)) and 0 <= given < 2**32 else None


def _advice(document: object) -> str:
    if isinstance(document, list):
        return "A list is the form of detections: are the two files swapped?"
    return "Pedestrian ground truth lists `images` and `annotations`, each with image_id, bbox, height and vis_ratio."
