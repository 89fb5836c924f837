"""CityPersons' log-average miss rate, and the error categories of Feifel et al. with their filtered miss rates."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import ClassVar

import msgspec

from deteval.data.arrays import Array, Indices
from deteval.data.curve import Curve
from deteval.data.digest import content_digest
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import Outcomes
from deteval.data.predictions import Predictions
from deteval.protocols.base import Metric, Protocol
from deteval.protocols.pedestrian import curves, explanation, inputs, matching, summary
from deteval.protocols.pedestrian.categories import FALSE_NAMES, MISS_NAMES
from deteval.protocols.pedestrian.options import PedestrianOptions
from deteval.protocols.shared.rankings import by_score
from deteval.protocols.shared.support import units_holding


class Pedestrian(Protocol[PedestrianOptions]):
    name = "pedestrian"
    revision = 1
    options_type = PedestrianOptions
    headline = ("LAMR",)
    shorthands: ClassVar = {"lamr": "LAMR"}
    related = ("LAMR", "minMR")
    rankings = MappingProxyType({"detections": by_score})
    parts = "error categories"
    path_options = ("class_map",)

    def metrics(self, options: PedestrianOptions) -> Mapping[str, Metric]:
        return summary.METRICS | ({} if options.score_threshold is None else summary.COUNTS)

    def shorthand(self, kind: str, **which: object) -> str:
        """With `part`, the FLAMR of that category."""
        metric, _, category = super().shorthand(kind, **which).partition("/")
        return f"FLAMR_{category}" if which else metric

    def remark(self, options: PedestrianOptions) -> str:
        which = "LAMR with shared matches" if options.share_matches else "the benchmark's LAMR"
        return f"{options.setting_name}: {options.ranges}; {which}"

    def options_in_effect(self, truth: GroundTruth, options: PedestrianOptions) -> PedestrianOptions:
        # Without categories nothing can be shared.
        return options if inputs.is_enriched(truth) else msgspec.structs.replace(options, share_matches=False)

    def digest(self, truth: GroundTruth, options: PedestrianOptions) -> str:
        annotations = inputs.Annotations.of(truth, options)
        return content_digest(truth.units.ids, annotations.unit, annotations.hashes, inputs.is_enriched(truth))

    def match(
        self, truth: GroundTruth, predictions: Predictions, options: PedestrianOptions, warnings: list[str]
    ) -> Evidence:
        warnings += inputs.truth_warnings(truth)
        return matching.as_evidence(matching.match(truth, predictions, options, warnings), truth)

    def summarize(self, evidence: Evidence, options: PedestrianOptions, weights: Indices) -> Mapping[str, Array]:
        return summary.summarize(evidence, options, weights)

    def support(self, evidence: Evidence, options: PedestrianOptions) -> Mapping[str, int]:
        unit = evidence.tables["objects"]["unit"]
        everyone = {name: units_holding(unit) for name in self.metrics(options) if "FPPI" not in name}
        return everyone | {name: units_holding(unit[rows]) for name, rows in explanation.scopes(evidence).items()}

    def outcomes(self, evidence: Evidence, options: PedestrianOptions, baseline: Mapping[str, float]) -> Outcomes:
        return explanation.outcomes(evidence, options)

    def breakdowns(self, metric: str, names: Iterable[str]) -> Mapping[str, Mapping[str, str]]:
        family = metric.partition("_")[0]
        of_misses = family if family in ("FLAMRH", "Missed") else "FLAMR"
        of_false = "CatFPPI" if "FPPI" in family else "FLAMR"
        return {
            f"{of_misses} of": {name: f"{of_misses}_{name}" for name in MISS_NAMES.values()},
            f"{of_false} by": {name: f"{of_false}_{name}" for name in FALSE_NAMES.values()},
        }

    def curves(self, evidence: Evidence, options: PedestrianOptions) -> Sequence[Curve]:
        return curves.curves(evidence)
