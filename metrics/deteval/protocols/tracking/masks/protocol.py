"""The part of a protocol that is the same for every benchmark of mask tracks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import ClassVar, TypeVar

import numpy as np

from deteval.data.arrays import Array, Flags, Indices
from deteval.data.catalog import Units
from deteval.data.digest import digest, key_hashes, row_hashes
from deteval.data.drawing import DrawnEvidence
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key
from deteval.data.outcomes import Outcomes
from deteval.data.predictions import Predictions
from deteval.formats.on_disk import TruthOnDisk
from deteval.protocols.base import ClassMapOptions, Metric, Protocol
from deteval.protocols.shared.options import IouThreshold, Names, distinct_names
from deteval.protocols.tracking import j_and_f, scoring, track_map
from deteval.protocols.tracking.inputs import frames_and_ids, pair_sequences
from deteval.protocols.tracking.masks.batches import Batch, each_batch
from deteval.protocols.tracking.masks.checks import mask_sizes
from deteval.protocols.tracking.masks.drawing import drawing
from deteval.protocols.tracking.masks.matching import Wanted, score_batch
from deteval.protocols.tracking.masks.roles import Roles


class MaskOptions(ClassMapOptions, kw_only=True):
    threshold: IouThreshold = 0.5
    sequences: Names | None = None
    j_and_f: bool | None = None
    track_map: bool = False
    seqmap: str | None = None

    def __post_init__(self) -> None:
        self.sequences = distinct_names(self.sequences)

    def requested_metrics(self) -> dict[str, Metric]:
        return (j_and_f.METRICS if self.j_and_f else {}) | (track_map.METRICS if self.track_map else {})


Options = TypeVar("Options", bound=MaskOptions)


class Rules(ABC):
    """A benchmark's rules, as they apply to the sequences that are scored."""

    first_frame: int
    classes: Sequence[str]
    part: Array  # by sequence; those of one batch share it
    context: object = None  # what bears on the numbers, besides the rows and the lengths of the sequences

    def boxed(self, units: Units) -> Flags:
        """Which sequences have boxes for their ground truth."""
        return np.zeros(len(units), bool)

    @abstractmethod
    def true_classes(self, truth: GroundTruth) -> Indices:
        """The benchmark's own number for each row."""

    @abstractmethod
    def roles(self, batch: Batch, sizes: Indices) -> Roles: ...


class MaskProtocol(Protocol[Options]):
    path_options: ClassVar[tuple[str, ...]] = ("seqmap", "class_map")
    rankings = MappingProxyType({})
    unit_options: ClassVar[tuple[str, ...]] = ("sequences",)

    def compares_boxes(self, options: Options) -> bool:
        return False

    @abstractmethod
    def rules(self, truth: GroundTruth, units: Units, options: Options) -> Rules: ...

    @abstractmethod
    def scopes(self, evidence: Evidence, options: Options) -> Mapping[str, Flags]:
        """As `Outcomes.scopes`, for the table `boxes`."""

    def subset(self, truth: GroundTruth, options: Options) -> Sequence[Key] | None:
        """The sequences to score, unless all are."""
        return options.sequences

    def scored_units(self, truth: GroundTruth, options: Options) -> Units:
        names = list(map(str, truth.units.ids))
        subset = set(map(str, self.subset(truth, options) or names))
        return truth.units.select([index for index, name in enumerate(names) if name in subset])

    def match(self, truth: GroundTruth, predictions: Predictions, options: Options, warnings: list[str]) -> Evidence:
        units, true, predicted = pair_sequences(truth, predictions, self.subset(truth, options), warnings)
        rules = self.rules(truth, units, options)
        wanted = Wanted(rules.first_frame, options.threshold, bool(options.j_and_f), options.track_map)

        def score(batch: Batch, wanted: Wanted = wanted) -> tuple[scoring.Tables, Sequence[str]]:
            sizes = mask_sizes(batch, boxed=bool(rules.boxed(batch.units)[0]))
            roles = rules.roles(batch, sizes)
            if isinstance(truth, TruthOnDisk) and not wanted.with_rows:
                truth.hashes.update(_sequence_hashes(batch.truth, rules))
            return score_batch(batch, roles, sizes, len(rules.classes), wanted), roles.doubts

        batches = each_batch(score, units, true, predicted, rules.part)
        tables = scoring.joined([tables for tables, _ in batches])
        to_draw = replace(wanted, j_and_f=False, track_map=False, with_rows=True)
        drawn = drawing(
            tables,
            lambda batch: score(batch, to_draw)[0],
            units,
            (true, predicted),
            part=rules.part,
            boxed=rules.boxed(units),
        )
        evidence = DrawnEvidence(units, rules.classes, tables, drawn)
        warnings += sorted({doubt for _, doubts in batches for doubt in doubts})
        return evidence

    def doubts(self, evidence: Evidence, options: Options) -> Sequence[str]:
        if options.track_map and len(scores := evidence.tables["predicted_tracks"]["score"]) > 1 and not np.ptp(scores):
            return ["all tracks have one score, so Track mAP ranks them by id."]
        return []

    def digest(self, truth: GroundTruth, options: Options) -> str:
        """Of the sequences that are scored, since the files of the others are not read."""
        units = self.scored_units(truth, options)
        rules = self.rules(truth, units, options)
        hashes = truth.hashes if isinstance(truth, TruthOnDisk) else _sequence_hashes(truth, rules)
        scored = [(name, hashes[name]) for name in map(str, units.ids)]
        return digest(scored, units.numbers("length").tolist(), rules.context)

    def outcomes(self, evidence: Evidence, options: Options, baseline: Mapping[str, float]) -> Outcomes:
        plain = scoring.outcomes(evidence, options.threshold)
        return replace(
            plain,
            label=evidence.tables["boxes"]["label"],
            alarms=replace(plain.alarms, label=evidence.tables["alarms"]["label"]),
            scopes=self.scopes(evidence, options),
        )


def _sequence_hashes(truth: GroundTruth, rules: Rules) -> dict[str, int]:
    frame, ids = frames_and_ids(truth)
    columns: list[Array] = [frame, key_hashes(ids.keys, ids.codes), rules.true_classes(truth)]
    shape = row_hashes(truth.boxes.T, len(truth))
    if truth.masks is not None:
        shape = np.where(
            rules.boxed(truth.units)[truth.unit],
            shape,
            row_hashes([truth.masks.hashes, *truth.masks.sizes.T], len(truth)),
        )
    sums = np.zeros(len(truth.units), np.uint64)
    np.add.at(sums, truth.unit, row_hashes([*columns, shape], len(truth)))
    return dict(zip(map(str, truth.units.ids), sums.tolist(), strict=True))
