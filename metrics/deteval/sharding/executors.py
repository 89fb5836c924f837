"""One evaluation as tasks for a `concurrent.futures.Executor`. Scheduling, and retrying, are the executor's."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from dataclasses import replace
from typing import Any

import numpy as np

from deteval.data.evidence import PLACE, Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError
from deteval.files import PathLike
from deteval.kernels.ordering import order_by_group
from deteval.kernels.threads import spans
from deteval.protocols.base import Protocol
from deteval.results.result import Result
from deteval.sharding.merging import whole_result
from deteval.sharding.plan import Part, Plan
from deteval.trial import as_path

# About 7 MB of boxes: enough to outweigh sending a task, and little to do again when a worker is lost.
ROWS_PER_TASK = 100_000
FEWEST_TASKS, MOST_TASKS = 8, 256


def evaluate_on(
    executor: Executor,
    rules: Protocol[Any],
    options: Any,
    ground_truth: GroundTruth | PathLike,
    given: Predictions | PathLike,
) -> Result:
    if not callable(getattr(executor, "submit", None)):
        raise InputError(f"`executor` is a {type(executor).__name__}; give a concurrent.futures.Executor.")
    # A worker has a working directory of its own.
    if not isinstance(ground_truth, GroundTruth):
        ground_truth = rules.read_ground_truth(as_path(ground_truth, "ground_truth", GroundTruth).absolute(), options)
    if not isinstance(given, Predictions):
        given = rules.open_predictions(as_path(given, "predictions", Predictions).absolute(), ground_truth, options)
    plan = Plan.of(rules, options, ground_truth)
    truth, predictions = plan.adapted(given)
    doubts = [*truth.warnings, *predictions.warnings]
    pile = plan.empty_pile()
    running: deque[Future[tuple[Evidence, list[str]]]] = deque()
    try:
        for part in _parts(plan, truth, predictions, doubts):
            running.append(executor.submit(Part.match, part))
        while running:
            evidence, found = running.popleft().result()
            pile.add(evidence, predictions.source.name)
            doubts += found
    finally:
        for future in running:
            future.cancel()
    return whole_result(pile.take(), plan.signature, doubts)


def _parts(plan: Plan, truth: GroundTruth, predictions: Predictions, doubts: list[str]) -> Iterator[Part]:
    """Runs of whole units with about equally many rows or, where the rows are still in files, units."""
    units = len(plan.units)
    unit = plan.positions(predictions, doubts).take(predictions.unit.codes)
    order, starts = order_by_group(unit + 1, units + 1)
    starts = starts[1:]
    predictions = replace(predictions, extras={**predictions.extras, PLACE: np.arange(len(unit), dtype=np.int32)})
    work = starts - starts[0] + np.arange(units + 1)
    tasks = np.clip(len(unit) // ROWS_PER_TASK if len(unit) else units, FEWEST_TASKS, MOST_TASKS)
    for first, stop in spans(work, work[-1] / tasks):
        rows = order[starts[first] : starts[stop]]
        yield plan.part(truth, predictions, np.arange(first, stop), rows, unit.take(rows), draw=True)
