"""The `segmentation` and `keypoints` of COCO records, which stay undecoded until something needs them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import msgspec
import numpy as np

from deteval.data.arrays import Flags, Floats
from deteval.data.masks import Masks
from deteval.data.polygons import FEWEST_NUMBERS
from deteval.data.shapes import keypoint_column, mixed_masks
from deteval.data.source import Source
from deteval.errors import InputError
from deteval.kernels.threads import run_each

ABSENT = msgspec.Raw(b"null")
# Few enough that their Python objects stay in the processor's cache.
RECORDS_PER_TASK = 2048
Decoded = TypeVar("Decoded")


class _RunLengths(msgspec.Struct, gc=False):
    size: tuple[float, float]
    counts: str | list[float]


_SEGMENTATION = msgspec.json.Decoder(_RunLengths | list[list[float]] | None)
_KEYPOINTS = msgspec.json.Decoder(list[float] | None)


@dataclass(eq=False)
class CocoShapes:
    """Each list has the undecoded JSON of every record. With `is_truth`, a record may go without keypoints."""

    source: Source
    segmentations: Sequence[msgspec.Raw]
    poses: Sequence[msgspec.Raw]
    is_truth: bool
    _masks: tuple[Masks, list[str]] | None = field(default=None, init=False)

    @cached_property
    def has_mask(self) -> Flags:
        return np.fromiter(map(ABSENT.__ne__, self.segmentations), bool, len(self.segmentations))

    @cached_property
    def has_pose(self) -> Flags:
        return np.fromiter(map(ABSENT.__ne__, self.poses), bool, len(self.poses))

    def select(self, keep: Flags) -> "CocoShapes":
        if keep.all():
            return self
        rows = np.flatnonzero(keep).tolist()
        segmentations, poses = ([raws[row] for row in rows] for raws in (self.segmentations, self.poses))
        return CocoShapes(self.source.subset(rows), segmentations, poses, self.is_truth)

    def masks(self, image_sizes: Floats) -> tuple[Masks, list[str]]:
        if self._masks is None:
            self._masks = self._read_masks(image_sizes)
        return self._masks

    def _read_masks(self, image_sizes: Floats) -> tuple[Masks, list[str]]:
        mend = "iou_type='segm' compares masks; use 'bbox' for boxes."
        self.source.refuse(~self.has_mask, lambda row: "there is no `segmentation`", mend)
        masks, drawn, hollow = read_masks(self.segmentations, image_sizes, self.source)
        if len(masks) and not drawn.any():
            raise InputError(f"{self.source.name}: every `segmentation` is empty. {mend}")
        doubt = self.source.describe(
            hollow,
            lambda row: "the polygon is empty, or has a ring of fewer than three points",
            "Such a ring covers no pixel, and a mask without pixels matches nothing.",
        )
        return masks, [doubt] if doubt else []

    @cached_property
    def keypoints(self) -> Floats:
        mend = "iou_type='keypoints' needs x, y and a flag for each keypoint, and as many keypoints in every record."
        parts: list[Floats] = []
        lengths: list[int] = []
        for rows in _tasks(len(self.poses)):
            poses = [pose or [] for pose in _decode(_KEYPOINTS, self.poses, rows, "keypoints", self.source)]
            lengths += map(len, poses)
            parts.append(np.fromiter(chain.from_iterable(poses), float))
        length = np.array(lengths, np.int64)
        usual = np.bincount(length[length > 0], minlength=1).argmax()
        if not (self.is_truth and usual):
            self.source.refuse(length == 0, lambda row: "there are no `keypoints`", mend)
        odd = (length % 3 > 0) | ((length > 0) & (length != usual))
        self.source.refuse(odd, lambda row: f"`keypoints` has {length[row]} numbers", mend)
        numbers = np.zeros((len(length), usual or 3))
        numbers[length > 0] = np.concatenate([[], *parts]).reshape(-1, usual or 3)
        return keypoint_column(numbers, self.source)


def read_masks(segmentations: Sequence[msgspec.Raw], image_sizes: Floats, source: Source) -> tuple[Masks, Flags, Flags]:
    """The masks, which of them are RLE or have a proper ring, and which are polygons with none or an improper one.

    `image_sizes` is the height and width of each record's image, NaN if unknown.
    """
    drawn, hollow = np.ones(len(segmentations), bool), np.zeros(len(segmentations), bool)

    def read(rows: range) -> Masks:
        decoded: list[Any] = _decode(_SEGMENTATION, segmentations, rows, "segmentation", source)
        place = source.subset(rows)
        if all(type(mask) is _RunLengths and type(mask.counts) is str for mask in decoded):
            return Masks.from_strings([mask.counts for mask in decoded], [mask.size for mask in decoded], place)
        contents: list[Any] = []
        sizes = image_sizes[rows.start : rows.stop].copy()
        for row, mask in zip(rows, decoded, strict=True):
            if isinstance(mask, _RunLengths):
                sizes[row - rows.start] = mask.size
                contents.append(mask.counts if isinstance(mask.counts, str) else np.array(mask.counts))
            else:
                proper = [len(ring) >= FEWEST_NUMBERS for ring in mask or ()]
                drawn[row], hollow[row] = any(proper), not proper or not all(proper)
                contents.append(mask or [])
        place.refuse(
            np.isnan(sizes.sum(axis=1)) & drawn[rows],
            lambda row: "a polygon cannot be drawn without the size of its image",
            "Give every image its `width` and `height`, and every result with a polygon its `bbox`.",
        )
        return mixed_masks(contents, np.nan_to_num(sizes, nan=1), place)

    return Masks.concatenate(run_each(read, _tasks(len(segmentations)), 20 * len(segmentations))), drawn, hollow


def _tasks(records: int) -> list[range]:
    return [range(first, min(first + RECORDS_PER_TASK, records)) for first in range(0, records, RECORDS_PER_TASK)]


def _decode(
    decoder: "msgspec.json.Decoder[Decoded]", raws: Sequence[msgspec.Raw], rows: range, key: str, source: Source
) -> list[Decoded]:
    decoded: list[Decoded] = []
    try:
        decoded.extend(map(decoder.decode, raws[rows.start : rows.stop]))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{source.locate(rows[len(decoded)])}: `{key}` {_FORMS[key]}: {error}.") from None
    return decoded


_FORMS = {
    "segmentation": 'is neither {"size": [height, width], "counts": RLE} nor a list of rings [x1, y1, x2, y2, ...]',
    "keypoints": "is not one flat list of finite numbers, x, y and a flag for each keypoint",
}
