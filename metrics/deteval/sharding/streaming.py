"""An evaluation that is given its predictions batch by batch."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from deteval.data.arrays import Array, Indices
from deteval.data.concatenation import concatenated
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key, as_keys
from deteval.data.predictions import Predictions
from deteval.data.shapes import UnusableShapes
from deteval.data.tensors import to_numpy
from deteval.errors import InputError, counted, some, warn_of
from deteval.files import PathLike
from deteval.formats.image_files import FileNamedTruth
from deteval.protocols import find_protocol
from deteval.protocols.shared.image_pairing import pair_entries, pair_images
from deteval.results.result import Result
from deteval.sharding.merging import whole_result
from deteval.sharding.plan import Part, Plan, no_predictions
from deteval.sharding.shard import Shard
from deteval.trial import given_predictions, given_truth

# Matching looks at the whole ground truth once, so small batches wait until they have this many rows, or a quarter as
# many as the ground truth. The time then grows with the detections, and not with the batches times the objects.
ROWS_PER_MATCH = 100_000


class Evaluator:
    """Takes the predictions for a ground truth in batches, in any order, and keeps only their evidence.

    The arguments are those of `evaluate`. With `draw=False` it keeps no boxes for the HTML report's viewer either.
    """

    def __init__(self, protocol: str, ground_truth: GroundTruth | PathLike, *, draw: bool = True, **options: Any):
        rules = find_protocol(protocol)
        parsed = rules.parse_options(options)
        self._plan, self._draw = Plan.of(rules, parsed, given_truth(rules, parsed, ground_truth)), draw
        self.reset()

    def reset(self) -> None:
        """Forgets every batch, for the next epoch."""
        self._pile = self._plan.empty_pile()
        self._gathered: Evidence | None = None  # taken off the pile, until another batch comes
        self._batch_of = np.full(len(self._plan.units), -1)
        self._batches = self._waiting_rows = 0
        self._waiting: list[tuple[str, Predictions]] = []
        self._waiting_units: list[Array] = []
        self._tried = False
        self._doubts = list(self._plan.truth.warnings)

    @property
    def missing(self) -> list[Key]:
        """The ids of the images or sequences that no batch has held yet."""
        return [self._plan.units.ids[index] for index in np.flatnonzero(self._batch_of < 0).tolist()]

    def add(self, predictions: Predictions | PathLike, *, units: Iterable[Key] | None = None) -> None:
        """A batch is whole images or whole sequences: those that it names, or those that `units` lists.

        Plain arrays cannot name an image in which nothing was found, so they need `units`: ids, or file names.
        """
        plan, name = self._plan, f"batch {self._batches}"
        self._batches += 1
        batch = replace(given_predictions(plan.rules, plan.options, plan.truth, predictions), is_partial=True)
        if not _can_wait(batch):
            truth, batch = plan.adapted(batch)
            own = self._new_units(batch, units, name)
            self._match(truth, batch, own, name)
            self._batch_of[own] = self._batches - 1
            return

        batch = pair_entries(plan.truth, batch)
        if isinstance(plan.truth, FileNamedTruth) and plan.units.kind == "image":
            batch = pair_images(plan.truth, batch)
        batch = plan.rules.placed(plan.truth, batch)
        own = self._new_units(batch, units, name)
        if len(batch) and len(own) and not self._tried:
            # A mistake that every batch will have should not come to light only at the end of the epoch.
            self._part(*plan.adapted(concatenated([(name, batch)])), own).match()
            self._tried = True
        self._batch_of[own] = self._batches - 1
        self._waiting += [(name, batch)] if len(batch) else []
        self._waiting_units.append(own)
        self._waiting_rows += len(batch)
        if self._waiting_rows >= max(ROWS_PER_MATCH, len(plan.truth) // 4):
            self._match_waiting()

    def result(self) -> Result:
        """What `evaluate` would give for all batches together. An error until every unit has been added."""
        evidence, units = self._evidence(), self._plan.units
        if len(evidence.units) < len(units):
            raise InputError(
                f"{len(units) - len(evidence.units):,} of {counted(len(units), units.kind)} were in no batch: "
                f"{some(self.missing)}. Name each {units.kind} in which nothing was found with units=, and keep the "
                "loader's last batch. If other processes have the rest, merge every evaluator's shard()."
            )
        result = whole_result(evidence, self._plan.signature, self._doubts)
        warn_of(result.warnings)
        return result

    def shard(self) -> Shard:
        """The batches so far, for `deteval.merge`."""
        evidence = self._evidence()
        return Shard(self._plan.signature, self._plan.units.ids, evidence, list(dict.fromkeys(self._doubts)))

    def _evidence(self) -> Evidence:
        self._match_waiting()
        if self._gathered is None:
            self._gathered = self._pile.take()
        return self._gathered

    def _new_units(self, batch: Predictions, listed: Iterable[Key] | None, name: str) -> Array:
        """The positions of the batch's units, ascending."""
        units, named = self._plan.units, self._plan.positions(batch, [])
        own = named if listed is None else self._listed(listed, batch, named, name)
        own, copies = np.unique(own[own >= 0], return_counts=True)
        if len(twice := own[(copies > 1) | (self._batch_of[own] >= 0)]):
            before = self._batch_of[twice[0]]
            mend = (
                "Add each sequence whole, in one batch."
                if units.kind == "sequence"
                else "A distributed sampler pads with repeats: give each rank an evaluator, and merge their shards "
                "with padded=True. For another epoch, call reset()."
            )
            raise InputError(
                f"{name} repeats {counted(len(twice), units.kind)}: {some(units.ids[index] for index in twice)}, "
                f"first seen in {name if before < 0 else f'batch {before}'}. {mend}"
            )
        return own

    def _listed(self, listed: Iterable[Key], batch: Predictions, named: Indices, name: str) -> Indices:
        units, what = self._plan.units, f"{name}: `units`"
        keys = as_keys([listed] if isinstance(listed, str | int) else to_numpy(listed), what)
        own = np.array([units.position.get(key, self._by_name.get(str(key), -1)) for key in keys], np.int32)
        if (own < 0).any() and not self._plan.is_subset:
            unknown = some(key for key, index in zip(keys, own, strict=True) if index < 0)
            raise InputError(f"{what} lists {unknown}, which is no {units.kind} of {self._plan.truth.source.name}.")
        in_files = batch.file_per_unit and units.kind == "sequence"
        if in_files and len(absent := np.setdiff1d(own[own >= 0], named)):
            raise InputError(
                f"{batch.source.name}: there is no file for {some(map(units.name, absent))}. An empty file stands for "
                "a sequence with no detections."
            )
        filled = named if in_files else named.take(np.unique(batch.unit.codes))
        if len(others := np.setdiff1d(filled[filled >= 0], own)):
            raise InputError(f"{what} leaves out {some(map(units.name, others))}, for which there are predictions.")
        return own

    @cached_property
    def _by_name(self) -> Mapping[str, int]:
        """By file name, where only one image has it, and by the id as text."""
        units = self._plan.units
        by_name: dict[str, int] = {}
        for index in range(len(units)):
            by_name[units.name(index)] = -1 if units.name(index) in by_name else index
        return by_name | {str(key): index for index, key in enumerate(units.ids)}

    def _match_waiting(self) -> None:
        """Batches that are refused count as never given."""
        if not self._waiting_units:
            return
        own, batches = np.sort(np.concatenate(self._waiting_units)), self._waiting
        self._waiting, self._waiting_units, self._waiting_rows = [], [], 0
        numbers, self._batch_of[own] = self._batch_of[own], -1
        truth, joined = self._plan.adapted(concatenated(batches) if batches else no_predictions(self._plan.truth))
        self._match(truth, joined, own, f"batch {self._batches - 1} or one before it")
        self._batch_of[own] = numbers

    def _part(self, truth: GroundTruth, batch: Predictions, own: Array) -> Part:
        unit = self._plan.positions(batch, []).take(batch.unit.codes)
        rows = np.flatnonzero(unit >= 0)
        return self._plan.part(truth, batch, own, rows, unit[rows], draw=self._draw)

    def _match(self, truth: GroundTruth, batch: Predictions, own: Array, name: str) -> None:
        if not len(own):
            return
        evidence, doubts = self._part(truth, batch, own).match()
        if self._gathered is not None:
            self._pile.add(self._gathered, name)
            self._gathered = None
        self._pile.add(evidence, name)
        self._doubts += [*truth.warnings, *batch.warnings, *doubts]


def _can_wait(batch: Predictions) -> bool:
    """Plain columns can be joined to others. What was read from files may still need its format's own pairing."""
    return type(batch) is Predictions and not batch.file_per_unit and isinstance(batch.unread, UnusableShapes | None)
