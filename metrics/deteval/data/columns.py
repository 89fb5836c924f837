"""Turns what a caller or a reader hands over into checked columns. Every input route passes through here."""

from collections.abc import Sized
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from deteval.data.arrays import Array, Floats, Integers
from deteval.data.keys import KeyColumn
from deteval.data.source import Source, raise_or_note
from deteval.data.tensors import CONVERSION_ERRORS, to_numpy
from deteval.errors import InputError, suggestion

BoxFormat = Literal["xywh", "xyxy", "cxcywh"]
BOX_FORMATS = ("xywh", "xyxy", "cxcywh")
# Far past any picture, and small enough that no area overflows.
COORDINATE_LIMIT = 1e15


def as_array(values: ArrayLike, dtype: type | None, argument: str, source: Source) -> Array:
    try:
        return to_numpy(values, dtype)
    except CONVERSION_ERRORS as error:
        raise InputError(f"{source.name}: `{argument}` does not convert to an array: {error}") from None


def one_per_row(array: Array, argument: str, source: Source) -> Array:
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise InputError(f"{source.name}: `{argument}` has the shape {array.shape}; give one value per box.")
    return array.reshape(-1)


def four_per_row(array: Array, source: Source) -> Array:
    if array.shape in ((0,), (1, 0)):
        return array.reshape(0, 4)
    if array.ndim != 2 or array.shape[1] != 4:
        raise InputError(f"{source.name}: `boxes` has the shape {array.shape}; give one row of 4 numbers per box.")
    return array


def key_column(values: ArrayLike | KeyColumn, argument: str, what: str, source: Source) -> KeyColumn:
    if isinstance(values, KeyColumn):
        return values
    # NumPy would turn a list of numbers and text into text, and one with huge numbers into floats.
    if isinstance(values, list | tuple) and set(map(type, values)) <= {int, float, str}:
        return KeyColumn.of(values, what, source)
    array = one_per_row(as_array(values, None, argument, source), argument, source)
    try:
        return KeyColumn.of(array, what, source)
    except TypeError as error:
        raise InputError(f"{source.name}: `{argument}` must hold one whole number or text per box: {error}") from None


def finite_column(values: ArrayLike, argument: str, what: str, source: Source) -> Floats:
    """A copy, so that later changes to the caller's array change nothing."""
    column: Floats = one_per_row(as_array(values, np.float64, argument, source), argument, source) + 0.0
    bad = ~np.isfinite(column)
    if source.refuse_or_note(bad, lambda row: f"the {what} is {column[row]}", "It must be a finite number."):
        column[bad] = column[~bad].min() if not bad.all() else 0
    return column


def frame_column(values: ArrayLike, source: Source) -> Integers:
    column = finite_column(values, "frames", "frame", source)
    source.refuse(
        (column != np.trunc(column)) | (np.abs(column) >= 2**53),
        lambda row: f"the frame is {column[row]}",
        "A frame is a whole number below 2**53.",
    )
    return column.astype(np.int64)


def checked_format(box_format: str, source: Source) -> str:
    if box_format not in BOX_FORMATS:
        raise InputError(
            f"{source.name}: unknown box_format {box_format!r}. {suggestion(str(box_format), BOX_FORMATS)}"
        )
    return box_format


def box_column(values: ArrayLike, box_format: str, source: Source, *, owned: bool = False) -> Floats:
    """As float64 `xywh`: a copy, unless `values` are `owned`, and may be overwritten.

    The type is converted before any arithmetic, which would overflow a small one.
    """
    checked_format(box_format, source)
    given = four_per_row(as_array(values, np.float64, "boxes", source), source)
    boxes = np.ascontiguousarray(given) if owned else given.copy()
    if not -COORDINATE_LIMIT < boxes.min(initial=0) <= boxes.max(initial=0) < COORDINATE_LIMIT:
        wild = ~(np.abs(boxes) < COORDINATE_LIMIT).all(axis=1)
        source.refuse_or_note(
            wild,
            lambda row: f"the box is {boxes[row].tolist()}",
            f"A box is four finite numbers below {COORDINATE_LIMIT:g}: no NaN, no infinity.",
        )
        boxes[wild] = 0
    return to_xywh(boxes, box_format)


def to_xywh(boxes: Floats, box_format: str) -> Floats:
    """In place."""
    for axis in (0, 1):
        if box_format == "xyxy":
            boxes[:, axis + 2] -= boxes[:, axis]
        elif box_format == "cxcywh":
            boxes[:, axis] -= boxes[:, axis + 2] / 2
    return boxes


def inverted_boxes(boxes: Floats, box_format: str, source: Source, *, tolerated_share: float = 0.0) -> list[str]:
    """Refuses boxes of negative width or height or, up to `tolerated_share` of them, returns a warning."""
    inverted = (boxes[:, 2] < 0) | (boxes[:, 3] < 0)
    message = source.describe(
        inverted,
        lambda row: f"read as {box_format}, the box has the negative size {boxes[row, 2]:g} x {boxes[row, 3]:g}",
        f"Check that the box format really is {box_format}.",
    )
    if message and inverted.mean() > tolerated_share:
        raise_or_note(message)
        boxes[inverted, 2:] = 0
        return []
    return [f"{message} Such a box matches nothing."] if message else []


def checked_boxes(numbers: Floats, box_format: BoxFormat, source: Source) -> Floats:
    """A reader's boxes as `xywh`, none of them inverted. Overwrites `numbers`."""
    boxes = box_column(numbers, box_format, source, owned=True)
    inverted_boxes(boxes, box_format, source)
    return boxes


def require_equal_lengths(source: Source, **columns: Sized | None) -> None:
    lengths = {argument: len(column) for argument, column in columns.items() if column is not None}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{argument} has {length}" for argument, length in lengths.items())
        raise InputError(f"{source.name}: every argument needs one entry per box, but {listed}.")


def place_columns(
    source: Source, image_ids: Any, sequences: Any, frames: Any, track_ids: Any
) -> tuple[KeyColumn, Integers | None, KeyColumn | None]:
    """The unit, frame and track of each row, from the arguments of either `from_arrays`."""
    if image_ids is not None and sequences is None and frames is None and track_ids is None:
        return key_column(image_ids, "image_ids", "image id", source), None, None
    if image_ids is not None or sequences is None or frames is None:
        raise InputError(f"{source.name}: give either image_ids=, or sequences=, frames= and track_ids=.")
    frame = frame_column(frames, source)
    if isinstance(sequences, str):
        unit = KeyColumn([sequences], np.zeros(len(frame), np.int32))
    else:
        unit = key_column(sequences, "sequences", "sequence", source)
    return unit, frame, None if track_ids is None else key_column(track_ids, "track_ids", "track id", source)
