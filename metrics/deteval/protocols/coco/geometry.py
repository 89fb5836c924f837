"""What is compared for each `iou_type`: boxes, masks or poses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Indices
from deteval.data.digest import row_hashes
from deteval.data.ground_truth import GroundTruth
from deteval.data.masks import Masks
from deteval.data.predictions import Predictions
from deteval.errors import InputError, counted
from deteval.kernels.keypoints import similar_poses
from deteval.kernels.mask_overlap import overlapping_masks
from deteval.kernels.overlap import overlapping_pairs
from deteval.kernels.pairs import Pairs
from deteval.kernels.threads import run_both
from deteval.protocols.coco.options import CocoOptions

Side = TypeVar("Side", GroundTruth, Predictions)
_MEND = "Give them for every record, or use iou_type='bbox' for boxes."


def with_shapes(truth: GroundTruth, predictions: Predictions, options: CocoOptions) -> tuple[GroundTruth, Predictions]:
    """The inputs with the masks or keypoints that `iou_type` needs, decoded and checked."""
    if options.iou_type == "keypoints":
        truth, predictions = _with_keypoints(truth, options.sigmas), _with_keypoints(predictions, options.sigmas)
        doubt = truth.source.describe(
            _unlabelled(truth) == _flagged(truth),
            lambda row: f"`num_keypoints` is {truth.extras['num_keypoints'][row]:g}, which the flags contradict",
            "As in pycocotools, an object has to be found if `num_keypoints` is not 0.",
        )
        return replace(truth, warnings=[*truth.warnings, doubt]) if doubt else truth, predictions
    if options.iou_type == "segm":
        unit, sizes = truth.units.index(predictions.unit, predictions.source), truth.units.sizes[:, ::-1].copy()
        # Drawing polygons holds the GIL, and decoding RLE does not.
        truth, predictions = run_both(
            partial(_with_masks, truth, sizes.take(truth.unit, axis=0)),
            partial(_with_masks, predictions, sizes.take(unit, axis=0)),
            len(predictions),
        )
        _require_image_sizes(truth, truth.unit, sizes)
        _require_image_sizes(predictions, unit, sizes)
    return truth, predictions


def _with_masks(side: Side, image_sizes: Floats) -> Side:
    masks, warnings = side.masks, list(side.warnings)
    if masks is None and side.unread is not None:
        masks, doubts = side.unread.masks(image_sizes)
        warnings += doubts
    if masks is None and len(side):
        raise InputError(f"{side.source.name}: there are no masks, which iou_type='segm' compares. {_MEND}")
    return replace(side, masks=Masks.concatenate([]) if masks is None else masks, warnings=warnings)


def _require_image_sizes(side: GroundTruth | Predictions, unit: Indices, image_sizes: Floats) -> None:
    """An image of unknown size gets that of one of its masks, to which the others are then held."""
    masks = _masks(side)
    unsized = np.flatnonzero(np.isnan(image_sizes.sum(axis=1))[unit])[::-1]
    image_sizes[unit[unsized]] = masks.sizes[unsized]
    masks.require_sizes(image_sizes.take(unit, axis=0), "its image", side.source)


def _with_keypoints(side: Side, sigmas: Sequence[float]) -> Side:
    if not len(side):
        return replace(side, keypoints=np.zeros((0, len(sigmas), 3)))
    keypoints = side.unread.keypoints if side.keypoints is None and side.unread is not None else side.keypoints
    if keypoints is None:
        raise InputError(f"{side.source.name}: there are no keypoints, which iou_type='keypoints' compares. {_MEND}")
    if keypoints.shape[1] != len(sigmas):
        raise InputError(
            f"{side.source.name}: a pose has {counted(keypoints.shape[1], 'keypoint')}, but there are sigmas for "
            f"{len(sigmas)}. Give the option `keypoint_sigmas` one for each keypoint; the default is for COCO's 17."
        )
    return replace(side, keypoints=keypoints)


def areas(side: GroundTruth | Predictions) -> Floats:
    return side.extras["area"] if "area" in side.extras else side.boxes[:, 2] * side.boxes[:, 3]


def uncounted(truth: GroundTruth, options: CocoOptions) -> Flags:
    """The objects that need not be found: crowds and, for poses, those without labelled keypoints."""
    crowd: Flags = truth.flags("crowd")
    return crowd | _unlabelled(truth) if options.iou_type == "keypoints" else crowd


def _unlabelled(truth: GroundTruth) -> Flags:
    stated = truth.extras.get("num_keypoints", np.full(len(truth), np.nan))
    return np.where(np.isnan(stated), ~_flagged(truth), stated == 0)


def _flagged(truth: GroundTruth) -> Flags:
    flagged: Flags = np.einsum("rk->r", _keypoints(truth)[..., 2] > 0)  # `any`, which is slow along a short axis
    return flagged


def shape_columns(truth: GroundTruth, options: CocoOptions) -> list[Array]:
    """All of each object's shape that bears on the numbers, for hashing."""
    if options.iou_type == "segm":
        return [_masks(truth).hashes, *_masks(truth).sizes.T]
    if options.iou_type == "keypoints":
        points = _keypoints(truth).reshape(-1, 3)
        position = np.tile(np.arange(len(options.sigmas)), len(truth))
        hashes = row_hashes([position, points[:, 0], points[:, 1]], len(points)) * (points[:, 2] > 0)
        return [hashes.reshape(-1, len(options.sigmas)).sum(axis=1), *truth.boxes.T, uncounted(truth, options)]
    return list(truth.boxes.T)


def overlaps(
    truth: GroundTruth, true_rows: Array, predictions: Predictions, unit: Indices, floor: float, options: CocoOptions
) -> Pairs:
    """Of the predictions, in the images `unit` or -1 for none, with the objects `true_rows`."""
    true_unit, crowd, images = truth.unit[true_rows], truth.flags("crowd")[true_rows], len(truth.units)
    if options.iou_type == "segm":
        true_masks = _masks(truth).take(true_rows)
        return overlapping_masks(_masks(predictions), unit, true_masks, true_unit, images, floor=floor, crowd=crowd)
    boxes = truth.boxes[true_rows]
    if options.iou_type == "keypoints":
        return similar_poses(
            _keypoints(predictions), unit, _keypoints(truth)[true_rows], true_unit, images,
            boxes=boxes, areas=areas(truth)[true_rows], sigmas=np.array(options.sigmas), floor=floor,
        )  # fmt: skip
    return overlapping_pairs(predictions.boxes, unit, boxes, true_unit, images, floor=floor, crowd=crowd)


def _masks(side: GroundTruth | Predictions) -> Masks:
    assert side.masks is not None, "with_shapes comes first"
    return side.masks


def _keypoints(side: GroundTruth | Predictions) -> Floats:
    assert side.keypoints is not None, "with_shapes comes first"
    return side.keypoints
