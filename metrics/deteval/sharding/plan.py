"""What all parts of one evaluation share, and how a part is cut out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import msgspec
import numpy as np

from deteval.data.arrays import Array, Indices
from deteval.data.catalog import Units
from deteval.data.drawing import Drawing, DrawnEvidence, drawing_of
from deteval.data.evidence import Evidence, Table
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import KeyColumn
from deteval.data.predictions import Predictions
from deteval.data.selection import predicted_rows
from deteval.data.source import Source
from deteval.errors import InputError, some
from deteval.protocols import find_protocol
from deteval.protocols.base import Protocol
from deteval.protocols.tracking.inputs import sequence_positions
from deteval.results.signature import Signature
from deteval.sharding.pile import Pile
from deteval.trial import Trial


@dataclass(frozen=True, eq=False)
class Part:
    """All that matching some units takes. It can be sent to another process."""

    protocol: str
    revision: int
    module: str
    options: dict[str, Any]
    truth: GroundTruth
    predictions: Predictions  # the keys of its `unit` are the ids of the part's units
    classes: Sequence[str]  # those of the whole
    draw: bool

    def match(self) -> tuple[Evidence, list[str]]:
        """The evidence, which holds on to none of the inputs, and the warnings."""
        import_module(self.module)
        rules = find_protocol(self.protocol)
        if rules.revision != self.revision:
            raise InputError(
                f"A worker has revision {rules.revision} of {rules.name}, and the caller revision {self.revision}. "
                "Install the same release on every machine."
            )
        doubts: list[str] = []
        evidence = rules.match(self.truth, self.predictions, rules.parse_options(self.options), doubts)
        if len(evidence.units) > len(own := set(self.predictions.unit.keys)):
            evidence = evidence.select(np.array([key in own for key in evidence.units.ids]))
        tables = evidence.tables, drawing_of(evidence).stored() if self.draw else {}
        if evidence.classes != self.classes:
            position = np.array([self.classes.index(name) for name in evidence.classes], np.int32)
            tables = _relabelled(tables[0], position), _relabelled(tables[1], position)
        return DrawnEvidence(evidence.units, self.classes, tables[0], Drawing.of(tables[1])), doubts


@dataclass(frozen=True, eq=False)
class Plan:
    rules: Protocol[Any]
    options: Any
    truth: GroundTruth  # in the protocol's own terms
    units: Units  # those that are scored
    classes: Sequence[str]
    signature: Signature

    @classmethod
    def of(cls, rules: Protocol[Any], options: Any, truth: GroundTruth) -> "Plan":
        """Matches no predictions at all, which checks the ground truth and shows what a single call would score."""
        if rules.rankings is None:
            raise InputError(
                f"{rules.name} cannot be evaluated in parts. Write a metric of your own with @deteval.unit_metric, or "
                "declare `rankings` on a Protocol."
            )
        truth, nothing = Trial(rules, options, truth, no_predictions(truth)).adapted()
        evidence = rules.match(truth, nothing, options, [])
        if not len(evidence.units):
            raise InputError(f"{truth.source.name}: it lists no {truth.units.kind}, so there is nothing to divide.")
        signature = Signature.for_truth(rules, options, truth)
        return cls(rules, options, truth, evidence.units, evidence.classes, signature)

    @property
    def is_subset(self) -> bool:
        """Whether the options ask for some units only, so that predictions for others are passed over."""
        return any(getattr(self.options, name) is not None for name in self.rules.unit_options)

    def empty_pile(self) -> Pile:
        return Pile(self.units.kind, self.units.position, self.rules.rankings or {})

    def adapted(self, predictions: Predictions) -> tuple[GroundTruth, Predictions]:
        truth, predictions = Trial(self.rules, self.options, self.truth, predictions).adapted()
        return truth, self.rules.placed(truth, predictions)

    def positions(self, predictions: Predictions, warnings: list[str]) -> Indices:
        """For each key of the predictions' `unit`, its position among the units, or -1 if it is not scored."""
        if self.units.kind == "sequence":
            found = sequence_positions(self.truth, self.units, predictions, self.is_subset, warnings)
            return np.array(found, np.int32)
        keys = predictions.unit.keys
        position = np.array([self.units.position.get(key, -1) for key in keys], np.int32)
        if (position < 0).any() and not self.is_subset:
            if (position.take(predictions.unit.codes) < 0).any():
                self.units.index(predictions.unit, predictions.source)
            raise InputError(
                f"{predictions.source.name}: the ground truth does not list the image "
                f"{some(keys[index] for index in np.flatnonzero(position < 0).tolist())}. "
                f"Listed: {some(self.units.ids, 8)}."
            )
        return position

    def part(
        self, truth: GroundTruth, predictions: Predictions, units: Array, rows: Array, unit: Indices, *, draw: bool
    ) -> Part:
        """Of `adapted` inputs. `units` are ascending positions, and `unit` has that of each of the `rows`."""
        own = self.units.select(units.tolist())
        truth, options = self.rules.part(truth, self.options, own)
        column = KeyColumn(own.ids, np.searchsorted(units, unit).astype(np.int32))
        predictions = replace(predicted_rows(predictions, rows), unit=column, unread=None)
        rules, given = self.rules, msgspec.to_builtins(options)
        return Part(rules.name, rules.revision, rules.module, given, truth, predictions, self.classes, draw)


def no_predictions(truth: GroundTruth) -> Predictions:
    none, of_frames = KeyColumn([], np.zeros(0, np.int32)), truth.units.kind == "sequence"
    return Predictions(
        source=Source("no predictions"),
        unit=none,
        label=None,
        boxes=np.zeros((0, 4)),
        scores=np.zeros(0),
        frame=np.zeros(0, np.int64) if of_frames else None,
        track=none if of_frames else None,
        is_partial=True,
    )


def _relabelled(tables: Mapping[str, Table], position: Indices) -> dict[str, Table]:
    return {
        name: {**table, "label": position.take(table["label"])} if "label" in table else table
        for name, table in tables.items()
    }
