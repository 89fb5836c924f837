"""Scores the other readings of an input, and words the best one if it is far better."""

import math
from contextvars import Context

from deteval.diagnosis.readings import Reading, other_readings
from deteval.errors import InputError
from deteval.results.result import Result
from deteval.trial import Trial

# Corners taken for sizes still fit the objects at the top left, the more so where an IoU of 0.3 is enough.
NEAR_ZERO = 0.2
LEAST_GAIN, LEAST_FACTOR = 0.1, 1.5
# Among a few boxes, another reading may find an object or two by chance.
LEAST_OBJECTS_GAINED = 4


def is_near_zero(result: Result) -> bool:
    merits = _merits(result).values()
    return sum(merits) < NEAR_ZERO * len(merits)


def diagnose(trial: Trial, result: Result) -> list[str]:
    """At most one finding. `result` is the trial's."""
    merits = _merits(result)
    if not merits or LEAST_FACTOR * min(merits.values()) > 1:
        return []
    least_gain = max(LEAST_GAIN, LEAST_OBJECTS_GAINED / max(_objects(trial, result), 1))
    if least_gain > 1 or not (len(trial.predictions) or trial.predictions.file_per_unit):
        return []
    best, finding = 0.0, []
    for reading in other_readings(trial):
        try:
            # In a context of its own, so that no progress bar counts it.
            other = Context().run(reading.trial.run)
        except InputError:
            continue
        gains = {name: merit - merits[name] for name, merit in _merits(other).items() if name in merits}
        is_far = any(gain >= max(least_gain, (LEAST_FACTOR - 1) * merits[name]) for name, gain in gains.items())
        if is_far and sum(gains.values()) > best:
            best, finding = sum(gains.values()), [_worded(reading, result, other)]
    return finding


def _objects(trial: Trial, result: Result) -> int:
    try:
        return len(trial.rules.outcomes(result.evidence, trial.options, result.metrics).unit)
    except InputError:
        # A user's plain function does not say which objects count.
        return len(trial.truth)


def _merits(result: Result) -> dict[str, float]:
    """The headline metrics that are fractions, as 0 for the worst and 1 for the best."""
    merits = {}
    for name in result.protocol.headline:
        if not math.isnan(value := result.metrics.get(name, math.nan)):
            metric = result.declaration(name)
            if metric.better and (metric.low, metric.high) == (0, 1):
                merits[name] = value if metric.better == "higher" else 1 - value
    return merits


def _worded(reading: Reading, result: Result, other: Result) -> str:
    figures = ", ".join(f"{name} {other[name]:.3f} instead of {result[name]:.3f}" for name in _merits(result))
    return (
        f"{reading.source}: the score is far better if {reading.claim}: {figures}. If that is what was meant, "
        f"{reading.mend}. The result is that of the input as given."
    )
