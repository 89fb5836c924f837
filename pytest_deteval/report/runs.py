"""A result as the viewer needs it: what became of each box, and where that box lies."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from deteval import InputError, Result
from deteval.comparison.bootstrap import paired_evidence
from deteval.data.arrays import Array, Flags
from deteval.data.drawing import Drawing, drawing_of
from deteval.data.evidence import Table
from deteval.data.outcomes import Cause, Outcomes
from deteval.protocols.shared.box_errors import EXCUSED
from deteval.protocols.shared.drawing import rounded_scores


@dataclass(frozen=True, eq=False)
class Run:
    name: str
    result: Result
    outcomes: Outcomes
    drawing: Drawing
    confident: Array  # for each class, or for all

    @property
    def is_drawn(self) -> bool:
        tables = self.drawing.tables
        return bool(tables) and np.array_equal(tables["objects"]["unit"], self.outcomes.unit)

    @property
    def detections(self) -> Table:
        return self.drawing.tables["detections"]

    @cached_property
    def false(self) -> Flags:
        """The drawn detections that count as false alarms."""
        table = self.detections
        false: Flags = (table["cause"] != Cause.NONE) & (table["cause"] != EXCUSED)
        if "score" in table:
            false &= table["score"] >= self.confident[table["label"] if len(self.confident) > 1 else 0]
        return false

    def track_ids(self, rows: Array) -> list[str] | None:
        """Of some rows of `detections`."""
        if (tracks := self.drawing.tables.get("tracks")) is None:
            return None
        ids: list[str] = tracks["id"][np.searchsorted(self._track_stops, rows, side="right")].tolist()
        return ids

    @cached_property
    def _track_stops(self) -> Array:
        return np.cumsum(self.drawing.tables["tracks"]["length"])


def runs_of(results: Mapping[str, Result]) -> list[Run]:
    """All are judged by the first one's working point. Raises InputError if they cannot be set side by side."""
    first, *others = results.values()
    for other in others:
        paired_evidence(first, other)
    runs = []
    for name, result in results.items():
        outcomes = result.protocol.outcomes(result.evidence, result.options, first.metrics)
        confident = rounded_scores(np.atleast_1d(outcomes.confident))
        runs.append(Run(name, result, outcomes, drawing_of(result.evidence), confident))
    if not all(np.array_equal(run.outcomes.unit, runs[0].outcomes.unit) for run in runs):
        raise InputError("the baseline's evidence is of other objects.")
    return runs
