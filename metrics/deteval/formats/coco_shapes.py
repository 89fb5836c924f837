"""The `segmentation` and `keypoints` of COCO records, which stay undecoded until something needs them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import msgspec
import numpy as np

from deteval.data.arrays import Array, Flags, Floats
from deteval.data.masks import Masks
from deteval.data.packed_masks import PackedMasks
from deteval.data.polygons import FEWEST_NUMBERS, Polygon
from deteval.data.shapes import checked_keypoints, mixed_masks
from deteval.data.source import Source
from deteval.errors import InputError
from deteval.formats.growing import Growing
from deteval.formats.json_file import NOT_AS_EXPECTED
from deteval.kernels.pairs import starts_of
from deteval.kernels.records import joined_numbers, number_rows
from deteval.kernels.threads import run_each

ABSENT = msgspec.Raw(b"null")
# Few enough that what is decoded stays in the processor's cache.
RECORDS_PER_TASK = 2048
# Drawing a polygon is about this many times the work of a row of boxes.
ROWS_PER_POLYGON = 100

_MASKS_MEND = "iou_type='segm' compares masks; use 'bbox' for boxes."
_POSES_MEND = "iou_type='keypoints' needs x, y and a flag for each keypoint, and as many keypoints in every record."


class Compressed(msgspec.Struct, gc=False):
    size: tuple[float, float]
    counts: str


class _RunLengths(msgspec.Struct, gc=False):
    size: tuple[float, float]
    counts: str | list[float]


_SEGMENTATION = msgspec.json.Decoder(_RunLengths | list[list[float]] | None)
_POSE = msgspec.json.Decoder(list[float] | None)


class Record(Protocol):
    segmentation: msgspec.Raw
    keypoints: msgspec.Raw


class _SharedShapes:
    """Copies of an input share its shapes, which are costly to decode. So the arrays that these give are read-only."""

    def __deepcopy__(self, memo: object) -> "_SharedShapes":
        return self


class PackedShapes(_SharedShapes):
    """Those of results that all have compressed RLE, or all have poses of one length, or both. False if neither."""

    def __init__(self, source: Source, file_size: int) -> None:
        self.source, self._numbers_per_pose, self._rows = source, 0, 0
        self._first_mask: Compressed | tuple[()] | None = None
        self._text, self._lengths = Growing(np.uint8, file_size), Growing(np.int64, file_size)
        self._sizes, self._poses = Growing(float, file_size), Growing(float, file_size)

    def __bool__(self) -> bool:
        return self.has_masks or self._numbers_per_pose > 0

    @property
    def has_masks(self) -> bool:
        return bool(self._first_mask)

    def add(self, results: list[Any]) -> bool:
        """False if they are unlike the first. If that has no shapes, then nobody's can be scored."""
        if results and not self._rows:
            self._first_mask, self._numbers_per_pose = results[0].segmentation, len(results[0].keypoints or ())
        self._rows += len(results)
        if self._numbers_per_pose:
            poses = number_rows(results, "keypoints", self._numbers_per_pose)
            if self._numbers_per_pose % 3 or np.isnan(poses[:, 0]).any():
                return False
            self._poses.extend(poses)
        if self._first_mask is not None:
            masks = [result.segmentation for result in results]
            if not (self.has_masks and all(masks)):
                # Some detectors write an empty list into every result.
                return not self.has_masks and not any(masks)
            strings = [mask.counts for mask in masks]
            self._text.extend(np.frombuffer("".join(strings).encode("ascii"), np.uint8))
            self._lengths.extend(np.fromiter(map(len, strings), np.int64, len(strings)))
            self._sizes.extend(number_rows(masks, "size", 2))
        return True

    def masks(self, image_sizes: Floats) -> tuple[Masks, list[str]]:
        if not self.has_masks:
            raise InputError(f"{self.source.locate(0)}: there is no `segmentation`. {_MASKS_MEND}")
        return self._masks, []

    @cached_property
    def _masks(self) -> Masks:
        return PackedMasks(self._text.values, starts_of(self._lengths.values), self._sizes.values, self.source).sealed()

    @cached_property
    def keypoints(self) -> Floats:
        if not self._numbers_per_pose:
            raise InputError(f"{self.source.locate(0)}: there are no `keypoints`. {_POSES_MEND}")
        return _read_only(checked_keypoints(self._poses.values.reshape(self._rows, -1, 3), self.source))


