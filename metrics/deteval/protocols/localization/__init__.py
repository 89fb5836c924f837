"""Boxes of a single class, scored as EvalLocalization means to."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from deteval.data.arrays import Array, Indices
from deteval.data.curve import Curve
from deteval.data.digest import content_digest
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import Outcomes
from deteval.data.predictions import Predictions
from deteval.protocols.base import Metric
from deteval.protocols.localization import matching, summary
from deteval.protocols.localization.options import LocalizationOptions
from deteval.protocols.shared.box_errors import detection_outcomes
from deteval.protocols.shared.box_inputs import BoxProtocol


class Localization(BoxProtocol[LocalizationOptions]):
    name = "localization"
    revision = 1
    options_type = LocalizationOptions
    headline = ("F1", "AP")
    shorthands: ClassVar = {"map": "AP", "fscore": "F1"}
    related = ("AP", "Precision", "Recall", "FP", "FN")
    rankings = MappingProxyType({"detections": matching.ranking})
    default_format = "localization"
    needs_pixels = False

    def metrics(self, options: LocalizationOptions) -> Mapping[str, Metric]:
        return {
            "TP": Metric.count("detections that match an object", "higher"),
            "FP": Metric.count("detections that match no object", "lower"),
            "FN": Metric.count("objects that no detection matches", "lower"),
            "AP": Metric("average precision at 11 recalls, over all scores; undefined without scores"),
            "Precision": Metric("share of the counted detections that are true", due_with="Recall"),
            "Recall": Metric("share of the objects found"),
            "F1": Metric("harmonic mean of Precision and Recall"),
        }

    def tells_classes_apart(self, options: LocalizationOptions) -> bool:
        return False

    def digest(self, truth: GroundTruth, options: LocalizationOptions) -> str:
        return content_digest(truth.units.ids, truth.unit, matching.object_hashes(truth))

    def match(
        self, truth: GroundTruth, predictions: Predictions, options: LocalizationOptions, warnings: list[str]
    ) -> Evidence:
        return matching.match(truth, predictions, options, warnings).evidence

    def summarize(self, evidence: Evidence, options: LocalizationOptions, weights: Indices) -> Mapping[str, Array]:
        return summary.summarize(evidence, options, weights)

    def has_objects(self, metrics: Mapping[str, float]) -> bool:
        return metrics["TP"] + metrics["FN"] > 0

    def outcomes(self, evidence: Evidence, options: LocalizationOptions, baseline: Mapping[str, float]) -> Outcomes:
        confident, tables = options.least_score(summary.is_scored(evidence)), evidence.tables
        basis = f"at IoU above {options.overlap_threshold:g}"
        if summary.is_scored(evidence):
            basis += f"; a score up to {options.score_threshold:g} is low"
        return detection_outcomes(tables["objects"], tables["detections"], confident, basis=basis)

    def curves(self, evidence: Evidence, options: LocalizationOptions) -> Sequence[Curve]:
        if not summary.is_scored(evidence) or not len(evidence.tables["objects"]["unit"]):
            return ()
        _, recall, precision = map(np.flip, summary.curve_points(evidence))
        return [Curve(title="Precision and recall", x_label="recall", y_label="precision", x=recall, y=precision)]
