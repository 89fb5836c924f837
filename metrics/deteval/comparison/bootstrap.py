"""The paired bootstrap: both results are summarised under the same random weights."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Floats, Indices
from deteval.data.evidence import Evidence
from deteval.errors import InputError, UnknownMetricError, printable, suggestion
from deteval.results.result import Result

# Bounds the memory that one round of resamples takes, counted in units and classes.
_WEIGHTS_PER_ROUND = 4_000_000
_WEIGHTS_PER_CLASS = 200


@dataclass(frozen=True)
class Change:
    """One metric, candidate minus baseline. `low` and `high` bound the middle 95% of the resampled differences."""

    baseline: float
    candidate: float
    delta: float
    low: float
    high: float
    spread: float  # the standard deviation of the resampled differences
    units: int  # how many images or sequences the metric rests on; with 1, resampling has nothing to vary


class Comparison(Mapping[str, Change]):
    def __init__(self, changes: Mapping[str, Change]) -> None:
        self._changes = changes

    def __getitem__(self, name: str) -> Change:
        if name not in self._changes:
            raise UnknownMetricError(f"The results share no metric {name!r}. {suggestion(str(name), self._changes)}")
        return self._changes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._changes)

    def __len__(self) -> int:
        return len(self._changes)

    def __str__(self) -> str:
        from tabulate import tabulate

        rows = [
            [printable(name), change.baseline, change.candidate, change.delta, change.low, change.high]
            for name, change in self.items()
            if "/" not in name
        ]
        return tabulate(rows, ["metric", "baseline", "candidate", "delta", "low", "high"], floatfmt=".3f")


def compare(baseline: Result, candidate: Result, resamples: int = 1000, seed: int = 0) -> Comparison:
    """Every metric's change, with a 95% interval for the sampling of images or sequences."""
    if not isinstance(resamples, int | np.integer) or not 2 <= resamples <= 1_000_000:
        raise InputError(f"`resamples` is {resamples!r}; give a whole number from 2 to 1,000,000.")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"`seed` is {seed!r}; give a whole number from 0.")
    before, after = paired_evidence(baseline, candidate)
    protocol, options, units = candidate.protocol, candidate.options, len(after.units)

    rounds = []
    per_round = max(_WEIGHTS_PER_ROUND // max(units + _WEIGHTS_PER_CLASS * len(after.classes), 1), 1)
    generator = np.random.default_rng(seed)
    for done in range(0, resamples, per_round):
        weights = draw_weights(generator, protocol.strata(after), min(per_round, resamples - done))
        old, new = protocol.summarize(before, options, weights), protocol.summarize(after, options, weights)
        # A protocol may have gained metrics since the baseline was stored.
        names = [name for name in new if name in old]
        rounds.append(np.array([new[name] - old[name] for name in names], float).reshape(len(names), len(weights)))
    resampled = dict(zip(names, np.hstack(rounds), strict=True))

    support = protocol.support(after, options)
    changes = {}
    for name, value in candidate.metrics.items():
        if name in baseline.metrics:
            delta = value - baseline[name]
            interval = _interval(resampled[name]) if name in resampled else (delta, delta, 0.0)
            changes[name] = Change(
                baseline[name], value, delta, *interval, support.get(name, units if name in resampled else 1)
            )
    return Comparison(changes)


def paired_evidence(baseline: Result, candidate: Result) -> tuple[Evidence, Evidence]:
    for name, result in {"baseline": baseline, "candidate": candidate}.items():
        if not isinstance(result, Result):
            raise InputError(f"The {name} is a {type(result).__name__}, not a Result. Result.load opens a stored one.")
    if differences := candidate.signature.differences(baseline.signature):
        raise InputError(f"The results are not comparable: {'; '.join(differences)}.")
    before, after = baseline.evidence, candidate.evidence
    shapes = [(side.layout(), len(side.units), list(side.classes)) for side in (before, after)]
    if shapes[0] != shapes[1]:
        raise InputError("the baseline's evidence does not fit its signature.")
    return before, after


def draw_weights(generator: "np.random.Generator", strata: Indices, resamples: int) -> Indices:
    """How often each unit is drawn, when each stratum draws as many as it has, with replacement."""
    weights = np.empty((resamples, len(strata)), np.int32)
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    for row in weights:
        for units in members:
            row[units] = np.bincount(generator.integers(len(units), size=len(units)), minlength=len(units))
    return weights


def _interval(differences: Floats) -> tuple[float, float, float]:
    """Over the resamples in which the metric is defined: a rare class is missing from some."""
    defined = differences[~np.isnan(differences)]
    if len(defined) < 2:
        return math.nan, math.nan, math.nan
    low, high = np.quantile(defined, [0.025, 0.975]).tolist()
    return low, high, float(defined.std(ddof=1))
