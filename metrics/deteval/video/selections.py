"""Evaluation on chosen frames, to see how a metric follows the balance of small and large objects."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from deteval.data.arrays import Flags
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some
from deteval.files import PathLike, plain_name
from deteval.formats.json_file import read_json
from deteval.kernels.ordering import order_by_group
from deteval.protocols.video.columns import Boxes, Inputs
from deteval.protocols.video.sets import with_sets
from deteval.results.result import Result
from deteval.video.steps import PROTOCOL, load_inputs, load_truth, score

MIN_SCORE = 0.05
Frames = Mapping[str, Sequence[int]]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    small: dict[str, list[int]]
    large: dict[str, list[int]]


@dataclass(frozen=True)
class Selection:
    """By video, the chosen frames of small and of large objects."""

    name: str
    small: Frames
    large: Frames
    classes: Sequence[str] | None = None

    @classmethod
    def read(cls, path: PathLike) -> "Selection":
        advice = 'A selection is {"small": {video: [frames]}, "large": {video: [frames]}}.'
        content = read_json(Path(path), _File, lambda _: advice)
        return cls(plain_name(Path(path)).stem, content.small, content.large)


def _first(frames: int, *videos: str) -> Frames:
    return {f"ILSVRC2015_val_{video}": range(frames) for video in videos}


_SMALL_BEARS = ("00129000", "00021006", "00021007", "00014000")
_LARGE_BEARS = ("00080000", "00021003", "00080001", "00021000")
SELECTIONS = {
    name: Selection(name, _first(frames, *_SMALL_BEARS[:videos]), _first(frames, *_LARGE_BEARS[:videos]), ["bear"])
    for name, videos, frames in [("D1", 1, 600), ("D2", 2, 300), ("D3", 4, 150)]
} | {
    name: Selection(name, _first(frames, "00022000"), _first(360, "00025001"), ["domestic_cat"])
    for name, frames in [("Da", 60), ("Db", 180), ("Dc", 360)]
}


@dataclass(frozen=True)
class SelectionRow:
    name: str
    small_sets: int
    large_sets: int
    small_frames: int  # the chosen frames that hold an object
    large_frames: int
    result: Result


def evaluate_selections(
    ground_truth: GroundTruth | PathLike,
    predictions: Predictions | PathLike,
    selections: Iterable[Selection],
    **options: Any,
) -> list[SelectionRow]:
    """Sets are formed on whole videos, and count if one of their frames is chosen. `options` are the protocol's."""
    if "sequences" in options:
        raise InputError("A selection names its own videos. Leave out the option `sequences`.")
    rows = []
    for selection in selections:
        if not (videos := [*selection.small, *selection.large]):
            raise InputError(f"The selection {selection.name!r} names no video.")
        parsed = PROTOCOL.parse_options(
            {"min_score": MIN_SCORE, "classes": selection.classes} | options | {"sequences": videos}
        )
        truth = load_truth(ground_truth, parsed)
        inputs = with_sets(load_inputs(truth, predictions, parsed, every_video=True), parsed)

        small, large = (_chosen(inputs, inputs.objects, frames) for frames in (selection.small, selection.large))
        if not (small | large).any():
            raise InputError(f"The selection {selection.name!r} holds no object in its frames of {some(videos)}.")
        kept = _chosen(inputs, inputs.detections, selection.small) | _chosen(inputs, inputs.detections, selection.large)
        chosen = replace(inputs, objects=inputs.objects.take(small | large), detections=inputs.detections.take(kept))
        groups = inputs.objects.take(small), inputs.objects.take(large)
        small_sets, large_sets = (int(group.opens_set.sum()) for group in groups)
        small_frames, large_frames = (len(set(zip(group.unit, group.frame, strict=True))) for group in groups)
        rows.append(
            SelectionRow(selection.name, small_sets, large_sets, small_frames, large_frames, score(chosen, parsed))
        )
    return rows


def _chosen(inputs: Inputs, rows: Boxes, frames: Frames) -> Flags:
    by_name = {str(video): numbers for video, numbers in frames.items()}
    chosen = np.zeros(len(rows), bool)
    order, starts = order_by_group(rows.unit, len(inputs.units))
    for video, own in zip(inputs.units.ids, np.split(order, starts[1:-1]), strict=True):
        chosen[own] = np.isin(rows.frame[own] + inputs.first_frame, by_name.get(str(video), ()))
    return chosen
