"""The fields of MODS's JSON files that are read. Any others are passed over."""

from typing import Any

import msgspec

Id = int | float | str
Box = tuple[float, float, float, float]
# Empty, and so false. Any value in the file, even null, is true.
_ABSENT = msgspec.Raw()


class Obstacle(msgspec.Struct, gc=False):
    type: str
    bbox: Box
    area: float | None = None


class WaterEdge(msgspec.Struct, gc=False):
    x_axis: list[float] | float | None
    y_axis: list[float] | float | None


class Frame(msgspec.Struct, gc=False):
    id: Id
    roll: float
    pitch: float
    water_edges: list[WaterEdge]
    image_file_name: str = ""
    exhaustive: bool | float | None = None
    obstacles: list[Obstacle] | None = None


class Sequence(msgspec.Struct):
    id: Id
    path: str
    exhaustive: bool | float
    frames: list[Frame]
    mask: msgspec.Raw = _ABSENT


class Dataset(msgspec.Struct):
    sequences: list[Sequence]


class DatasetFile(msgspec.Struct):
    dataset: Dataset


class Detection(msgspec.Struct, gc=False):
    type: Id
    bbox: Box


class ResultFrame(msgspec.Struct, gc=False):
    id: Id
    detections: list[Detection] | None = None
    obstacles: msgspec.Raw = _ABSENT


class ResultSequence(msgspec.Struct):
    id: Id
    frames: list[ResultFrame]


class Results(msgspec.Struct):
    sequences: list[ResultSequence]


class ResultsFile(msgspec.Struct):
    dataset: Results


def dataset_advice(document: Any) -> str:
    match document:
        case {"dataset": {"sequences": [{"frames": [{"detections": _}, *_]} as first, *_]}} if "path" not in first:
            return "This is the form of results: are the two arguments swapped? Ground truth comes first."
    return (
        'MODS ground truth is {"dataset": {"sequences": [...]}}. A sequence has id, path, exhaustive and frames; '
        "a frame has id, roll, pitch, water_edges and obstacles, each with type, bbox and area."
    )


def results_advice(document: Any) -> str:
    return (
        'MODS results are {"dataset": {"sequences": [...]}}. A sequence has id and frames; a frame has id and '
        "detections, each with type and bbox: [x, y, width, height]."
    )
