"""COCO's detection metrics, equal to pycocotools', with precision, recall and F1 beside them."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import ClassVar

from deteval.data.arrays import Array, Flags, Indices
from deteval.data.curve import Curve
from deteval.data.digest import content_digest
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import Outcomes
from deteval.data.predictions import Predictions
from deteval.protocols.base import Metric, parts_of
from deteval.protocols.coco import curves, geometry, matching, summary
from deteval.protocols.coco.options import BAND, SIZES, CocoOptions
from deteval.protocols.shared import operating_point
from deteval.protocols.shared.box_errors import detection_outcomes
from deteval.protocols.shared.box_inputs import BoxProtocol
from deteval.protocols.shared.rankings import by_score
from deteval.protocols.shared.support import units_by_class, units_holding


class Coco(BoxProtocol[CocoOptions]):
    name = "coco"
    revision = 1
    options_type = CocoOptions
    headline = ("AP", "AP50", "AP75")
    shorthands: ClassVar = {"map": "AP", "fscore": "F1"}
    related = ("AP", "AP50", "AP75", "Precision", "Recall")
    rankings = MappingProxyType({"detections": by_score})

    def metrics(self, options: CocoOptions) -> Mapping[str, Metric]:
        recalls = {f"AR{cap}": f"average recall with at most {cap} per image and class" for cap in options.caps}
        if options.iou_type == "keypoints":
            recalls = {"AR": recalls.popitem()[1], "AR50": "recall at OKS 0.5", "AR75": "recall at OKS 0.75"}
        return {
            "AP": Metric(f"average precision, over the classes and the {options.measure} thresholds"),
            "AP50": Metric(f"AP at {options.measure} 0.5"),
            "AP75": Metric(f"AP at {options.measure} 0.75"),
            **{f"AP{size}": Metric(f"AP of {name} objects") for size, name in options.sizes.items()},
            **{name: Metric(meaning) for name, meaning in recalls.items()},
            **{f"AR{size}": Metric(f"average recall of {name} objects") for size, name in options.sizes.items()},
            **operating_point.METRICS,
        }

    def tells_classes_apart(self, options: CocoOptions) -> bool:
        return not options.class_agnostic or options.classes is not None

    def compares_boxes(self, options: CocoOptions) -> bool:
        return options.iou_type == "bbox"

    def adapt(
        self, truth: GroundTruth, predictions: Predictions, options: CocoOptions
    ) -> tuple[GroundTruth, Predictions]:
        return geometry.with_shapes(*super().adapt(truth, predictions, options), options)

    def digest(self, truth: GroundTruth, options: CocoOptions) -> str:
        hashes = matching.object_hashes(truth, options)
        return content_digest(truth.units.ids, truth.unit, hashes, list(truth.classes.names))

    def match(
        self, truth: GroundTruth, predictions: Predictions, options: CocoOptions, warnings: list[str]
    ) -> Evidence:
        return matching.match(truth, predictions, options, warnings)

    def summarize(self, evidence: Evidence, options: CocoOptions, weights: Indices) -> Mapping[str, Array]:
        return summary.summarize(evidence, options, weights)

    def support(self, evidence: Evidence, options: CocoOptions) -> Mapping[str, int]:
        unit = evidence.tables["objects"]["unit"]
        by_size = {name: units_holding(unit[rows]) for name, rows in _size_scopes(evidence, options).items()}
        return by_size | units_by_class(evidence, ["AP", "Precision", "Recall", "F1"])

    def outcomes(self, evidence: Evidence, options: CocoOptions, baseline: Mapping[str, float]) -> Outcomes:
        confident = operating_point.confident_from(options.score_threshold, baseline)
        objects, detections = evidence.tables["objects"], evidence.tables["detections"]
        basis = f"at {options.measure} {options.f1_iou_threshold:g}; a score below {confident:.3g} is low"
        return detection_outcomes(objects, detections, confident, basis=basis, scopes=_size_scopes(evidence, options))

    def breakdowns(self, metric: str, names: Iterable[str]) -> Mapping[str, Mapping[str, str]]:
        by_class = metric.removesuffix("_best") if metric in operating_point.METRICS else "AP"
        by_size = "AR" if metric.startswith(("AR", "Recall")) else "AP"
        known = list(names)
        sizes = {name: by_size + size for size, name in SIZES.items() if by_size + size in known}
        return {"classes": parts_of(by_class, known), "sizes": sizes}

    def curves(self, evidence: Evidence, options: CocoOptions) -> Sequence[Curve]:
        return curves.curves(evidence, options)


def _size_scopes(evidence: Evidence, options: CocoOptions) -> dict[str, Flags]:
    bands = evidence.tables["objects"]["bands"]
    return {kind + size: bands >> BAND[size] & 1 > 0 for size in options.sizes for kind in ("AP", "AR")}
