"""Pascal VOC's mean average precision, with precision, recall and F1 beside it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from deteval.data.arrays import Array, Indices
from deteval.data.curve import Curve
from deteval.data.digest import content_digest
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import Cause, Outcomes
from deteval.data.predictions import Predictions
from deteval.kernels.areas import all_point_precision, precision_at_levels
from deteval.kernels.pairs import group_starts
from deteval.kernels.sums import weighted_sums
from deteval.protocols.base import Metric, parts_of
from deteval.protocols.shared import operating_point
from deteval.protocols.shared.box_errors import detection_outcomes
from deteval.protocols.shared.box_inputs import BoxProtocol
from deteval.protocols.shared.rankings import by_score
from deteval.protocols.shared.ratios import interpolated, mean_of_defined, recall_and_precision
from deteval.protocols.shared.support import units_by_class
from deteval.protocols.voc import matching
from deteval.protocols.voc.options import VocOptions

# As in voc_eval, three of these doubles lie just above 3/10, 6/10 and 7/10, so such a recall falls short of its level.
ELEVEN_LEVELS = np.arange(11, dtype=np.float64) * 0.1


class Voc(BoxProtocol[VocOptions]):
    name = "voc"
    revision = 1
    options_type = VocOptions
    headline = ("mAP",)
    shorthands: ClassVar = {"map": "mAP", "fscore": "F1"}
    related = ("mAP", "Precision", "Recall")
    rankings = MappingProxyType({"detections": by_score})
    default_format = "voc"

    def metrics(self, options: VocOptions) -> Mapping[str, Metric]:
        return {
            "mAP": Metric("mean of the average precision of the classes that have objects"),
            "AP": Metric("average precision of one class"),
            **operating_point.METRICS,
        }

    def digest(self, truth: GroundTruth, options: VocOptions) -> str:
        return content_digest(truth.units.ids, truth.unit, matching.object_hashes(truth), list(truth.classes.names))

    def match(self, truth: GroundTruth, predictions: Predictions, options: VocOptions, warnings: list[str]) -> Evidence:
        return matching.match(truth, predictions, options, warnings)

    def summarize(self, evidence: Evidence, options: VocOptions, weights: Indices) -> Mapping[str, Array]:
        objects, detections = evidence.tables["objects"], evidence.tables["detections"]
        classes, named = len(evidence.classes), evidence.classes[:-1]
        one_each = np.ones((len(objects["unit"]), 1))
        positives = weighted_sums(weights, objects["unit"], one_each, objects["label"], classes)[..., 0]
        ranked = group_starts(detections["label"], classes), detections["unit"], detections["score"]
        true = detections["cause"] == Cause.NONE
        if options.interpolation == "11":
            by_class = precision_at_levels(weights, positives, ELEVEN_LEVELS, *ranked, true)
        else:
            by_class = all_point_precision(weights, positives, *ranked, true.astype(float), ~true)
        return {
            "mAP": mean_of_defined(by_class),
            **{f"AP/{name}": by_class[:, index] for index, name in enumerate(named)},
            **operating_point.summarize(detections, named, positives, options.score_threshold, weights),
        }

    def per_unit(self, evidence: Evidence, options: VocOptions) -> Mapping[str, float]:
        """The classes that only the predictions have: undefined under any weights."""
        return {f"AP/{name}": math.nan for name in np.unique(evidence.tables["unlisted"]["name"]).tolist()}

    def support(self, evidence: Evidence, options: VocOptions) -> Mapping[str, int]:
        return units_by_class(evidence, ["AP", "Precision", "Recall", "F1"])

    def outcomes(self, evidence: Evidence, options: VocOptions, baseline: Mapping[str, float]) -> Outcomes:
        confident, tables = operating_point.confident_from(options.score_threshold, baseline), evidence.tables
        basis = f"at IoU {options.iou_threshold:g}; a score below {confident:.3g} is low"
        return detection_outcomes(tables["objects"], tables["detections"], confident, basis=basis)

    def breakdowns(self, metric: str, names: Iterable[str]) -> Mapping[str, Mapping[str, str]]:
        return {"classes": parts_of("AP" if metric == "mAP" else metric.removesuffix("_best"), names)}

    def shorthand(self, kind: str, **which: object) -> str:
        name = super().shorthand(kind, **which)
        return name.removeprefix("m") if name.startswith("mAP/") else name

    def curves(self, evidence: Evidence, options: VocOptions) -> Sequence[Curve]:
        """For each class that has objects, the interpolated precision at each true positive."""
        detections, classes = evidence.tables["detections"], len(evidence.classes)
        positives = np.bincount(evidence.tables["objects"]["label"], minlength=classes)
        starts = group_starts(detections["label"], classes)
        curves = []
        for label in np.flatnonzero(positives).tolist():
            true = detections["cause"][starts[label] : starts[label + 1]] == Cause.NONE
            x, y = recall_and_precision(true, ~true, positives[label])
            title = f"Precision and recall: {evidence.classes[label]}"
            curves.append(Curve(title=title, x_label="recall", y_label="precision", x=x, y=interpolated(y)))
        return curves
