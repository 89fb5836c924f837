"""Makes the masks of each frame disjoint, as a submission's must be."""

from dataclasses import replace

import numpy as np

from deteval.data.arrays import Array, Flags
from deteval.data.masks import Masks
from deteval.data.predictions import Predictions
from deteval.data.selection import predicted_rows
from deteval.errors import InputError
from deteval.kernels.mask_overlap import overlapping_masks
from deteval.kernels.pairs import Pairs, starts_of
from deteval.kernels.threads import spans
from deteval.tools.detections import Detections

MAX_IOU = 0.5
# Bounds the memory that the copies of the covering masks take.
EDGES_AT_ONCE = 2_000_000


def non_overlap(detections: Predictions, max_iou: float = MAX_IOU) -> Predictions:
    """Non-maximum suppression across classes, after which each pixel goes to the most confident mask that has it.

    A mask is suppressed if its IoU with a more confident one that stays is above `max_iou`. Rows come out by frame and
    falling confidence. A mask that loses all its pixels stays, empty.
    """
    if not 0 <= max_iou <= 1:
        raise InputError(f"`max_iou` is {max_iou!r}; give a fraction from 0 to 1.")
    given = Detections.of(detections)
    # Of equally confident masks the later wins, as in the original.
    order, frame = given.by_class()[::-1], given.frames()
    order = order[np.lexsort((-given.confidence[order], frame[order]))]
    ranked, frame = predicted_rows(detections, order), frame[order]
    masks = Detections.of(ranked).masks
    masks.require_sizes(masks.sizes[np.searchsorted(frame, frame)], "another of its frame", ranked.source)

    pairs = overlapping_masks(masks, frame, masks, frame, int(frame.max(initial=-1)) + 1)
    better = pairs.where(pairs.column < pairs.rows())
    stays = _survivors(better.where(better.overlap > max_iou))
    visible = _uncovered(masks.take(stays), better.restricted(stays, stays))
    return replace(predicted_rows(ranked, np.flatnonzero(stays)), masks=visible, boxes=visible.boxes, extras={})


def _survivors(rivals: Pairs) -> Flags:
    stays = [True] * (len(rivals.starts) - 1)
    for row, rival in zip(rivals.rows().tolist(), rivals.column.tolist(), strict=True):
        stays[row] &= not stays[rival]
    return np.array(stays, bool)


def _uncovered(masks: Masks, covering: Pairs) -> Masks:
    """Each mask, less those that its row of `covering` names."""
    edges, owner = np.diff(masks.starts), covering.rows()
    work = edges + np.bincount(owner, edges[covering.column], len(masks)).astype(np.int64)
    parts = []
    for first, stop in spans(starts_of(work), EDGES_AT_ONCE):
        entries, own = slice(covering.starts[first], covering.starts[stop]), masks.take(np.arange(first, stop))
        cover = masks.take(covering.column[entries]).unions(owner[entries] - first, len(own))
        both = Masks.concatenate([cover, own]).unions(np.tile(np.arange(len(own)), 2), len(own))
        # What the union has beyond the cover begins and ends at the edges that only one of the two has.
        left = np.setxor1d(_numbered_edges(both), _numbered_edges(cover), assume_unique=True)
        starts = starts_of(np.bincount(left >> 32, minlength=len(own)))
        parts.append(Masks.from_edges(starts, (left & 0xFFFFFFFF).astype(np.int32), own.sizes))
    return Masks.concatenate(parts)


def _numbered_edges(masks: Masks) -> Array:
    return masks.edges + np.repeat(np.arange(len(masks), dtype=np.int64) << 32, np.diff(masks.starts))
