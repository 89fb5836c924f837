"""COCO's JSON files: annotations, and a list of results."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from deteval.data import columns
from deteval.data.arrays import Floats
from deteval.data.catalog import Classes, Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import KeyColumn, as_key
from deteval.data.predictions import Predictions
from deteval.data.shapes import boxes_round
from deteval.data.source import Source
from deteval.errors import InputError, counted, shorten
from deteval.formats.coco_shapes import ABSENT, CocoShapes, read_masks
from deteval.formats.json_file import read_json

Id = int | float | str


class Box(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    x: float
    y: float
    width: float
    height: float


class _Detection(msgspec.Struct, gc=False):
    image_id: Id
    category_id: Id
    score: float
    bbox: Box | None = None
    segmentation: msgspec.Raw = ABSENT
    keypoints: msgspec.Raw = ABSENT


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


class Category(msgspec.Struct, gc=False):
    id: Id
    name: Id | None = None


class _Dataset(msgspec.Struct):
    images: list[dict[str, Any]]
    annotations: list[_Annotation]
    categories: list[Category]


@dataclass(frozen=True)
class JsonList(Source):
    def locate(self, row: int) -> str:
        return f"{self.name}, {self.record}[{row}]"


def read_ground_truth(path: Path) -> GroundTruth:
    dataset = read_json(path, _Dataset, _ground_truth_advice)
    source, annotations = JsonList(str(path), "annotations"), dataset.annotations
    units = Units.of("image", image_entries(dataset.images, JsonList(str(path), "images")), source)
    category_ids = ids_of(dataset.categories, "id", JsonList(str(path), "categories"))
    names = [category.name for category in dataset.categories]
    classes = Classes.of(
        ((category_ids[row], str(category_ids[row] if name is None else name)) for row, name in enumerate(names)),
        source,
    )
    unit = units.index(ids_of(annotations, "image_id", source), source, "Add it to `images`.")
    boxes = boxes_of([annotation.bbox for annotation in annotations], source)

    area = np.array([annotation.area for annotation in annotations], float)
    shapes = CocoShapes(source, annotations, is_truth=True)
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
            "num_keypoints": np.array([annotation.num_keypoints for annotation in annotations], float),
        },
        warnings=_id_warnings([annotation.id for annotation in annotations if annotation.id is not None], path),
    )


def read_predictions(path: Path) -> Predictions:
    detections = read_json(path, list[_Detection], _predictions_advice)
    source = JsonList(str(path), "")
    given = [detection.bbox for detection in detections]
    shapes, extras = CocoShapes(source, detections, is_truth=False), {}
    if all(given):
        boxes = boxes_of(given, source)
    else:
        boxes, extras["area"] = _measure_shapes(shapes, given)
    # The records take far more memory than their columns, and no masks or poses are scored if the first has none.
    has_shapes = any(first.segmentation != ABSENT or first.keypoints != ABSENT for first in detections[:1])
    scores = np.fromiter(map(attrgetter("score"), detections), float, len(detections))
    return Predictions(
        source=source,
        unit=ids_of(detections, "image_id", source),
        label=ids_of(detections, "category_id", source),
        boxes=boxes,
        scores=columns.finite_column(scores, "score", "score", source),
        unread=shapes if has_shapes else None,
        extras=extras,
    )


def _measure_shapes(shapes: CocoShapes, given: Sequence[Box | None]) -> tuple[Floats, Floats]:
    """The box and area of each result. Without a `bbox` they are those of its mask, or else of its keypoints."""
    boxed = np.fromiter(map(bool, given), bool, len(given))
    masked = ~boxed & shapes.has_mask
    shapes.source.refuse(
        ~boxed & ~masked & ~shapes.has_pose,
        lambda row: "the result has no `bbox`",
        "Give one as [x, y, width, height].",
    )
    boxes = np.empty((len(given), 4))
    boxes[boxed] = boxes_of(list(filter(None, given)), shapes.source.subset(np.flatnonzero(boxed)))
    if (posed := ~boxed & ~masked).any():
        boxes[posed] = boxes_round(shapes.select(posed).keypoints)
    masks, doubts = shapes.select(masked).masks(np.full((masked.sum(), 2), np.nan))
    if doubts:
        raise InputError(f"{doubts[0]} Give the result a `bbox`.")
    boxes[masked] = masks.boxes
    areas = boxes[:, 2] * boxes[:, 3]
    areas[masked] = masks.areas
    return boxes, areas


def ids_of(records: Sequence[object], field: str, source: Source) -> KeyColumn:
    return KeyColumn.of(list(map(attrgetter(field), records)), field, source)


def boxes_of(given: Sequence[Any], source: Source) -> Floats:
    numbers = np.fromiter(chain.from_iterable(map(msgspec.structs.astuple, given)), float, 4 * len(given))
    boxes = columns.box_column(numbers.reshape(-1, 4), "xywh", source)
    columns.inverted_boxes(boxes, "xywh", source)
    return boxes


def image_entries(images: list[dict[str, Any]], source: Source) -> list[tuple[int | str, dict[str, Any]]]:
    entries = []
    for row, image in enumerate(images):
        if (key := as_key(image.get("id"))) is None:
            raise InputError(
                f"{source.locate(row)}: an image needs an `id`, a whole number or text: {shorten(str(image))}"
            )
        del image["id"]
        entries.append((key, image))
    return entries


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


def _ground_truth_advice(document: object) -> str:
    if isinstance(document, list):
        return "A list is the form of predictions: are the two arguments swapped? Ground truth comes first."
    return "COCO ground truth lists `images`, `categories` and `annotations`, each with image_id, category_id and bbox."


def _predictions_advice(document: object) -> str:
    if isinstance(document, dict) and "annotations" in document:
        return "This is the form of ground truth: are the two arguments swapped? Predictions are a plain list."
    return "COCO predictions are a list of {image_id, category_id, bbox: [x, y, width, height], score}."
