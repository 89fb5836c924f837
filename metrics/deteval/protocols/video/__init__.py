"""Video object detection: VmAP, which counts each view of an object once, and the metrics beside it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar

from deteval.data.arrays import Array, Indices
from deteval.data.catalog import Units
from deteval.data.curve import Curve
from deteval.data.digest import content_digest, key_hashes, row_hashes
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import Outcomes
from deteval.data.predictions import Predictions
from deteval.protocols.base import Metric, Protocol, parts_of
from deteval.protocols.shared.rankings import by_score
from deteval.protocols.shared.support import units_by_class, units_holding
from deteval.protocols.video import motchallenge, summary
from deteval.protocols.video.columns import Inputs
from deteval.protocols.video.delay import SIZES
from deteval.protocols.video.evidence import gather_evidence
from deteval.protocols.video.inputs import check_inputs
from deteval.protocols.video.metrics import METRICS
from deteval.protocols.video.options import VideoOptions
from deteval.protocols.video.outcomes import outcomes
from deteval.protocols.video.sets import with_sets


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Prepared(GroundTruth):
    """Carries the sets to both `match` and `digest`, since forming them may mean decoding every frame."""

    inputs: Inputs


class Video(Protocol[VideoOptions]):
    name = "video"
    revision = 1
    options_type = VideoOptions
    headline = ("VmAP", "mAP")
    shorthands: ClassVar = {"vmap": "VmAP", "map": "mAP"}
    related = ("VmAP", "mAP", "VmAP_50", "AD")
    rankings = MappingProxyType({"detections": by_score})
    unit_options = ("sequences", "classes")
    parts = "classes and videos"
    part_columns = ("VmAP", "mAP", "AD", "VR", "VP", "TP", "FP", "FN", "Recall", "Precision", "F1")
    input_options = ("prediction_format",)
    path_options = ("images", "class_map")

    def metrics(self, options: VideoOptions) -> Mapping[str, Metric]:
        return METRICS

    def read_ground_truth(self, path: Path, options: VideoOptions) -> GroundTruth:
        if motchallenge.holds_ground_truth(path):
            return GroundTruth.read(path, format="mot")
        return GroundTruth.read(path, format="video", sequences=options.sequences)

    def read_predictions(self, path: Path, truth: GroundTruth, options: VideoOptions) -> Predictions:
        if motchallenge.prediction_format(path, truth, options.prediction_format) == "mot":
            return Predictions.read(path, format="mot")
        return Predictions.read(path, format="video", sequences=options.sequences)

    def adapt(
        self, truth: GroundTruth, predictions: Predictions, options: VideoOptions
    ) -> tuple[GroundTruth, Predictions]:
        warnings = list(truth.warnings)
        inputs = check_inputs(truth, predictions, options, warnings)
        # A stream adapts its ground truth again for each batch.
        if isinstance(truth, _Prepared):
            inputs = replace(inputs, objects=truth.inputs.objects)
        else:
            inputs = with_sets(inputs, options)
        given: dict[str, Any] = {field.name: getattr(truth, field.name) for field in fields(GroundTruth)}
        given["warnings"] = warnings
        return _Prepared(**given, inputs=inputs), predictions

    def part(self, truth: GroundTruth, options: VideoOptions, units: Units) -> tuple[GroundTruth, VideoOptions]:
        own, options = super().part(truth, options, units)
        assert isinstance(own, _Prepared)
        return replace(own, inputs=own.inputs.of_videos(units)), options

    def digest(self, truth: GroundTruth, options: VideoOptions) -> str:
        assert isinstance(truth, _Prepared)
        return digest_of(truth.inputs)

    def match(
        self, truth: GroundTruth, predictions: Predictions, options: VideoOptions, warnings: list[str]
    ) -> Evidence:
        assert isinstance(truth, _Prepared)
        return gather_evidence(truth.inputs, options.iou_threshold)

    def summarize(self, evidence: Evidence, options: VideoOptions, weights: Indices) -> Mapping[str, Array]:
        return summary.summarize(evidence, options, weights)

    def per_unit(self, evidence: Evidence, options: VideoOptions) -> Mapping[str, float]:
        return summary.per_video(evidence, options)

    def support(self, evidence: Evidence, options: VideoOptions) -> Mapping[str, int]:
        tracks = evidence.tables["tracks"]
        by_size = {name: units_holding(tracks["unit"][tracks["size"] == size]) for size, name in enumerate(SIZES)}
        return by_size | units_by_class(evidence, METRICS)

    def outcomes(self, evidence: Evidence, options: VideoOptions, baseline: Mapping[str, float]) -> Outcomes:
        return outcomes(evidence, options, baseline)

    def breakdowns(self, metric: str, names: Iterable[str]) -> Mapping[str, Mapping[str, str]]:
        listed = list(names)
        parts, classes = parts_of("AD" if metric in SIZES else metric, listed), parts_of("TP", listed)
        return {
            "classes": {part: name for part, name in parts.items() if part in classes},
            "videos": {part: name for part, name in parts.items() if part not in classes},
            "sizes": {name.removeprefix("AD_"): name for name in SIZES if metric == "AD"},
        }

    def curves(self, evidence: Evidence, options: VideoOptions) -> Sequence[Curve]:
        return summary.curves(evidence, options)

    def remark(self, options: VideoOptions) -> str:
        return f"IoU above {options.iou_threshold:g}, sets by {options.set_criterion}"


def digest_of(inputs: Inputs) -> str:
    """With the sets, through which other images make another ground truth."""
    objects = inputs.objects
    track, label = key_hashes(inputs.track_ids, objects.track), objects.label
    columns: list[Array] = [objects.frame, track, label, *objects.boxes.T, objects.set_start]
    return content_digest(inputs.units.ids, objects.unit, row_hashes(columns, len(objects)), list(inputs.classes))
