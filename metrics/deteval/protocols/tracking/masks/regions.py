"""Finds the predictions that lie in an ignore region."""

import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Indices
from deteval.data.masks import Masks
from deteval.kernels.mask_overlap import common_pixels, overlapping_masks
from deteval.kernels.pairs import starts_of
from deteval.protocols.tracking.masks.batches import Batch, masks_of
from deteval.protocols.tracking.masks.roles import EVERY_CLASS, Roles
from deteval.protocols.tracking.timeline import EPSILON


def mostly_ignored(
    batch: Batch, roles: Roles, frames: tuple[Indices, Indices], sizes: Indices, row: Array, label: Indices
) -> Flags:
    """Whether more than half of each of these predictions lies in the regions that hold for its label."""
    frame = frames[1][row]
    near = np.flatnonzero(roles.region & np.isin(frames[0], frame))
    if not len(near):
        return np.zeros(len(row), bool)
    masks = masks_of(batch.predictions).take(row)
    if roles.boxed:
        regions = rasterized(batch.truth.boxes[near], sizes[batch.true.sequence[near]])
    else:
        regions = batch.masks[0].take(near)
    everywhere = np.ones(len(near), bool)
    pairs = overlapping_masks(masks, frame, regions, frames[0][near], int(frame.max()) + 1, crowd=everywhere)
    own, holds_for = label[pairs.rows()], roles.region_label[near][pairs.column]
    pairs = pairs.where((holds_for == EVERY_CLASS) | (holds_for == own) | (own == roles.agnostic))

    owner = pairs.rows()
    share = np.zeros(len(row))
    np.maximum.at(share, owner, pairs.overlap)
    # Regions may overlap, so where several are needed to make up a half, only their union can tell.
    unsure = (share <= 0.5) & (np.bincount(owner, pairs.overlap, len(row)) >= 0.5) & (np.diff(pairs.starts) > 1)
    rows, entries = np.flatnonzero(unsure).astype(np.int32), unsure[owner]
    united = regions.take(pairs.column[entries]).unions(owner[entries], len(row))
    share[rows] = common_pixels(masks, rows, united, rows) / masks.areas[rows]
    return share > 0.5 + EPSILON


def rasterized(boxes: Floats, sizes: Indices) -> Masks:
    """The pixels that pycocotools gives `xywh` boxes: it rounds corners to fifths of a pixel, and tests the middle.

    Its own function walks the outline, and so needs memory in proportion to a box that reaches far past the image.
    """
    corners = np.trunc(5 * np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) + 0.5)
    left, top, right, bottom = np.ceil((corners - 2) / 5).clip(0, np.tile(sizes[:, ::-1], 2)).astype(np.int64).T
    columns = (right - left) * (bottom > top)
    starts = starts_of(columns)
    box = np.repeat(np.arange(len(boxes)), columns)
    column_start = (np.arange(len(box)) + (left - starts[:-1])[box]) * sizes[box, 0]
    edges = np.column_stack([column_start + top[box], column_start + bottom[box]]).astype(np.int32).ravel()
    # The columns of a box as high as the image touch, and must become one run.
    return Masks.from_edges(2 * starts, edges, sizes).unions(np.arange(len(boxes)), len(boxes))