@dataclass(eq=False)
class CocoShapes(_SharedShapes):
    """Those of any records. With `is_truth`, a record may go without keypoints."""

    source: Source
    records: Sequence[Record]
    is_truth: bool
    _drawn: tuple[Floats, Masks, list[str]] | None = field(default=None, init=False)

    @cached_property
    def has_mask(self) -> Flags:
        return np.array([record.segmentation != ABSENT for record in self.records], bool)

    @cached_property
    def has_pose(self) -> Flags:
        return np.array([record.keypoints != ABSENT for record in self.records], bool)

    def select(self, keep: Flags) -> "CocoShapes":
        if keep.all():
            return self
        rows = np.flatnonzero(keep).tolist()
        return CocoShapes(self.source.subset(rows), [self.records[row] for row in rows], self.is_truth)

    def masks(self, image_sizes: Floats) -> tuple[Masks, list[str]]:
        drawn = self._drawn
        # Results that are polygons may meet a second ground truth, with images of other sizes.
        if drawn is None or not np.array_equal(drawn[0], image_sizes, equal_nan=True):
            drawn = self._drawn = image_sizes.copy(), *self._read_masks(image_sizes)
        return drawn[1], list(drawn[2])

    def _read_masks(self, image_sizes: Floats) -> tuple[Masks, list[str]]:
        self.source.refuse(~self.has_mask, lambda row: "there is no `segmentation`", _MASKS_MEND)
        masks, drawn, hollow = read_masks(self.records, image_sizes, self.source)
        if len(masks) and not drawn.any():
            raise InputError(f"{self.source.name}: every `segmentation` is empty. {_MASKS_MEND}")
        doubt = self.source.describe(
            hollow,
            lambda row: "the polygon is empty, or has a ring of fewer than three points",
            "Such a ring covers no pixel, and a mask without pixels matches nothing.",
        )
        return masks.sealed(), [doubt] if doubt else []

    @cached_property
    def keypoints(self) -> Floats:
        lengths, parts = [], []
        for rows in _tasks(len(self.records)):
            poses = list(map(self._pose, rows))
            lengths += list(map(len, poses))
            parts.append(joined_numbers(poses, sum(map(len, poses))))
        length = np.array(lengths, np.int64)
        usual = np.bincount(length[length > 0], minlength=1).argmax()
        if not (self.is_truth and usual):
            self.source.refuse(length == 0, lambda row: "there are no `keypoints`", _POSES_MEND)
        odd = (length % 3 > 0) | ((length > 0) & (length != usual))
        self.source.refuse(odd, lambda row: f"`keypoints` has {length[row]} numbers", _POSES_MEND)
        points = np.concatenate([[], *parts]).reshape(-1, usual // 3 or 1, 3)
        if not length.all():
            points, labelled = np.zeros((len(length), *points.shape[1:])), points
            points[length > 0] = labelled
        return _read_only(checked_keypoints(points, self.source))

    def _pose(self, row: int) -> list[float]:
        try:
            return _POSE.decode(self.records[row].keypoints) or []
        except NOT_AS_EXPECTED as error:
            raise InputError(
                f"{self.source.locate(row)}: `keypoints` is not one flat list of finite numbers: {error}. "
                "Write x1, y1, flag1, x2, y2, flag2, ..."
            ) from None


def read_masks(records: Sequence[Record], image_sizes: Floats, source: Source) -> tuple[Masks, Flags, Flags]:
    """The masks, which of them are RLE or have a proper ring, and which are polygons with none or an improper one.

    `image_sizes` is the height and width of each record's image, NaN if unknown.
    """
    segmentations = [record.segmentation for record in records]
    parts = run_each(
        lambda rows: _masks_of_any_form(segmentations[rows.start : rows.stop], image_sizes[rows], source.subset(rows)),
        _tasks(len(records)) or [range(0)],
        ROWS_PER_POLYGON * len(records),
    )
    masks, drawn, hollow = zip(*parts, strict=True)
    return Masks.concatenate(masks), np.concatenate(drawn), np.concatenate(hollow)


def _masks_of_any_form(
    segmentations: Sequence[msgspec.Raw], sizes: Floats, source: Source
) -> tuple[Masks, Flags, Flags]:
    drawn, hollow = np.ones(len(segmentations), bool), np.zeros(len(segmentations), bool)
    contents: list[str | Array | Polygon] = []
    for row, raw in enumerate(segmentations):
        try:
            mask = _SEGMENTATION.decode(raw) or []
        except NOT_AS_EXPECTED as error:
            raise InputError(
                f'{source.locate(row)}: `segmentation` is neither {{"size": [height, width], "counts": RLE}} nor a '
                f"list of rings [x1, y1, x2, y2, ...]: {error}."
            ) from None
        if isinstance(mask, _RunLengths):
            sizes[row] = mask.size
            contents.append(mask.counts if isinstance(mask.counts, str) else np.array(mask.counts))
            continue
        contents.append(mask)
        if not mask or min(map(len, mask)) < FEWEST_NUMBERS:
            drawn[row], hollow[row] = max(map(len, mask), default=0) >= FEWEST_NUMBERS, True
    source.refuse(
        np.isnan(sizes.sum(axis=1)) & drawn,
        lambda row: "a polygon cannot be drawn without the size of its image",
        "Give every image its `width` and `height`, and every result with a polygon its `bbox`.",
    )
    return mixed_masks(contents, np.nan_to_num(sizes, nan=1), source), drawn, hollow


def _read_only(column: Array) -> Array:
    column.flags.writeable = False
    return column


def _tasks(records: int) -> list[range]:
    return [range(first, min(first + RECORDS_PER_TASK, records)) for first in range(0, records, RECORDS_PER_TASK)]
