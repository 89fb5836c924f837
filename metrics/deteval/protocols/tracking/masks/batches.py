"""Takes the input a few sequences at a time, so that memory follows the longest sequence and not the data set."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from threading import Lock
from typing import TypeVar

import numpy as np

from deteval.data.arrays import Array, Indices, Integers
from deteval.data.catalog import Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.masks import Masks
from deteval.data.predictions import Predictions
from deteval.data.selection import predicted_rows, true_rows
from deteval.errors import InputError
from deteval.formats.archive import stored_size
from deteval.formats.on_disk import PredictionsOnDisk, TruthOnDisk, file_names
from deteval.kernels.pairs import starts_of
from deteval.kernels.threads import run_each, spans
from deteval.protocols.tracking.inputs import Tracks

Done = TypeVar("Done")
Progress = Callable[[int, int], None]

# Short sequences are scored together, so that thousands of them cost no more than one long one.
ROWS_PER_BATCH = 12_000
BYTES_PER_ROW = 250
# A mask is about this many times the work of a box.
BOXES_PER_MASK = 10

_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def reporting_progress(report: Progress) -> Iterator[None]:
    """Within this, `report` is told how many more sequences have been scored, and how many there are in all."""
    token = _progress.set(report)
    try:
        yield
    finally:
        _progress.reset(token)


@dataclass(frozen=True, eq=False)
class Batch:
    """The rows of some sequences of one benchmark."""

    first: int  # the position of the first of them among all that are scored
    units: Units
    truth: GroundTruth
    predictions: Predictions
    true: Tracks
    predicted: Tracks

    @cached_property
    def masks(self) -> tuple[Masks, Masks]:
        return masks_of(self.truth), masks_of(self.predictions)

    @cached_property
    def sides(self) -> tuple[Tracks, Tracks]:
        return self.true, self.predicted


def masks_of(data: GroundTruth | Predictions) -> Masks:
    if data.masks is None and len(data):
        raise InputError(f"{data.source.name}: this needs masks: pass masks=. The protocol mot scores boxes.")
    return Masks.concatenate([]) if data.masks is None else data.masks


def each_batch(
    score: Callable[[Batch], Done], units: Units, true: Tracks, predicted: Tracks, part: Array
) -> list[Done]:
    """`part` has a value for each sequence, and a batch ends where that changes."""
    starts = starts_of(_row_counts(true, units) + _row_counts(predicted, units))
    changes = np.flatnonzero(part[1:] != part[:-1]) + 1
    cuts = {0, *changes.tolist(), *(stop for _, stop in spans(starts, ROWS_PER_BATCH))}
    report, lock = _progress.get(), Lock()

    def run(span: tuple[int, int]) -> Done:
        done = score(read_batch(units, true, predicted, span))
        if report:
            with lock:
                report(span[1] - span[0], len(units))
        return done

    return run_each(run, pairwise(sorted(cuts)), BOXES_PER_MASK * int(starts[-1]))


def read_batch(units: Units, true: Tracks, predicted: Tracks, span: tuple[int, int]) -> Batch:
    own = units.select(range(*span))
    truth, (predictions, sequence) = _read_truth(true, own, span), _read_predictions(predicted, own, span)
    sides = Tracks.of(truth, truth.unit, len(own)), Tracks.of(predictions, sequence, len(own))
    return Batch(span[0], own, truth, predictions, *sides)


def _row_counts(side: Tracks, units: Units) -> Integers:
    if not isinstance(side.data, TruthOnDisk | PredictionsOnDisk):
        return np.diff(side.starts)
    return np.array([stored_size(side.data.files[name].path) // BYTES_PER_ROW for name in file_names(side.data, units)])


def _read_truth(side: Tracks, units: Units, span: tuple[int, int]) -> GroundTruth:
    truth, rows = side.data, side.rows(*span)
    if isinstance(truth, TruthOnDisk):
        return truth.load(units)
    assert isinstance(truth, GroundTruth)
    return replace(true_rows(truth, rows), units=units, unit=side.sequence[rows] - span[0])


def _read_predictions(side: Tracks, units: Units, span: tuple[int, int]) -> tuple[Predictions, Indices]:
    predictions, rows = side.data, side.rows(*span)
    if isinstance(predictions, PredictionsOnDisk):
        loaded = predictions.load(file_names(predictions, units))
        return loaded, loaded.unit.codes
    assert isinstance(predictions, Predictions)
    return predicted_rows(predictions, rows), side.sequence[rows] - span[0]
