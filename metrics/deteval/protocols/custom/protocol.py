"""A user's function as a protocol: how its inputs are read, and where its evidence comes from."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from deteval.data.arrays import Array, Indices
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import Outcomes
from deteval.data.predictions import Predictions
from deteval.protocols import register_protocol, registered
from deteval.protocols.base import ClassMapOptions, Metric, Protocol
from deteval.protocols.coco.geometry import with_shapes
from deteval.protocols.coco.options import CocoOptions
from deteval.protocols.custom.alignment import aligned, digest_of
from deteval.protocols.custom.definition import Definition
from deteval.protocols.custom.scoring import ByUnit, Whole
from deteval.protocols.shared.box_inputs import BoxInputOptions, BoxProtocol
from deteval.protocols.video import motchallenge


class Custom(Protocol[Any]):
    def __init__(self, definition: Definition, input_options: type[msgspec.Struct]) -> None:
        self.definition = definition
        self.name, self.headline = definition.name, (definition.name,)
        self.revision, self.changes = max(definition.changes, default=1), definition.changes
        self.options_type = definition.options_type(input_options)
        self._own_options = set(self.options_type.__struct_fields__) - set(input_options.__struct_fields__)
        self._scoring = ByUnit(definition, definition.summarize) if definition.summarize else Whole(definition)
        self.rankings = {} if definition.summarize else None

    @property
    def module(self) -> str:
        return self.definition.function.__module__

    def metrics(self, options: Any) -> Mapping[str, Metric]:
        return {self.name: self.definition.metric}

    def digest(self, truth: GroundTruth, options: Any) -> str:
        return digest_of(truth)

    def match(self, truth: GroundTruth, predictions: Predictions, options: Any, warnings: list[str]) -> Evidence:
        true, predicted = aligned(truth, predictions, self.definition.data, warnings)
        arguments = {name: getattr(options, name) for name in self._own_options}
        return Evidence(true.units, [], self._scoring.tables(true, predicted, arguments))

    def summarize(self, evidence: Evidence, options: Any, weights: Indices) -> Mapping[str, Array]:
        return {self.name: self._scoring.values(evidence, weights)}

    def outcomes(self, evidence: Evidence, options: Any, baseline: Mapping[str, float]) -> Outcomes:
        return self._scoring.outcomes(evidence)


class _OfImages(Custom, BoxProtocol[Any]):
    def adapt(self, truth: GroundTruth, predictions: Predictions, options: Any) -> tuple[GroundTruth, Predictions]:
        adapted = super().adapt(truth, predictions, options)
        return with_shapes(*adapted, CocoOptions(iou_type="segm")) if self.definition.data == "masks" else adapted

    def compares_boxes(self, options: Any) -> bool:
        return self.definition.data != "masks"


class _OfSequences(Custom):
    path_options = ("class_map",)

    def read_ground_truth(self, path: Path, options: Any) -> GroundTruth:
        return GroundTruth.read(path, format=self._format)

    def read_predictions(self, path: Path, truth: GroundTruth, options: Any) -> Predictions:
        return Predictions.read(path, format=self._format)

    def adapt(self, truth: GroundTruth, predictions: Predictions, options: Any) -> tuple[GroundTruth, Predictions]:
        if motchallenge.is_read_from_it(truth):
            truth = motchallenge.with_classes(truth)
        # With one class, the column may hold anything, such as MOT15's world coordinates.
        if motchallenge.is_read_from_it(predictions) and len(truth.classes) == 1:
            predictions = replace(predictions, label=None)
        return truth, predictions

    @property
    def _format(self) -> str:
        return "mot" if self.definition.data == "tracks" else "video"


def register_definition(definition: Definition) -> None:
    """A module that is imported again may define its metrics again, but no other may take their names."""
    if (holder := registered(definition.name)) is not None:
        origin = holder.definition.origin if isinstance(holder, Custom) else type(holder).__name__
        if origin != definition.origin:
            raise definition.error(f"the name is taken by {origin}. Give another with name=.")
    if definition.data in ("boxes", "masks"):
        register_protocol(_OfImages(definition, BoxInputOptions))
    else:
        register_protocol(_OfSequences(definition, ClassMapOptions))
