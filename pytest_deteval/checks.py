"""The rules of a gate. They know nothing of pytest, so the command line applies the same ones."""

import math
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase

from deteval import InputError, Result, compare
from deteval.comparison import noise
from deteval.comparison.explanation import explain
from deteval.errors import counted
from pytest_deteval import limits
from pytest_deteval.limits import Limit
from pytest_deteval.verdicts import ROUNDING, Check, Gate, Rule, Status

_UNDEFINED = "it is undefined, as there is nothing to count for it"
_GONE = "it is gone"


def new_gate(result: Result, checks: list[Check] | None = None, problem: str = "") -> Gate:
    if not result.protocol.has_objects(result.metrics):
        checks, problem = [], "The ground truth has no object to score, so its numbers say nothing about the model."
    return Gate(
        title=result.title,
        signature=result.signature,
        checks=checks or [],
        problem=problem,
        warnings=[*result.diagnosis, *result.warnings],
    )


def bounds_gate(result: Result, pattern: str, at_least: float | None, at_most: float | None) -> Gate:
    given: dict[Rule, float | None] = {"at_least": at_least, "at_most": at_most}
    if at_least is None and at_most is None:
        raise InputError(f"Give at_least= or at_most=, or the check of {pattern} could never fail.")
    names = limits.expand(result, pattern)
    checks = []
    for name in [name for name in names if _is_due(result, name)] or names[:1]:
        for rule, bound in given.items():
            if bound is not None:
                value, limit = result[name], limits.threshold(result, name, bound)
                holds = value >= limit - ROUNDING if rule == "at_least" else value <= limit + ROUNDING
                reason = _UNDEFINED if math.isnan(value) else ""
                status: Status = "passed" if holds else "failed"
                checks.append(Check(metric=name, rule=rule, status=status, value=value, limit=limit, reason=reason))
    if at_least is not None and at_most is not None and at_least > at_most:
        raise InputError(
            f"at_least={at_least:g} is above at_most={at_most:g}, so the check of {pattern} could never pass."
        )
    return new_gate(result, checks)


def _is_due(result: Result, name: str) -> bool:
    """Unless it is undefined because the ground truth has nothing for it."""
    metric, slash, part = name.partition("/")
    witness = f"{result.declaration(name).due_with or metric}{slash}{part}"
    return not (math.isnan(result[name]) and math.isnan(result[witness]))


def incomparable(result: Result, baseline: Result) -> str:
    """Why not, or nothing if they are comparable."""
    differences = result.signature.differences(baseline.signature)
    return f"The baseline is not comparable: {'; '.join(differences)}." if differences else ""


def tolerance_checks(result: Result, baseline: Result, by_metric: Mapping[str, Limit]) -> list[Check]:
    checks: list[Check] = []
    passed_over: list[Check] = []
    for name, limit in by_metric.items():
        metric, value, before = result.declaration(name), result[name], baseline.metrics.get(name, math.nan)
        loss = metric.loss(value - before)
        status: Status = (
            "improved" if loss < -ROUNDING else "passed" if loss <= limit.tolerance + ROUNDING else "failed"
        )
        check = Check(
            metric=name,
            rule="tolerance",
            status=status,
            value=value,
            baseline=before,
            limit=metric.loss(limit.tolerance),
        )
        if math.isnan(value):
            check.reason = _UNDEFINED
        elif math.isnan(before):
            check.reason = "the baseline has no value for it"
        optional = math.isnan(before) and name in baseline.metrics and not limit.required
        (passed_over if optional else checks).append(check)
    return (checks or passed_over[:1]) + _gone(result, baseline, {limit.pattern for limit in by_metric.values()})


def _gone(result: Result, baseline: Result, patterns: Collection[str]) -> list[Check]:
    """A protocol of one's own may leave out a part in which the model no longer finds anything."""
    return [
        Check(metric=name, rule="tolerance", status="failed", value=math.nan, baseline=before, limit=0, reason=_GONE)
        for name, before in baseline.metrics.items()
        if name not in result.metrics and not math.isnan(before) and any(fnmatchcase(name, each) for each in patterns)
    ]


def regression_gate(
    result: Result, baseline: Result, by_metric: Mapping[str, Limit], noise_limit: float | None
) -> Gate:
    if problem := incomparable(result, baseline):
        return new_gate(result, problem=problem)
    gate = new_gate(result, tolerance_checks(result, baseline, by_metric))
    for check in gate.checks:
        if noise_limit is not None and check.metric in by_metric:
            check.noise_limit = result.declaration(check.metric).loss(noise_limit)
    if any(not check.reason for check in gate.failures):
        _weigh_against_noise(gate, result, baseline)
    if gate.failures:
        gate.explanation = explain(baseline, result, [check.metric for check in gate.failures])
    return gate


def _weigh_against_noise(gate: Gate, result: Result, baseline: Result) -> None:
    """Adds the intervals, and lets pass the falls within the noise limit that sampling can account for."""
    doubtful = [check for check in gate.failures if abs(check.delta) <= abs(check.noise_limit) + ROUNDING]
    try:
        comparison = compare(baseline, result)
    except InputError as error:
        for check in doubtful:
            check.reason = f"noise cannot be judged: {error}"
        return
    units = result.evidence.units
    compared = [check for check in gate.checks if check.metric in comparison]
    judged = [check for check in compared if noise.can_judge(comparison[check.metric], len(units))]
    shares = noise.error_shares([check.metric for check in judged])
    for check in judged:
        check.low, check.high = comparison[check.metric].low, comparison[check.metric].high
    for check in doubtful:
        change = comparison[check.metric]
        if check.metric not in shares:
            check.reason = f"it rests on {counted(change.units, units.kind)}, too few to judge noise by"
        elif noise.is_noise(change, shares[check.metric]):
            check.status = "noise"
        else:
            check.reason = "more than sampling noise"


def equality_checks(result: Result, baseline: Result, tolerance: float) -> list[Check]:
    """Undefined equals undefined, unless nothing at all is defined."""
    checks = []
    for name in result.metrics | baseline.metrics:
        value, before = result.metrics.get(name, math.nan), baseline.metrics.get(name, math.nan)
        status: Status = "passed" if abs(value - before) <= tolerance else "failed"
        check = Check(metric=name, rule="equal", status=status, value=value, baseline=before, limit=tolerance)
        if name not in result.metrics or name not in baseline.metrics:
            check.reason = "it is new" if name in result.metrics else _GONE
        if check.reason or not (math.isnan(value) and math.isnan(before)):
            checks.append(check)
    undefined = [
        Check(metric=name, rule="equal", status="failed", value=math.nan, limit=tolerance, reason=_UNDEFINED)
        for name in result
    ]
    return checks or undefined[:1]


def equality_gate(result: Result, baseline: Result, tolerance: float) -> Gate:
    problem = incomparable(result, baseline)
    return new_gate(result, None if problem else equality_checks(result, baseline, tolerance), problem)
