"""What a model or a data loader gives for one image, in the terms of `from_arrays`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from deteval.data.tensors import to_numpy
from deteval.errors import InputError, some

SHAPES = ("boxes", "masks", "keypoints")
# What torchvision and torchmetrics call the columns that `from_arrays` calls otherwise.
_OTHER_KEYS = {"crowd": "iscrowd", "areas": "area"}


@dataclass(frozen=True, eq=False)
class Output:
    columns: Mapping[str, Any]  # by argument of `from_arrays`; None where there is none
    box_format: str | None = None  # where the object itself says
    image_id: Any = None
    file_name: str | None = None
    size: tuple[int, int] | None = None  # of the image: height and width
    class_names: Mapping[int, str] = field(default_factory=dict)
    # Where Ultralytics' tracker follows nothing, it leaves the detector's boxes in place, without ids.
    passed_by_tracker: bool = False


def read_output(given: Any, arguments: tuple[str, ...], place: str) -> Output:
    """`arguments` are the columns that are of use. None stands for an image in which nothing was found."""
    if given is None:
        return Output({})
    if isinstance(given, Mapping):
        return _from_dict(given, arguments, place)
    if hasattr(given, "xyxy") and hasattr(given, "class_id"):
        return _from_supervision(given)
    if hasattr(given, "boxes") and hasattr(given, "orig_shape"):
        return _from_ultralytics(given, place)
    if isinstance(given, list | tuple) and len(given) == 1 and hasattr(given[0], "orig_shape"):
        # Ultralytics answers with a list even for one image.
        return _from_ultralytics(given[0], place)
    raise InputError(
        f"{place}: a {type(given).__name__} is none of a dict with `boxes`, supervision's Detections and Ultralytics' "
        "Results. Give one of these for each image, and join batches into one list. Plain columns go to from_arrays."
    )


def _from_dict(given: Mapping[str, Any], arguments: tuple[str, ...], place: str) -> Output:
    if not any(given.get(shape) is not None for shape in SHAPES):
        raise InputError(f"{place}: the dict has none of {some(SHAPES)}. Its keys are {some(given, 10)}.")
    columns = {name: given.get(name, given.get(_OTHER_KEYS.get(name, name))) for name in arguments}
    # torchvision's BoundingBoxes know their format.
    box_format = getattr(getattr(given.get("boxes"), "format", None), "name", None)
    return Output(columns, box_format and box_format.lower(), image_id=given.get("image_id"))


def _from_supervision(given: Any) -> Output:
    labels, names = given.class_id, given.data.get("class_name")
    columns = {
        "boxes": given.xyxy,
        "masks": given.mask,
        "labels": names if labels is None else labels,
        "scores": given.confidence,
        "track_ids": given.tracker_id,
    }
    if labels is None or names is None:
        return Output(columns, "xyxy")
    return Output(columns, "xyxy", class_names=dict(zip(to_numpy(labels).tolist(), map(str, names), strict=True)))


def _from_ultralytics(given: Any, place: str) -> Output:
    if (boxes := given.boxes) is None:
        raise InputError(f"{place}: these Results have no `boxes`. Oriented boxes and classification are not scored.")
    columns = {
        "boxes": boxes.xyxy,
        "masks": None if given.masks is None else given.masks.data,
        "keypoints": None if given.keypoints is None else given.keypoints.data,
        "labels": boxes.cls,
        "scores": boxes.conf,
        "track_ids": boxes.id,
    }
    height, width = given.orig_shape
    file_name = str(given.path or "").replace("\\", "/").rpartition("/")[2]
    return Output(
        columns,
        "xyxy",
        file_name=file_name or None,
        size=(height, width),
        class_names=given.names or {},
        passed_by_tracker=boxes.id is None,
    )
