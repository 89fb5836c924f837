"""COCO's list of results.

Nearly every such file is regular: all its records have the same fields, and any masks are compressed RLE. It is read
piece by piece, so that only its columns are ever held whole. Any other is read record by record, which also finds the
words for what is wrong with it.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np

from deteval.data import columns
from deteval.data.arrays import Flags, Floats
from deteval.data.keys import KeyColumn
from deteval.data.predictions import Predictions
from deteval.data.shapes import UnreadShapes, boxes_round
from deteval.data.source import Source
from deteval.errors import InputError
from deteval.files import size_of
from deteval.formats.coco_records import Box, Id, JsonList, checked_ids, ids_of
from deteval.formats.coco_shapes import ABSENT, CocoShapes, Compressed, PackedShapes
from deteval.formats.growing import Growing
from deteval.formats.json_file import NOT_AS_EXPECTED, decode_in_pieces, decode_json
from deteval.kernels.records import code_column, number_column, number_rows


class _Result(msgspec.Struct, gc=False, kw_only=True):
    """In the order of most files, which msgspec tries first."""

    image_id: Id
    category_id: Id
    bbox: Box | None = None
    score: float


class _RegularResult(_Result, gc=False, kw_only=True):
    segmentation: Compressed | tuple[()] | None = None
    keypoints: tuple[float, ...] | None = None


class _AnyResult(_Result, gc=False, kw_only=True):
    segmentation: msgspec.Raw = ABSENT
    keypoints: msgspec.Raw = ABSENT


def decode_results(stream: BinaryIO, path: Path) -> Predictions:
    source = JsonList(str(path), "")
    with suppress(*NOT_AS_EXPECTED):
        if (regular := _regular_results(stream, source)) is not None:
            return regular
    stream.seek(0)
    return _any_results(decode_json(stream.read(), path, list[_AnyResult], _advice), source)


def _regular_results(stream: BinaryIO, source: Source) -> Predictions | None:
    size = size_of(stream)
    positions: dict[str, dict[Id, int]] = {"image_id": {}, "category_id": {}}
    codes = {field: Growing(np.int32, size) for field in positions}
    scores, numbers, shapes = Growing(float, size), Growing(float, size), PackedShapes(source, size)
    for results in decode_in_pieces(stream, _RegularResult):
        if not shapes.add(results):
            return None
        for field, position in positions.items():
            codes[field].extend(code_column(results, field, position))
        scores.extend(number_column(results, "score"))
        numbers.extend(number_rows(results, "bbox", 4))

    given = numbers.values.reshape(-1, 4)
    unboxed = np.isnan(given[:, 0])
    if not unboxed.any():
        boxes, extras = columns.checked_boxes(given, "xywh", source), {}
    elif not (unboxed.all() and shapes):
        return None
    elif shapes.has_masks:
        masks, _ = shapes.masks(np.full((len(given), 2), np.nan))
        boxes, extras = masks.boxes.copy(), {"area": masks.areas.copy()}
    else:
        boxes, extras = boxes_round(shapes.keypoints), {}
    ids = [checked_ids(codes[field].values, positions[field], field, source) for field in positions]
    return _predictions(source, ids, boxes, scores.values, shapes or None, extras)


def _any_results(results: list[_AnyResult], source: Source) -> Predictions:
    given, shapes, extras = number_rows(results, "bbox", 4), CocoShapes(source, results, is_truth=False), {}
    boxed = ~np.isnan(given[:, 0])
    if boxed.all():
        boxes = columns.checked_boxes(given, "xywh", source)
    else:
        boxes, extras["area"] = _measure_shapes(shapes, given, boxed)
    # The records take far more memory than their columns, and no masks or poses are scored if the first has none.
    has_shapes = any(first.segmentation != ABSENT or first.keypoints != ABSENT for first in results[:1])
    ids = [ids_of(results, field, source) for field in ("image_id", "category_id")]
    return _predictions(source, ids, boxes, number_column(results, "score"), shapes if has_shapes else None, extras)


def _predictions(
    source: Source,
    ids: list[KeyColumn],
    boxes: Floats,
    scores: Floats,
    shapes: UnreadShapes | None,
    extras: dict[str, Any],
) -> Predictions:
    scores = columns.finite_column(scores, "score", "score", source)
    return Predictions(
        source=source, unit=ids[0], label=ids[1], boxes=boxes, scores=scores, unread=shapes, extras=extras
    )


def _measure_shapes(shapes: CocoShapes, boxes: Floats, boxed: Flags) -> tuple[Floats, Floats]:
    """The box and area of each result. Without a `bbox` they are those of its mask, or else of its keypoints."""
    masked = ~boxed & shapes.has_mask
    shapes.source.refuse(
        ~boxed & ~masked & ~shapes.has_pose,
        lambda row: "the result has no `bbox`",
        "Give one as [x, y, width, height].",
    )
    boxes[boxed] = columns.checked_boxes(boxes[boxed], "xywh", shapes.source.subset(np.flatnonzero(boxed)))
    if (posed := ~boxed & ~masked).any():
        boxes[posed] = boxes_round(shapes.select(posed).keypoints)
    masks, doubts = shapes.select(masked).masks(np.full((masked.sum(), 2), np.nan))
    if doubts:
        raise InputError(f"{doubts[0]} Give the result a `bbox`.")
    boxes[masked] = masks.boxes
    areas = boxes[:, 2] * boxes[:, 3]
    areas[masked] = masks.areas
    return boxes, areas


def _advice(document: object) -> str:
    if isinstance(document, dict) and "annotations" in document:
        return "This is the form of ground truth: are the two arguments swapped? Predictions are a plain list."
    return "COCO predictions are a list of {image_id, category_id, bbox: [x, y, width, height], score}."
