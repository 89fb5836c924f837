"""RobMOTS: one tracker, scored on eight benchmarks by one set of rules."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from deteval.data.arrays import Flags, Floats, Indices
from deteval.data.catalog import Units
from deteval.data.curve import Curve
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some
from deteval.formats import robmots
from deteval.protocols.base import Metric, parts_of
from deteval.protocols.robmots import summary
from deteval.protocols.robmots.rules import ALL, RobMotsOptions, RobMotsRules, benchmarks_of
from deteval.protocols.tracking import hota
from deteval.protocols.tracking.masks import by_class
from deteval.protocols.tracking.masks.protocol import MaskProtocol


class RobMots(MaskProtocol[RobMotsOptions]):
    name = "robmots"
    revision = 1
    options_type = RobMotsOptions
    headline = ("HOTA",)
    shorthands: ClassVar = {"hota": "HOTA"}
    related = ("HOTA", "c_HOTA", "d_HOTA", "DetA", "AssA", "LocA", "d_IDSW")
    parts = "benchmarks"
    unit_options = ("sequences", "benchmarks")
    part_columns = ("HOTA", "c_HOTA", "d_HOTA", "DetA", "AssA", "LocA", "GT_Dets", "Dets")
    path_options = (*MaskProtocol.path_options, "clsmap")

    def metrics(self, options: RobMotsOptions) -> Mapping[str, Metric]:
        return summary.metrics(options)

    def read_ground_truth(self, path: Path, options: RobMotsOptions) -> GroundTruth:
        wanted = None if options.benchmarks is None else list(map(str, options.benchmarks))
        return robmots.open_ground_truth(path, wanted, options.seqmap, options.clsmap)

    def read_predictions(self, path: Path, truth: GroundTruth, options: RobMotsOptions) -> Predictions:
        return robmots.open_predictions(path, truth)

    def adapt(
        self, truth: GroundTruth, predictions: Predictions, options: RobMotsOptions
    ) -> tuple[GroundTruth, Predictions]:
        # Not in `match`, which may be given only benchmarks that lack the class.
        if options.classes and len(units := self.scored_units(truth, options)):
            self.rules(truth, units, options).require_classes(options.classes)
        return super().adapt(truth, predictions, options)

    def subset(self, truth: GroundTruth, options: RobMotsOptions) -> Sequence[Key] | None:
        if options.benchmarks is None:
            return options.sequences
        benchmark = dict(zip(map(str, truth.units.ids), benchmarks_of(truth.units), strict=True))
        if unknown := sorted(map(str, set(options.benchmarks) - set(benchmark.values()))):
            known = some(dict.fromkeys(benchmark.values()), 8)
            raise InputError(f"The option `benchmarks` names {some(unknown)}, but {truth.source.name} has {known}.")
        names = map(str, options.sequences or benchmark)
        return [name for name in names if name not in benchmark or benchmark[name] in options.benchmarks]

    def rules(self, truth: GroundTruth, units: Units, options: RobMotsOptions) -> RobMotsRules:
        return RobMotsRules(truth, units, options)

    def doubts(self, evidence: Evidence, options: RobMotsOptions) -> Sequence[str]:
        table = evidence.tables["sequences"]
        present = set(table["label"][table["GT_Dets"] + table["Dets"] > 0].tolist())
        absent = [
            name for label, name in enumerate(evidence.classes) if label not in present and not name.endswith(f"/{ALL}")
        ]
        consequence = "As in TrackEval, such a class scores 0 and lowers the class average."
        own = [f"neither side has a mask of the listed {some(absent)}. {consequence}"] if absent else []
        return [*own, *super().doubts(evidence, options)]

    def summarize(self, evidence: Evidence, options: RobMotsOptions, weights: Indices) -> Mapping[str, Floats]:
        return summary.summarize(evidence, options, weights)

    def strata(self, evidence: Evidence) -> Indices:
        return np.unique(benchmarks_of(evidence.units), return_inverse=True)[1].astype(np.int32)

    def support(self, evidence: Evidence, options: RobMotsOptions) -> Mapping[str, int]:
        sizes = {benchmark.name: int(benchmark.units.sum()) for benchmark in summary.benchmarks(evidence)}
        counts = {**sizes, **by_class.sequences_holding(evidence)}
        return {f"{name}/{part}": count for name in self.metrics(options) for part, count in counts.items()}

    def scopes(self, evidence: Evidence, options: RobMotsOptions) -> Mapping[str, Flags]:
        unit = evidence.tables["boxes"]["unit"]
        objects = {benchmark.name: benchmark.units[unit] for benchmark in summary.benchmarks(evidence)}
        return {
            f"{name}/{part}": rows
            for name in self.metrics(options)
            for benchmark, rows in objects.items()
            for part in (benchmark, f"{benchmark}/{ALL}")
        }

    def breakdowns(self, metric: str, names: Iterable[str]) -> Mapping[str, Mapping[str, str]]:
        names = list(names)
        benchmarks = {part: name for part, name in parts_of(metric, names).items() if "/" not in part}
        classes = {} if metric.startswith("d_") else parts_of(metric.removeprefix("c_"), names)
        return {"benchmarks": benchmarks, "classes": {part: name for part, name in classes.items() if "/" in part}}

    def curves(self, evidence: Evidence, options: RobMotsOptions) -> Sequence[Curve]:
        by_name = summary.curves(evidence)
        return [hota.threshold_curve(f"{name} by threshold", name, values) for name, values in by_name.items()]

    def has_objects(self, metrics: Mapping[str, float]) -> bool:
        return metrics["d_GT_Dets"] > 0
