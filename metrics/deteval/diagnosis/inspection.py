"""Finds as many of an input's problems as one run can, where an evaluation stops at the first."""

from collections import deque
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import KeyColumn
from deteval.data.selection import predicted_rows, true_rows
from deteval.data.source import RowError, noting_faults
from deteval.diagnosis.misreading import diagnose
from deteval.errors import InputError
from deteval.protocols.base import Protocol
from deteval.trial import Trial

# Each round is a whole evaluation. There are fewer kinds of fault than this, but some are found a sequence at a time.
MOST_ROUNDS = 50


@dataclass
class Inspection:
    errors: list[str] = field(default_factory=list)  # each of which would stop an evaluation
    warnings: list[str] = field(default_factory=list)
    complete: bool = False  # no error kept a check from running


def inspect(rules: Protocol[Any], options: Any, truth_path: Path, predictions_path: Path) -> Inspection:
    found = Inspection()
    truth = predictions = None
    with noting_faults(found.errors):
        try:
            truth = rules.read_ground_truth(truth_path, options)
        except InputError as error:
            found.errors.append(str(error))
        try:
            predictions = rules.read_predictions(predictions_path, _no_truth() if truth is None else truth, options)
        except InputError as error:
            found.errors.append(str(error))
    found.warnings += [doubt for side in (truth, predictions) if side is not None for doubt in side.warnings]
    if truth is not None and predictions is not None:
        _compare(Trial(rules, options, truth, predictions), found)
    return replace(found, errors=_distinct(found.errors), warnings=_distinct(found.warnings))


def _distinct(messages: list[str]) -> list[str]:
    """A fault that is met again among fewer sequences begins with the same line."""
    first: dict[str, str] = {}
    for message in messages:
        first.setdefault(message.partition("\n")[0], message)
    return list(first.values())


def _compare(whole: Trial, found: Inspection) -> None:
    """Sets aside the rows that each error names, and tries again. Failing that, it tries the sequences in halves."""
    waiting = deque([whole])
    for _ in range(MOST_ROUNDS):
        if not waiting:
            return
        trial = waiting.popleft()
        try:
            result = trial.run()
        except InputError as error:
            found.errors.append(str(error))
            rest = _without(trial, error) if isinstance(error, RowError) and len(error.rows) else None
            waiting += [rest] if rest else _halves(trial)
            continue
        found.warnings += result.warnings
        if trial.options is whole.options:
            # Shifted ids are often what made the rows unknown, and then the whole input scores under another reading.
            found.warnings += diagnose(whole, result) or (diagnose(trial, result) if trial is not whole else [])
            found.complete = True


def _halves(trial: Trial) -> list[Trial]:
    """Of the sequences that both sides have."""
    if trial.truth.units.kind != "sequence" or not hasattr(trial.options, "sequences"):
        return []
    chosen = trial.options.sequences or trial.truth.units.ids
    predicted = set(map(str, trial.predictions.unit.keys))
    names = tuple(name for name in map(str, chosen) if name in predicted)
    return [
        replace(trial, options=msgspec.structs.replace(trial.options, sequences=half))
        for half in (names[: len(names) // 2], names[len(names) // 2 :])
        if 0 < len(half) < len(chosen)
    ]


def _without(trial: Trial, error: RowError) -> Trial | None:
    """None if the rows were counted in something else than one of the two inputs."""
    if error.source is trial.predictions.source:
        rest = predicted_rows(trial.predictions, np.delete(np.arange(len(trial.predictions)), error.rows))
        if rest.frame is None:
            used = KeyColumn.of(rest.unit.codes, "image", rest.source)
            rest = replace(rest, unit=used.renamed(lambda code: trial.predictions.unit.keys[int(code)]))
        return replace(trial, predictions=rest)
    if error.source is trial.truth.source:
        return replace(trial, truth=true_rows(trial.truth, np.delete(np.arange(len(trial.truth)), error.rows)))
    return None


def _no_truth() -> GroundTruth:
    return GroundTruth.from_arrays(image_ids=[], boxes=[], box_format="xywh")
