"""Which metrics a gate is about, and whether its limits make sense. A limit that cannot fail is an error."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from numbers import Real

from deteval import InputError, Result
from deteval.errors import suggestion

Names = str | Iterable[str] | None
Tolerance = float | Mapping[str, float]


@dataclass(frozen=True)
class Limit:
    pattern: str  # the name or glob that it was given for
    tolerance: float
    required: bool  # named in full, so it must be defined; a glob passes over what is undefined in both runs


def regression_limits(
    result: Result, metrics: Names, tolerance: Tolerance, noise_limit: float | None
) -> dict[str, Limit]:
    uses_headline = metrics is None and not isinstance(tolerance, Mapping)
    limits: dict[str, Limit] = {}
    for pattern, given in _by_pattern(result, metrics, tolerance).items():
        for name in _directed(result, pattern):
            # A full name goes before any glob, and a later glob before an earlier one.
            if name not in limits or not limits[name].required:
                required = pattern in result.metrics and not uses_headline
                limits[name] = Limit(pattern, allowance(given, "tolerance"), required)
    for name, limit in limits.items():
        _require_able_to_fail(result, name, limit.tolerance)
    if noise_limit is not None:
        _require_sensible_noise(result, limits, allowance(noise_limit, "noise_limit"))
    return limits


def _require_sensible_noise(result: Result, limits: Mapping[str, Limit], noise_limit: float) -> None:
    if noise_limit < min(limit.tolerance for limit in limits.values()):
        raise InputError(
            f"The noise_limit {noise_limit:g} is below the tolerance. It is the larger fall that noise may excuse."
        )
    if noise_limit > 1 and all(result.declaration(name).high == 1 for name in limits):
        raise InputError(
            f"A noise_limit of {noise_limit:g} would limit nothing: rates are fractions, so {noise_limit:g} points "
            f"are {noise_limit / 100:g}."
        )


def _by_pattern(result: Result, metrics: Names, tolerance: Tolerance) -> dict[str, float]:
    if isinstance(tolerance, Mapping):
        if metrics is not None:
            raise InputError("Tolerances by metric already name the metrics: leave `metrics` out.")
        by_pattern = dict(tolerance)
    else:
        patterns = result.protocol.headline if metrics is None else [metrics] if isinstance(metrics, str) else metrics
        by_pattern = dict.fromkeys(patterns, tolerance)
    if not by_pattern:
        raise InputError("No metric is named, so the gate could never fail.")
    return by_pattern


def _require_able_to_fail(result: Result, name: str, tolerance: float) -> None:
    metric = result.declaration(name)
    if tolerance > metric.high - metric.low or (tolerance > 1 and metric.high == 1):
        raise InputError(
            f"A tolerance of {tolerance:g} could never fail {name}: rates are fractions, so {tolerance:g} points are "
            f"{tolerance / 100:g}. For a count beside it, give tolerances by metric."
        )


def allowance(value: object, what: str) -> float:
    if (number := _number(value, what)) < 0:
        raise InputError(f"The {what} is {number:g}. Give it as a positive size, whichever way the metric gets worse.")
    return number


def threshold(result: Result, name: str, value: object) -> float:
    number, metric = _number(value, f"threshold for {name}"), result.declaration(name)
    if not metric.low <= number <= metric.high:
        percent = f" Rates are fractions: {number:g}% is {number / 100:g}." if metric.high == 1 < number <= 100 else ""
        raise InputError(
            f"The threshold {number:g} is outside the range of {name}, {metric.low:g} to {metric.high:g}.{percent}"
        )
    return number


def expand(result: Result, pattern: str) -> list[str]:
    """A metric's own name goes first, since a class may be called anything."""
    if not isinstance(pattern, str):
        raise InputError(f"A metric is named by text, and {pattern!r} is not.")
    names = [pattern] if pattern in result.metrics else [name for name in result.metrics if fnmatchcase(name, pattern)]
    if not names:
        raise InputError(
            f"No metric of {result.signature.protocol} matches {pattern!r}. {suggestion(pattern, result.metrics)}"
        )
    return names


def _directed(result: Result, pattern: str) -> list[str]:
    directed = [name for name in expand(result, pattern) if result.declaration(name).better]
    if not directed:
        raise InputError(f"{pattern} is neither better when higher nor when lower. Bound it with assert_metric.")
    return directed


def _number(value: object, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"The {what} is {value!r}; give a finite number.")
    return float(value)
