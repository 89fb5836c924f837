"""COCO's JSON files: annotations, and a list of results."""

from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np

from deteval.data.catalog import Classes, Units
from deteval.data.columns import checked_boxes
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError, counted
from deteval.formats.cache import decode_once
from deteval.formats.coco_records import Box, Category, Id, JsonList, ids_of, image_entries
from deteval.formats.coco_results import decode_results
from deteval.formats.coco_shapes import ABSENT, CocoShapes, read_masks
from deteval.formats.json_file import decode_json
from deteval.kernels.records import number_column, number_rows


class _Annotation(msgspec.Struct, gc=False):
    image_id: Id
    category_id: Id
    bbox: Box
    id: Id | None = None
    area: float | None = None
    iscrowd: bool | int | float | None = 0
    ignore: bool | int | float | None = 0
    num_keypoints: float | None = None
    segmentation: msgspec.Raw = ABSENT
    keypoints: msgspec.Raw = ABSENT


class _Dataset(msgspec.Struct):
    images: list[dict[str, Any]]
    annotations: list[_Annotation]
    categories: list[Category]


def read_ground_truth(path: Path) -> GroundTruth:
    return decode_once(_decode_ground_truth, path)


def read_predictions(path: Path) -> Predictions:
    return decode_once(decode_results, path)


def _decode_ground_truth(stream: BinaryIO, path: Path) -> GroundTruth:
    dataset = decode_json(stream.read(), path, _Dataset, _advice)
    source, annotations = JsonList(str(path), "annotations"), dataset.annotations
    units = Units.of("image", image_entries(dataset.images, JsonList(str(path), "images")), source)
    category_ids = ids_of(dataset.categories, "id", JsonList(str(path), "categories"))
    names = [category.name for category in dataset.categories]
    classes = Classes.of(
        ((category_ids[row], str(category_ids[row] if name is None else name)) for row, name in enumerate(names)),
        source,
    )
    unit = units.index(ids_of(annotations, "image_id", source), source, "Add it to `images`.")
    boxes = checked_boxes(number_rows(annotations, "bbox", 4), "xywh", source)

    area = number_column(annotations, "area")
    shapes = CocoShapes(source, annotations, is_truth=True)
    if annotations and annotations[0].keypoints != ABSENT:
        # A file with poses is nearly always read for them. A fault in one matters only once they are asked for.
        with suppress(InputError):
            _ = shapes.keypoints
    if len(rows := np.flatnonzero(np.isnan(area))):
        unmeasured = [annotations[row] for row in rows.tolist()]
        masks, drawn, _ = read_masks(unmeasured, units.sizes[unit[rows], ::-1], source.subset(rows))
        area[rows] = np.where(drawn, masks.areas, boxes[rows, 2] * boxes[rows, 3])
    source.refuse(area < 0, lambda row: f"the area is {area[row]}", "An area cannot be negative.")
    return GroundTruth(
        source=source,
        units=units,
        classes=classes,
        unit=unit,
        label=classes.index(ids_of(annotations, "category_id", source), source, "Add it to `categories`."),
        boxes=boxes,
        unread=shapes,
        extras={
            "area": area,
            "crowd": np.array([annotation.iscrowd for annotation in annotations], bool),
            "ignore": np.array([annotation.ignore for annotation in annotations], bool),
            "num_keypoints": number_column(annotations, "num_keypoints"),
        },
        warnings=_id_warnings([annotation.id for annotation in annotations if annotation.id is not None], path),
    )


def _id_warnings(ids: list[Id], path: Path) -> list[str]:
    distinct = set(ids)
    warnings = []
    if len(distinct) < len(ids):
        warnings.append(
            f"{path}: {counted(len(ids) - len(distinct), 'annotation')} repeat another's id, as after joining files. "
            "Every one is counted; pycocotools would replace all but the last."
        )
    if 0 in distinct:
        warnings.append(
            f"{path}: an annotation has the id 0. It counts like any other; pycocotools would take its match for "
            "a false positive, and so give a lower AP."
        )
    return warnings


def _advice(document: object) -> str:
    if isinstance(document, list):
        return "A list is the form of predictions: are the two arguments swapped? Ground truth comes first."
    return "COCO ground truth lists `images`, `categories` and `annotations`, each with image_id, category_id and bbox."
