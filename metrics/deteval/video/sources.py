"""Hands out one video of a data set at a time, reading as little as the format allows."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from deteval.data.arrays import Indices, Integers
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError
from deteval.files import PathLike
from deteval.formats.sequence_folders import prediction_files
from deteval.formats.video import VideoFolder, predictions_from
from deteval.kernels.ordering import order_by_group
from deteval.protocols.video import motchallenge
from deteval.protocols.video.columns import Inputs
from deteval.protocols.video.options import VideoOptions
from deteval.video.steps import load_inputs, load_truth


class FileSource:
    """A folder with files for each video, which are read one video at a time."""

    def __init__(self, ground_truth: Path, predictions: Path | None, options: VideoOptions) -> None:
        self._folder, self._predictions, self._options = VideoFolder.open(ground_truth), predictions, options
        self._read: dict[str, GroundTruth] = {}
        self.names = list(self._folder.videos)

    def video(self, name: str, *, with_detections: bool) -> Inputs:
        if name not in self._read:
            self._read[name] = self._folder.read([name])
        predictions = None
        if with_detections and self._predictions is not None:
            if name not in self._files:
                raise InputError(f"{self._predictions}: {name}.txt is missing. An empty file means no detections.")
            predictions = predictions_from(self._predictions, {name: self._files[name]})
        alone = msgspec.structs.replace(self._options, sequences=(name,))
        return load_inputs(self._read[name], predictions, alone, every_video=True)

    @cached_property
    def _files(self) -> dict[str, Path]:
        return prediction_files(self._predictions) if self._predictions else {}


class WholeSource:
    """Arrays, and MOTChallenge's files, which are read all at once."""

    def __init__(
        self, ground_truth: GroundTruth | PathLike, predictions: Predictions | PathLike | None, options: VideoOptions
    ) -> None:
        self._truth, self._predictions, self._options = load_truth(ground_truth, options), predictions, options
        self._position = {str(key): index for index, key in enumerate(self._without_detections.units.ids)}
        self.names = list(self._position)

    def video(self, name: str, *, with_detections: bool) -> Inputs:
        inputs, unit = self._with_detections if with_detections else self._without_detections, self._position[name]
        objects = inputs.objects.take(
            np.arange(*np.searchsorted(inputs.objects.unit, np.array([unit, unit + 1], np.int32)))
        )
        detections = inputs.detections
        if with_detections:
            order, starts = self._by_video
            detections = detections.take(order[starts[unit] : starts[unit + 1]])
        return replace(
            inputs,
            units=inputs.units.select([unit]),
            objects=replace(objects, unit=np.zeros_like(objects.unit)),
            detections=replace(detections, unit=np.zeros_like(detections.unit)),
        )

    @cached_property
    def _without_detections(self) -> Inputs:
        return load_inputs(self._truth, None, self._options, every_video=True)

    @cached_property
    def _with_detections(self) -> Inputs:
        return load_inputs(self._truth, self._predictions, self._options, every_video=True)

    @cached_property
    def _by_video(self) -> tuple[Indices, Integers]:
        return order_by_group(self._with_detections.detections.unit, len(self.names))


def open_source(
    ground_truth: GroundTruth | PathLike, predictions: Predictions | PathLike | None, options: VideoOptions
) -> FileSource | WholeSource:
    if (
        isinstance(ground_truth, GroundTruth)
        or isinstance(predictions, Predictions)
        or options.prediction_format == "mot"
        or motchallenge.holds_ground_truth(Path(ground_truth))
    ):
        return WholeSource(ground_truth, predictions, options)
    return FileSource(Path(ground_truth), None if predictions is None else Path(predictions), options)
