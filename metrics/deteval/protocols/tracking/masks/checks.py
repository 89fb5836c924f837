"""Refuses masks that cannot be scored."""

import numpy as np

from deteval.data.arrays import Flags, Floats, Indices
from deteval.data.catalog import Units
from deteval.data.masks import Masks
from deteval.errors import InputError
from deteval.kernels.mask_overlap import common_pixels
from deteval.kernels.overlap import overlapping_pairs
from deteval.protocols.tracking.inputs import Tracks
from deteval.protocols.tracking.masks.batches import Batch, masks_of


def mask_sizes(batch: Batch, *, boxed: bool) -> Indices:
    """The one height and width that the masks of each sequence have; 1 x 1 where nothing says."""
    sizes = batch.units.sizes[:, ::-1].copy()
    if boxed and (unknown := np.flatnonzero(np.isnan(sizes).any(axis=1))).size:
        raise InputError(
            f"{batch.truth.source.name}: the ground truth of {batch.units.name(unknown[0])!r} is boxes, so it needs "
            "the attributes `height` and `width`."
        )
    if not boxed:
        _note_first(sizes, batch.true, np.ones(len(sizes), bool))
        batch.masks[0].require_sizes(sizes[batch.true.sequence], "the sequence's first", batch.truth.source)
    _note_first(sizes, batch.predicted, np.isnan(sizes.sum(axis=1)))
    masks_of(batch.predictions).require_sizes(sizes[batch.predicted.sequence], "its sequence", batch.predictions.source)
    return np.nan_to_num(sizes, nan=1).astype(np.int32)


def _note_first(sizes: Floats, side: Tracks, wanted: Flags) -> None:
    filled = np.flatnonzero(wanted & (np.diff(side.starts) > 0))
    sizes[filled] = masks_of(side.data).sizes[side.order[side.starts[filled]]]


def refuse_overlaps(side: Tracks, masks: Masks, frame: Indices, units: Units, exempt: Flags, *, wholly: bool) -> None:
    """Masks that are `exempt` may overlap one another and, if `wholly`, any other."""
    pairs = overlapping_pairs(masks.boxes, frame, masks.boxes, frame, int(frame.max(initial=-1)) + 1)
    row, other = pairs.rows(), pairs.column
    suspect = (row > other) & ~(exempt[row] | exempt[other] if wholly else exempt[row] & exempt[other])
    row, other = row[suspect], other[suspect]
    overlapping = common_pixels(masks, row, masks, other) > 0
    rival = np.full(len(masks), -1)
    rival[row[overlapping]] = other[overlapping]
    side.data.source.refuse(
        rival >= 0,
        lambda row: (
            f"the masks of the ids {side.ids[rival[row]]!r} and {side.ids[row]!r} overlap in frame {side.frame[row]} "
            f"of {units.name(side.sequence[row])!r}"
        ),
        "Overlapping masks cannot be scored: a pixel belongs to one object at most, whatever their classes. "
        "`deteval robmots nms` or deteval.tools.non_overlap gives each pixel to the most confident mask.",
    )
