"""Multi-object tracking and segmentation: MOTSChallenge and KITTI-MOTS."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from deteval.data.arrays import Flags, Floats, Indices
from deteval.data.catalog import Units
from deteval.data.curve import Curve
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError
from deteval.formats import mots
from deteval.protocols.base import Metric, parts_of
from deteval.protocols.mots.rules import MotsOptions, MotsRules
from deteval.protocols.tracking import hota, scoring
from deteval.protocols.tracking.masks import by_class
from deteval.protocols.tracking.masks.protocol import MaskProtocol


class Mots(MaskProtocol[MotsOptions]):
    name = "mots"
    revision = 1
    options_type = MotsOptions
    headline = ("HOTA", "sMOTA", "IDF1")
    shorthands: ClassVar = {"hota": "HOTA", "fscore": "IDF1"}
    related = ("HOTA", "DetA", "AssA", "LocA", "IDSW")
    parts = "sequences or classes"
    part_columns = ("HOTA", "DetA", "AssA", "sMOTA", "IDF1", "IDSW", "CLR_FN", "CLR_FP")

    def metrics(self, options: MotsOptions) -> Mapping[str, Metric]:
        return scoring.METRICS | options.requested_metrics()

    def read_ground_truth(self, path: Path, options: MotsOptions) -> GroundTruth:
        if mots.kitti_folder(path) and not options.is_kitti:
            raise InputError(f"{path} is laid out as KITTI's ground truth: set the option benchmark to 'KITTI-MOTS'.")
        return mots.open_ground_truth(path, options.seqmap)

    def read_predictions(self, path: Path, truth: GroundTruth, options: MotsOptions) -> Predictions:
        return mots.open_predictions(path, truth)

    def rules(self, truth: GroundTruth, units: Units, options: MotsOptions) -> MotsRules:
        return MotsRules(units, options)

    def doubts(self, evidence: Evidence, options: MotsOptions) -> Sequence[str]:
        table, units = evidence.tables["sequences"], evidence.units
        empty = np.setdiff1d(table["unit"][table["Dets"] > 0], table["unit"][table["GT_Dets"] > 0])
        return [*scoring.empty_sequence_warnings(list(map(units.name, empty))), *super().doubts(evidence, options)]

    def summarize(self, evidence: Evidence, options: MotsOptions, weights: Indices) -> Mapping[str, Floats]:
        figures = by_class.figures(evidence, weights)
        if not options.is_kitti:
            return {name: values[:, 0] for name, values in figures.items()}
        # KITTI reports its classes apart. A gate needs one figure too: their mean, less any absent from both sides.
        present, declared = figures["GT_Dets"] + figures["Dets"] > 0, self.metrics(options)
        return {name: by_class.combined(values, declared[name], present) for name, values in figures.items()} | {
            f"{name}/{part}": values[:, label]
            for name, values in figures.items()
            for label, part in enumerate(evidence.classes)
        }

    def per_unit(self, evidence: Evidence, options: MotsOptions) -> Mapping[str, float]:
        return {
            f"{name}/{part}/{sequence}" if options.is_kitti else f"{name}/{sequence}": value
            for label, part in enumerate(evidence.classes)
            for name, values in scoring.figures(by_class.by_sequence(evidence, label), single_sequences=True).items()
            for sequence, value in zip(evidence.units.ids, values.tolist(), strict=True)
        }

    def support(self, evidence: Evidence, options: MotsOptions) -> Mapping[str, int]:
        holding = by_class.sequences_holding(evidence) if options.is_kitti else {}
        return {f"{name}/{part}": count for name in self.metrics(options) for part, count in holding.items()}

    def scopes(self, evidence: Evidence, options: MotsOptions) -> Mapping[str, Flags]:
        boxes = evidence.tables["boxes"]
        parts = {
            f"{part}/{sequence}": (boxes["label"] == label) & (boxes["unit"] == unit)
            for label, part in enumerate(evidence.classes if options.is_kitti else ())
            for unit, sequence in enumerate(evidence.units.ids)
        }
        return {f"{name}/{part}": rows for name in self.metrics(options) for part, rows in parts.items()}

    def breakdowns(self, metric: str, names: Iterable[str]) -> Mapping[str, Mapping[str, str]]:
        parts = parts_of(metric, names)
        classes = {part: name for part, name in parts.items() if part in mots.CLASS_NAMES.values()}
        return {"classes": classes, "sequences": {part: name for part, name in parts.items() if part not in classes}}

    def curves(self, evidence: Evidence, options: MotsOptions) -> Sequence[Curve]:
        totals = scoring.pooled(evidence, evidence.once_each)
        return [
            hota.threshold_curve(f"HOTA by threshold: {name}", "HOTA", values)
            for name, values in zip(evidence.classes, hota.curves(totals)["HOTA"], strict=True)
        ]

    def has_objects(self, metrics: Mapping[str, float]) -> bool:
        return metrics["GT_Dets"] > 0
