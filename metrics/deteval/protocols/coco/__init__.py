"""COCO's detection metrics, equal to pycocotools', with precision, recall and F1 beside them."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

import numpy as np

from deteval.data.arrays import Array, Flags, Indices
from deteval.data.digest import content_digest
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import Outcomes
from deteval.data.predictions import Predictions
from deteval.protocols.base import Metric, parts_of
from deteval.protocols.coco import matching, summary
from deteval.protocols.coco.options import SIZES, CocoOptions
from deteval.protocols.shared import operating_point
from deteval.protocols.shared.box_errors import detection_outcomes
from deteval.protocols.shared.box_inputs import BoxProtocol
from deteval.protocols.shared.support import units_by_class, units_holding


class Coco(BoxProtocol[CocoOptions]):
    name = "coco"
    revision = 1
    options_type = CocoOptions
    headline = ("AP", "AP50", "AP75")
    shorthands: ClassVar = {"map": "AP", "fscore": "F1"}
    related = ("AP", "AP50", "AP75", "Precision", "Recall")

    def metrics(self, options: CocoOptions) -> Mapping[str, Metric]:
        return {
            "AP": Metric("average precision, over the classes and the IoU thresholds"),
            "AP50": Metric("AP at IoU 0.5"),
            "AP75": Metric("AP at IoU 0.75"),
            **{f"AP{size}": Metric(f"AP of {name} objects") for size, name in SIZES.items()},
            **{f"AR{cap}": Metric(f"average recall with at most {cap} per image and class") for cap in options.caps},
            **{f"AR{size}": Metric(f"average recall of {name} objects") for size, name in SIZES.items()},
            **operating_point.METRICS,
        }

    def digest(self, truth: GroundTruth, options: CocoOptions) -> str:
        return content_digest(truth.units.ids, truth.unit, matching.object_hashes(truth), list(truth.classes.names))

    def match(
        self, truth: GroundTruth, predictions: Predictions, options: CocoOptions, warnings: list[str]
    ) -> Evidence:
        return matching.match(truth, predictions, options, warnings)

    def summarize(self, evidence: Evidence, options: CocoOptions, weights: Indices) -> Mapping[str, Array]:
        return summary.summarize(evidence, options, weights)

    def support(self, evidence: Evidence, options: CocoOptions) -> Mapping[str, int]:
        unit = evidence.tables["objects"]["unit"]
        by_size = {name: units_holding(unit[rows]) for name, rows in _size_scopes(evidence).items()}
        return by_size | units_by_class(evidence, ["AP", "Precision", "Recall", "F1"])

    def outcomes(self, evidence: Evidence, options: CocoOptions, baseline: Mapping[str, float]) -> Outcomes:
        # A model whose scores all run low has its working point below `score_threshold`.
        confident = float(np.fmin(options.score_threshold, baseline["F1_best_threshold"]))
        objects, detections = evidence.tables["objects"], evidence.tables["detections"]
        return detection_outcomes(objects, detections, options.f1_iou_threshold, confident, _size_scopes(evidence))

    def breakdowns(self, metric: str, names: Iterable[str]) -> Mapping[str, Mapping[str, str]]:
        by_class = metric.removesuffix("_best") if metric in operating_point.METRICS else "AP"
        by_size = "AR" if metric.startswith(("AR", "Recall")) else "AP"
        return {"classes": parts_of(by_class, names), "sizes": {name: by_size + size for size, name in SIZES.items()}}


def _size_scopes(evidence: Evidence) -> dict[str, Flags]:
    bands = evidence.tables["objects"]["bands"]
    return {kind + size: bands >> band & 1 > 0 for band, size in enumerate(SIZES, 1) for kind in ("AP", "AR")}
