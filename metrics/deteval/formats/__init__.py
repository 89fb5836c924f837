"""One module a file format. Each has `read_ground_truth(path)` and `read_predictions(path)`, perhaps with settings."""

import inspect
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from deteval.errors import InputError, suggestion

if TYPE_CHECKING:
    from deteval.data.ground_truth import GroundTruth
    from deteval.data.predictions import Predictions

_MODULES = {
    "coco": "coco",
    "localization": "localization",
    "mods": "mods",
    "mods-challenge": "mods",
    "mot": "mot",
    "mots": "mots",
    "pedestrian": "pedestrian",
    "robmots": "robmots",
    "video": "video",
    "voc": "voc",
    "yolo": "yolo",
}


def read_ground_truth(path: Path, format: str, **settings: Any) -> "GroundTruth":
    return cast("GroundTruth", _read("read_ground_truth", path, format, settings))


def read_predictions(path: Path, format: str, **settings: Any) -> "Predictions":
    return cast("Predictions", _read("read_predictions", path, format, settings))


def _read(function: str, path: Path, format: str, settings: dict[str, Any]) -> object:
    if format not in _MODULES:
        raise InputError(f"Unknown format {format!r}. {suggestion(str(format), _MODULES)}")
    read = getattr(import_module(f"{__name__}.{_MODULES[format]}"), function)
    for name in settings:
        if name not in (known := list(inspect.signature(read).parameters)[1:]):
            raise InputError(f"The format {format} has no setting {name!r} for this side. {suggestion(name, known)}")
    return read(path, **settings)
