"""What label images add: the occlusion ratios, each category's average shape, and what lies under the ghosts."""

import dataclasses
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from deteval.data import columns
from deteval.data.arrays import Array, Floats, Indices, Integers
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.data.source import Source
from deteval.errors import InputError, InputWarning
from deteval.files import PathLike
from deteval.formats.pedestrian import OCCLUSION_RATIOS
from deteval.formats.pedestrian_labels import CLASSES, OCCLUDER_IDS, PERSON_IDS, LabelImages
from deteval.kernels.ordering import order_by_group
from deteval.protocols.pedestrian import Pedestrian, matching
from deteval.protocols.pedestrian.categories import GHOST, MISS_NAMES
from deteval.protocols.pedestrian.inputs import Annotations, is_enriched, pedestrians_and_regions
from deteval.protocols.shared.class_pairing import pair_classes
from deteval.protocols.shared.image_pairing import pair_entries

SHAPE_SIZE = 250
Group = tuple[int, Integers]  # an image, and its rows


def occlusion_ratios(
    instances: ArrayLike,
    semantics: ArrayLike,
    *,
    boxes: ArrayLike,
    box_format: columns.BoxFormat,
    instance_ids: ArrayLike,
    person_ids: Collection[int] = PERSON_IDS,
    occluder_ids: Collection[int] = OCCLUDER_IDS,
) -> dict[str, Floats]:
    """The three ratios of one picture's pedestrians, under the names that `GroundTruth.from_arrays` takes.

    Pedestrian i is the pixels of `instances` that equal `instance_ids[i]`. The other ids are values of `semantics`.
    """
    source = Source("occlusion_ratios")
    instance, semantic = np.asarray(instances), np.asarray(semantics)
    if instance.ndim != 2 or instance.shape != semantic.shape:
        raise InputError(
            f"The instance and semantic labels have the shapes {instance.shape} and {semantic.shape}; "
            "give two images of one size, with one id for each pixel."
        )
    if both := set(person_ids) & set(occluder_ids):
        raise InputError(f"The class ids {sorted(both)} are given both as persons and as occluders.")
    xywh = columns.box_column(boxes, box_format, source)
    columns.inverted_boxes(xywh, box_format, source)
    ids = columns.finite_column(instance_ids, "instance_ids", "instance id", source)
    columns.require_equal_lengths(source, boxes=xywh, instance_ids=ids)

    ratios = np.zeros((len(OCCLUSION_RATIOS), len(ids)))
    for row, box in enumerate(xywh):
        own, classes = _crop(instance, box) == ids[row], _crop(semantic, box)
        persons = np.isin(classes, list(person_ids))
        if own.any() and not (own & persons).any():
            raise InputError(
                f"The pixels of the instance {ids[row]:.0f} have the classes {np.unique(classes[own]).tolist()}, and "
                f"persons are taken to be {sorted(person_ids)}. Give the class ids of persons and of occluders."
            )
        if own.size:
            others = (persons & ~own).sum()
            hiding = np.isin(classes, list(occluder_ids))
            ratios[:, row] = own.mean(), hiding.mean(), others / max(others + own.sum(), 1)
    return {f"{name}s": values for name, values in zip(OCCLUSION_RATIOS, ratios, strict=True)}


def with_occlusion_ratios(
    truth: GroundTruth,
    labels: PathLike,
    *,
    person_ids: Collection[int] = PERSON_IDS,
    occluder_ids: Collection[int] = OCCLUDER_IDS,
    progress: Callable[[list[Group]], Iterable[Group]] = iter,
) -> GroundTruth:
    """The ground truth with the ratios of its pedestrians, from the label images below the folder `labels`."""
    images = LabelImages(labels, truth.units)
    rows = np.flatnonzero(pedestrians_and_regions(truth)[0])
    ids = _instance_ids(truth, rows)
    ratios = {name: np.full(len(truth), np.nan) for name in OCCLUSION_RATIOS}
    for unit, own in progress(_by_image(rows, truth.unit, len(truth.units))):
        pair = images.read(unit, "instanceIds"), images.read(unit, "labelIds")
        try:
            measured = occlusion_ratios(
                *pair,
                boxes=truth.boxes[own],
                box_format="xywh",
                instance_ids=ids[own],
                person_ids=person_ids,
                occluder_ids=occluder_ids,
            )
        except InputError as error:
            raise InputError(f"{labels}, picture {truth.units.name(unit)!r}: {error}") from None
        for name, values in ratios.items():
            values[own] = measured[f"{name}s"]

    unseen = ratios["inst_vis_ratio"] == 0
    if message := truth.source.describe(
        unseen,
        lambda row: f"no pixel in the box has the instance id {ids[row]:.0f}",
        "Unless the pedestrian is wholly hidden, the ids or the label images are the wrong ones.",
    ):
        if unseen[rows].all():
            raise InputError(message)
        warnings.warn(message, InputWarning, stacklevel=2)
    return dataclasses.replace(truth, extras={**truth.extras, **ratios})


