"""Picks the arguments of `from_arrays` out of a table with one row for each box."""

from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from typing import Any, TypeVar

import numpy as np

from deteval.data import columns
from deteval.data.source import Source
from deteval.errors import InputError, some, suggestion

Made = TypeVar("Made")

_BOX_COLUMNS = {
    "xyxy": ("x1 y1 x2 y2", "xmin ymin xmax ymax", "x_min y_min x_max y_max", "left top right bottom"),
    "xywh": ("x y w h", "x y width height", "left top width height", "bb_left bb_top bb_width bb_height"),
    "cxcywh": ("cx cy w h", "cx cy width height", "x_center y_center width height", "xcenter ycenter width height"),
}
_WHOLE_BOX = "bbox box boxes"
_OF_BOTH = {
    "image_ids": "image_id image_ids image",
    "sequences": "sequence sequences video",
    "frames": "frame frames",
    "track_ids": "track_id track_ids tracker_id",
    "labels": "label labels category_id class_id class class_name",
}
PREDICTED_COLUMNS = _OF_BOTH | {"scores": "score scores confidence conf"}
TRUE_COLUMNS = _OF_BOTH | {
    "areas": "area areas",
    "crowd": "iscrowd crowd",
    "ignore": "ignore",
    "difficult": "difficult",
}


def from_columns(
    from_arrays: Callable[..., Made], table: Any, usual: Mapping[str, str], given: Mapping[str, Any], source: Source
) -> Made:
    known = signature(from_arrays).parameters
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"{source.name}: there is no argument {unknown[0]!r}. {suggestion(unknown[0], known)}")
    return from_arrays(**_arguments(table, usual, given, source))


def _arguments(table: Any, usual: Mapping[str, str], given: Mapping[str, Any], source: Source) -> dict[str, Any]:
    """An argument that is text names a column. One that is not given is looked for under its `usual` names."""
    names = table if isinstance(table, Mapping) else getattr(table, "column_names", getattr(table, "columns", None))
    if names is None:
        raise InputError(f"{source.name}: a {type(table).__name__} is neither a data frame nor a dict of columns.")
    present = list(names)

    def column(name: str) -> Any:
        if name not in present:
            raise InputError(f"{source.name}: the table has no column {name!r}. {suggestion(name, map(str, present))}")
        return table[name]

    # A table of tracks may also name each frame's picture, and one of images may also number them as frames.
    if "image_ids" in given or not (given.keys() & {"sequences", "frames"} or _found(usual["sequences"], present)):
        passed_over = {"sequences", "frames", "track_ids"}
    else:
        passed_over = {"image_ids"}
    wanted = [name for name in usual if name not in given and name not in passed_over]
    chosen = {name: _only(_found(usual[name], present), name, source) for name in wanted} | dict(given)
    box_format, boxes = chosen.pop("box_format"), chosen.pop("boxes", None)
    boxes = _box_columns(given, present, source) if boxes is None else boxes
    # As in `from_arrays`, all rows may be of one named sequence.
    arguments = {
        name: column(value) if isinstance(value, str) and (name != "sequences" or value in present) else value
        for name, value in chosen.items()
    }
    if isinstance(boxes, str):
        arguments["boxes"] = column(boxes)
    else:
        sides = {name: columns.as_array(column(name), float, name, source) for name in boxes}
        columns.require_equal_lengths(source, **{str(name): np.atleast_1d(side) for name, side in sides.items()})
        arguments["boxes"] = np.column_stack(list(sides.values()))
    return arguments | {"box_format": box_format, "source": source}


def _found(names: str, present: Sequence[Any]) -> list[str]:
    return [column for column in present if str(column).strip().lower() in names.split()]


def _only(candidates: Sequence[Any], argument: str, source: Source) -> Any:
    if len(candidates) > 1:
        raise InputError(f"{source.name}: any of {some(candidates)} could be the {argument}. Choose with {argument}=.")
    return candidates[0] if candidates else None


def _box_columns(given: Mapping[str, Any], present: Sequence[Any], source: Source) -> Any:
    box_format = columns.checked_format(given["box_format"], source)
    layouts = ([_found(name, present) for name in layout.split()] for layout in _BOX_COLUMNS[box_format])
    candidates = [[found[0] for found in layout] for layout in layouts if all(layout)]
    if boxes := _only([*candidates, *_found(_WHOLE_BOX, present)], "boxes", source):
        return boxes
    raise InputError(
        f"{source.name}: none of the columns {some(present, 12)} are known as boxes in {box_format}. Check box_format, "
        "or name four columns, or one that holds whole boxes, with boxes=."
    )
