"""The `segmentation` and `keypoints` of COCO records, which stay undecoded until something needs them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Protocol

import msgspec
import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Integers
from deteval.data.masks import Masks
from deteval.data.polygons import FEWEST_NUMBERS, Polygon
from deteval.data.shapes import checked_keypoints, mixed_masks
from deteval.data.source import Source
from deteval.errors import InputError
from deteval.kernels.fields import split_fields
from deteval.kernels.pairs import starts_of
from deteval.kernels.threads import run_each

ABSENT = msgspec.Raw(b"null")
# Few enough that what is decoded stays in the processor's cache.
RECORDS_PER_TASK = 2048
# Decoding a record is about this many times the work of a row of boxes.
ROWS_PER_RECORD = 20


class _Compressed(msgspec.Struct, gc=False):
    size: tuple[float, float]
    counts: str


class _RunLengths(msgspec.Struct, gc=False):
    size: tuple[float, float]
    counts: str | list[float]


_COMPRESSED = msgspec.json.Decoder(_Compressed)
_SEGMENTATION = msgspec.json.Decoder(_RunLengths | list[list[float]] | None)
# No JSON holds a zero byte, so one can stand between records and then become the only line break.
_JSON_TO_LINES = bytes.maketrans(b"[],\r\n\0", b"     \n")


class Record(Protocol):
    segmentation: msgspec.Raw
    keypoints: msgspec.Raw


@dataclass(eq=False)
class CocoShapes:
    """With `is_truth`, a record may go without keypoints."""

    source: Source
    records: Sequence[Record]
    is_truth: bool
    _masks: tuple[Masks, list[str]] | None = field(default=None, init=False)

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
        if self._masks is None:
            self._masks = self._read_masks(image_sizes)
        return self._masks

    def _read_masks(self, image_sizes: Floats) -> tuple[Masks, list[str]]:
        mend = "iou_type='segm' compares masks; use 'bbox' for boxes."
        self.source.refuse(~self.has_mask, lambda row: "there is no `segmentation`", mend)
        masks, drawn, hollow = read_masks(self.records, image_sizes, self.source)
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
        given, length = self.select(self.has_pose), np.zeros(len(self.records), np.int64)
        parts = run_each(given._pose_numbers, _tasks(len(given.records)), ROWS_PER_RECORD * len(given.records))
        length[self.has_pose] = np.concatenate([[], *(lengths for lengths, _ in parts)])
        usual = np.bincount(length[length > 0], minlength=1).argmax()
        if not (self.is_truth and usual):
            self.source.refuse(length == 0, lambda row: "there are no `keypoints`", mend)
        odd = (length % 3 > 0) | ((length > 0) & (length != usual))
        self.source.refuse(odd, lambda row: f"`keypoints` has {length[row]} numbers", mend)
        points = np.concatenate([[], *(numbers for _, numbers in parts)]).reshape(-1, usual // 3 or 1, 3)
        if not length.all():
            points, labelled = np.zeros((len(length), *points.shape[1:])), points
            points[length > 0] = labelled
        return checked_keypoints(points, self.source)

    def _pose_numbers(self, rows: range) -> tuple[Integers, Floats]:
        """How many values each pose has, and all of them: NaN for what is no number. No Python floats are made."""
        raws = [record.keypoints for record in self.records[rows.start : rows.stop]]
        text = b"\0".join(raws)
        if text.count(b"[") != len(raws) or b'"' in text:
            self.source.subset(rows).refuse(
                np.array([raw.count(b"[") != 1 or b'"' in raw for raw in map(bytes, raws)]),
                lambda row: "`keypoints` is not one flat list of finite numbers",
                "Write x1, y1, flag1, x2, y2, flag2, ...",
            )
        lines = text.translate(_JSON_TO_LINES)
        numbers, starts, first_fields, _ = split_fields(lines)
        record_ends = np.cumsum([len(raw) + 1 for raw in raws])
        lengths = np.zeros(len(raws), np.int64)
        lengths[np.searchsorted(record_ends, first_fields, "right")] = np.diff(starts)
        return lengths, numbers


def read_masks(records: Sequence[Record], image_sizes: Floats, source: Source) -> tuple[Masks, Flags, Flags]:
    """The masks, which of them are RLE or have a proper ring, and which are polygons with none or an improper one.

    `image_sizes` is the height and width of each record's image, NaN if unknown.
    """
    segmentations = [record.segmentation for record in records]
    with suppress(msgspec.DecodeError, UnicodeError):
        return _compressed_masks(segmentations, source), np.ones(len(records), bool), np.zeros(len(records), bool)
    parts = [
        _masks_of_any_form(segmentations[rows.start : rows.stop], image_sizes[rows], source.subset(rows))
        for rows in _tasks(len(records))
    ]
    masks, drawn, hollow = zip(*parts, strict=True)
    return Masks.concatenate(masks), np.concatenate(drawn), np.concatenate(hollow)


def _compressed_masks(segmentations: Sequence[msgspec.Raw], source: Source) -> Masks:
    """The form that results nearly always have, read without a Python statement for each or a copy of the runs."""
    text, lengths, sizes = bytearray(), np.empty(len(segmentations), np.int64), np.empty(2 * len(segmentations))
    for rows in _tasks(len(segmentations)):
        decoded = list(map(_COMPRESSED.decode, segmentations[rows.start : rows.stop]))
        strings = list(map(attrgetter("counts"), decoded))
        text += "".join(strings).encode("ascii")
        lengths[rows.start : rows.stop] = list(map(len, strings))
        sizes[2 * rows.start : 2 * rows.stop] = list(chain.from_iterable(map(attrgetter("size"), decoded)))
    bounds = starts_of(lengths)
    return Masks.from_text(text, bounds[:-1], bounds[1:], sizes, source)


def _masks_of_any_form(
    segmentations: Sequence[msgspec.Raw], sizes: Floats, source: Source
) -> tuple[Masks, Flags, Flags]:
    drawn, hollow = np.ones(len(segmentations), bool), np.zeros(len(segmentations), bool)
    contents: list[str | Array | Polygon] = []
    for row, raw in enumerate(segmentations):
        try:
            mask = _SEGMENTATION.decode(raw) or []
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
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


def _tasks(records: int) -> list[range]:
    return [range(first, min(first + RECORDS_PER_TASK, records)) for first in range(0, records, RECORDS_PER_TASK)]