def average_shapes(truth: GroundTruth, labels: PathLike, **options: Any) -> dict[str, Floats]:
    """For each category that has anyone, the share of its counted pedestrians that is visible at each pixel."""
    if not is_enriched(truth):
        raise InputError(f"{truth.source.name}: categories need the occlusion ratios. See with_occlusion_ratios.")
    images = LabelImages(labels, truth.units)
    annotations = Annotations.of(truth, Pedestrian().parse_options(options))
    ids = _instance_ids(truth, annotations.rows[annotations.counted])[annotations.rows]
    sums = {category: np.zeros((SHAPE_SIZE, SHAPE_SIZE)) for category in MISS_NAMES}
    for unit, rows in _by_image(np.flatnonzero(annotations.counted), annotations.unit, len(truth.units)):
        instances = images.read(unit, "instanceIds")
        for row in rows.tolist():
            sums[annotations.category[row]] += _centred(_crop(instances, annotations.boxes[row]) == ids[row])
    sizes = Counter(annotations.category.tolist())
    return {name: sums[category] / sizes[category] for category, name in MISS_NAMES.items() if sizes[category]}


def ghost_classes(
    truth: GroundTruth,
    predictions: Predictions,
    labels: PathLike,
    *,
    min_score: float = 0.1,
    classes: Mapping[int, str] = CLASSES,
    **options: Any,
) -> dict[str, int]:
    """How many ghost detections mostly show each of `classes`, and how many something `other`."""
    images = LabelImages(labels, truth.units)
    parsed = Pedestrian().parse_options(options)
    paired = pair_classes(truth, pair_entries(truth, predictions), parsed.class_map)
    matched = matching.match(truth, paired, parsed, [])
    detections = matched.detections
    ghosts = np.flatnonzero((matched.kind == GHOST) & (detections.scores >= min_score))
    counts = dict.fromkeys([*classes.values(), "other"], 0)
    for unit, rows in _by_image(ghosts, detections.unit, len(truth.units)):
        semantics = images.read(unit, "labelIds")
        for box in detections.boxes[rows]:
            pixels, areas = np.bincount(_crop(semantics, box).ravel()), dict.fromkeys(counts, 0)
            for value in np.flatnonzero(pixels).tolist():
                areas[classes.get(value, "other")] += pixels[value]
            counts[max(areas, key=areas.__getitem__) if len(pixels) else "other"] += 1
    return counts


def _instance_ids(truth: GroundTruth, rows: Integers) -> Array:
    ids = truth.extras.get("instance_id", np.full(len(truth), np.nan))
    truth.source.refuse(
        np.isnan(ids) & np.isin(np.arange(len(truth)), rows),
        lambda row: "`instance_id` is missing, or not a pixel's value",
        "It is the number that the pedestrian's pixels have in the instance image.",
    )
    return ids


def _by_image(rows: Integers, unit: Indices, units: int) -> list[Group]:
    order, starts = order_by_group(unit[rows], units)
    return [(image, rows[order[starts[image] : starts[image + 1]]]) for image in np.unique(unit[rows]).tolist()]


def _crop(image: Array, box: Floats) -> Array:
    """The part of the box that is within the image, to the nearest pixel."""
    (left, top), (right, bottom) = np.clip([box[:2], box[:2] + box[2:]], 0, image.shape[::-1]).round().astype(int)
    return image[top:bottom, left:right]


def _centred(mask: Array) -> Floats:
    """Scaled to the square's height, or to its width if it lies flat."""
    import cv2

    square = np.zeros((SHAPE_SIZE, SHAPE_SIZE))
    if mask.size:
        height, width = (max(round(SHAPE_SIZE * side / max(mask.shape)), 1) for side in mask.shape)
        top, left = (SHAPE_SIZE - height) // 2, (SHAPE_SIZE - width) // 2
        square[top : top + height, left : left + width] = cv2.resize(mask.astype(float), (width, height))
    return square
