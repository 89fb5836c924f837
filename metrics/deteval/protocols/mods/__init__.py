"""MODS, obstacle detection from a boat: as it is documented, and as the MaCVi challenge's toolkit scores it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from deteval.data.arrays import Array, Flags, Indices
from deteval.data.catalog import Units
from deteval.data.curve import Curve
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import Alarms, Cause, Outcomes
from deteval.data.predictions import Predictions
from deteval.errors import InputError, counted, some, suggestion
from deteval.formats.mods_dataset import CLASSES
from deteval.protocols.base import Metric, Protocol
from deteval.protocols.mods import challenge, inputs, masks, matching, summary
from deteval.protocols.mods.frames import by_image
from deteval.protocols.mods.options import IOU_THRESHOLD, MAX_DETECTIONS, SETUPS, SIZES, ModsOptions, f_name
from deteval.protocols.shared.labels import LEFT_OUT
from deteval.protocols.shared.support import units_holding


class Mods(Protocol[ModsOptions]):
    name = "mods"
    revision = 1
    options_type = ModsOptions
    headline = ("F_avg", "F_s1", "F_s2", "F_s3")
    shorthands: ClassVar = {"fscore": "F_avg"}
    related = headline
    parts = "sizes"
    rankings = MappingProxyType({})
    unit_options = ("sequences",)
    path_options = ("class_map",)

    _f_without_obstacles = math.nan

    def metrics(self, options: ModsOptions) -> Mapping[str, Metric]:
        declared = {"F_avg": Metric("the mean of the three set-ups' F")}
        for setup, meaning in SETUPS.items():
            declared |= {
                f_name(setup): Metric(f"harmonic mean of average precision and recall: {meaning}"),
                f"F1_s{setup}": Metric(f"the plain F1 of set-up {setup}"),
                f"TP_s{setup}": Metric.count(f"obstacles found in set-up {setup}", "higher"),
                f"FP_s{setup}": Metric.count(f"false detections in set-up {setup}", "lower"),
                f"FN_s{setup}": Metric.count(f"obstacles missed in set-up {setup}", "lower"),
            }
        return declared

    def remark(self, options: ModsOptions) -> str:
        return "masks honoured; not the challenge's numbers"

    def image_sizes(self, truth: GroundTruth, options: ModsOptions) -> Array:
        return inputs.with_image_sizes(inputs.selected(inputs.with_geometry(truth), options)).units.sizes

    def placed(self, truth: GroundTruth, predictions: Predictions) -> Predictions:
        return by_image(inputs.with_geometry(truth), predictions)

    def part(self, truth: GroundTruth, options: ModsOptions, units: Units) -> tuple[GroundTruth, ModsOptions]:
        """All of it: geometry goes by sequence, and the challenge treats the first obstacle of the whole apart."""
        return truth, options

    def digest(self, truth: GroundTruth, options: ModsOptions) -> str:
        return inputs.truth_digest(inputs.selected(inputs.with_geometry(truth), options))

    def match(
        self, truth: GroundTruth, predictions: Predictions, options: ModsOptions, warnings: list[str]
    ) -> Evidence:
        scene = inputs.scene_of(truth, predictions, self._labels(predictions, warnings), options, warnings)
        evidence, past_cap = matching.match(scene, self._entrants(scene))
        if past_cap:
            warnings.append(
                f"{predictions.source.name}: {counted(past_cap, 'detection')} left out, since only the first "
                f"{MAX_DETECTIONS} of a frame and class count. Set-ups 2 and 3 have one class."
            )
        return evidence

    def summarize(self, evidence: Evidence, options: ModsOptions, weights: Indices) -> Mapping[str, Array]:
        return summary.summarize(evidence, weights, self._f_without_obstacles)

    def support(self, evidence: Evidence, options: ModsOptions) -> Mapping[str, int]:
        unit = evidence.tables["objects"]["unit"]
        frames = {name: units_holding(unit[rows]) for name, rows in _scopes(evidence).items()}
        return frames | {"F_avg": min(frames[f_name(setup)] for setup in SETUPS)}

    def outcomes(self, evidence: Evidence, options: ModsOptions, baseline: Mapping[str, float]) -> Outcomes:
        objects, detections = evidence.tables["objects"], evidence.tables["detections"]
        false = detections["cause"] != Cause.NONE
        return Outcomes(
            basis=f"at IoU {IOU_THRESHOLD}; a box counts once, whichever of the set-ups it is wrong in",
            unit=objects["unit"],
            label=objects["label"],
            credit=objects["found"].sum(axis=1),
            cause=objects["cause"],
            overlap=objects["overlap"],
            alarms=Alarms(unit=detections["unit"][false], cause=detections["cause"][false]),
            scopes=_scopes(evidence),
        )

    def breakdowns(self, metric: str, names: Iterable[str]) -> Mapping[str, Mapping[str, str]]:
        setups = [setup for setup in SETUPS if metric.endswith(f"_s{setup}")] or SETUPS
        return {f"set-up {setup}": {size: f_name(setup, size) for size in SIZES} for setup in setups}

    def curves(self, evidence: Evidence, options: ModsOptions) -> Sequence[Curve]:
        return summary.curves(evidence)

    def shorthand(self, kind: str, **which: object) -> str:
        overall = super().shorthand(kind)
        if unknown := which.keys() - {"setup", "size"}:
            raise InputError(f"The protocol {self.name} takes setup= and size=, not {some(sorted(unknown))}.")
        setup, size = which.get("setup"), which.get("size")
        if setup is None and size is None:
            return overall
        if str(setup) not in map(str, SETUPS):
            raise InputError(f"setup is {setup!r}; give 1, 2 or 3. A size needs one too.")
        if size not in (None, "all", *SIZES):
            raise InputError(f"size is {size!r}. {suggestion(str(size), SIZES)}")
        return f_name(int(str(setup)), str(size) if size in SIZES else None)

    def has_objects(self, metrics: Mapping[str, float]) -> bool:
        return any(metrics[f"TP_s{setup}"] + metrics[f"FN_s{setup}"] for setup in SETUPS)

    def _entrants(self, scene: inputs.Scene) -> list[masks.Entrants]:
        return masks.entrants(scene)

    def _on_unknown_class_numbers(self, message: str, warnings: list[str]) -> None:
        raise InputError(message)

    def _labels(self, predictions: Predictions, warnings: list[str]) -> Indices:
        given, source = predictions.label, predictions.source
        if given is None:
            if len(predictions):
                raise InputError(f"{source.name}: set-up 1 needs the class of each detection: pass labels=.")
            return np.zeros(0, np.int32)
        position = {key: index for index, name in enumerate(CLASSES) for key in (index, name)}
        label = given.translate([position.get(key, LEFT_OUT) for key in given.keys])
        is_name = given.translate([isinstance(key, str) for key in given.keys]) > 0
        mend = "The classes are " + ", ".join(f"{name!r} or {index}" for index, name in enumerate(CLASSES)) + "."
        source.refuse((label == LEFT_OUT) & is_name, lambda row: f"the class name {given[row]!r} is unknown", mend)
        if message := source.describe(label == LEFT_OUT, lambda row: f"the class number {given[row]} is unknown", mend):
            self._on_unknown_class_numbers(message, warnings)
        return label


class ModsChallenge(Mods):
    """The toolkit's numbers. What makes them differ is in `challenge`."""

    name = "mods-challenge"
    revision = 1

    _f_without_obstacles = challenge.F_WITHOUT_OBSTACLES

    def remark(self, options: ModsOptions) -> str:
        return "the MaCVi toolkit's numbers, its faults included"

    def _entrants(self, scene: inputs.Scene) -> list[masks.Entrants]:
        return challenge.entrants(scene)

    def _on_unknown_class_numbers(self, message: str, warnings: list[str]) -> None:
        warnings.append(f"{message} As in the toolkit, such a detection takes no part in set-up 1.")


def _scopes(evidence: Evidence) -> dict[str, Flags]:
    """The obstacles behind each figure of one set-up."""
    counted_in, scopes = evidence.tables["objects"]["counted"], {}
    for setup in SETUPS:
        for band, size in enumerate([None, *SIZES]):
            scopes[f_name(setup, size)] = counted_in[:, setup - 1] >> band & 1 > 0
        scopes |= {f"{kind}_s{setup}": scopes[f_name(setup)] for kind in ("F1", "TP", "FN")}
    return scopes
