"""The assertions. A broken gate raises AssertionError; a gate that is itself mistaken raises InputError."""

import os
from collections.abc import Callable
from pathlib import Path

from deteval import InputError, Result
from deteval.errors import warn_of
from deteval.files import PathLike
from pytest_deteval import checks, ledger, limits
from pytest_deteval.baselines import Baseline
from pytest_deteval.limits import Names, Tolerance
from pytest_deteval.report.failure import failure_text
from pytest_deteval.verdicts import Check, Gate

__tracebackhide__ = True

Reference = Baseline | Result | PathLike


def assert_metric(result: Result, name: str, *, at_least: float | None = None, at_most: float | None = None) -> None:
    """`name` may be a glob, which passes over the metrics for which the ground truth has no object."""
    _conclude(checks.bounds_gate(_checked(result), name, at_least, at_most), result)


def assert_no_regression(
    result: Result,
    baseline: Reference,
    metrics: Names = None,
    tolerance: Tolerance = 0.0,
    noise_limit: float | None = None,
) -> None:
    """Fails if a metric is worse than the baseline's by more than `tolerance`.

    `metrics` takes names and globs, and defaults to the protocol's headline metrics. `tolerance` may instead map
    them to a tolerance each. A fall of up to `noise_limit` passes if it cannot be told from sampling noise.
    """
    by_metric = limits.regression_limits(_checked(result), metrics, tolerance, noise_limit)
    _against(
        result,
        baseline,
        lambda stored: checks.tolerance_checks(result, stored, by_metric),
        lambda stored: checks.regression_gate(result, stored, by_metric, noise_limit),
    )


def assert_matches_reference(result: Result, baseline: Reference, tolerance: float = 1e-9) -> None:
    """Fails if any metric has moved, in either direction."""
    allowed = limits.allowance(tolerance, "tolerance")
    _against(
        _checked(result),
        baseline,
        lambda stored: checks.equality_checks(result, stored, allowed),
        lambda stored: checks.equality_gate(result, stored, allowed),
    )


def assert_fscore_at_least(result: Result, value: float, **which: object) -> None:
    """The protocol's headline F-score. Further arguments, such as `part` for a class, pick a breakdown."""
    assert_metric(result, _shorthand(result, "fscore", **which), at_least=value)


def assert_map_at_least(result: Result, value: float, **which: object) -> None:
    assert_metric(result, _shorthand(result, "map", **which), at_least=value)


def assert_hota_at_least(result: Result, value: float, **which: object) -> None:
    assert_metric(result, _shorthand(result, "hota", **which), at_least=value)


def assert_vmap_at_least(result: Result, value: float, **which: object) -> None:
    assert_metric(result, _shorthand(result, "vmap", **which), at_least=value)


def assert_lamr_at_most(result: Result, value: float, **which: object) -> None:
    assert_metric(result, _shorthand(result, "lamr", **which), at_most=value)


def assert_hota_regression(
    result: Result, baseline: Reference, tolerance: float = 0.0, noise_limit: float | None = None
) -> None:
    """Fails if HOTA has regressed."""
    assert_no_regression(result, baseline, _shorthand(result, "hota"), tolerance, noise_limit)


def assert_map_regression(
    result: Result, baseline: Reference, tolerance: float = 0.0, noise_limit: float | None = None
) -> None:
    """Fails if the protocol's mean average precision has regressed."""
    assert_no_regression(result, baseline, _shorthand(result, "map"), tolerance, noise_limit)


def assert_fscore_regression(
    result: Result, baseline: Reference, tolerance: float = 0.0, noise_limit: float | None = None
) -> None:
    """Fails if the protocol's headline F-score has regressed."""
    assert_no_regression(result, baseline, _shorthand(result, "fscore"), tolerance, noise_limit)


def _checked(result: object) -> Result:
    if not isinstance(result, Result):
        raise InputError(f"The first argument is a {type(result).__name__}; give the Result of deteval.evaluate.")
    return result


def _shorthand(result: Result, kind: str, **which: object) -> str:
    return _checked(result).protocol.shorthand(kind, **which)


def _against(
    result: Result, baseline: Reference, tabulate: Callable[[Result], list[Check]], judge: Callable[[Result], Gate]
) -> None:
    stored: Result | str
    if isinstance(baseline, Result):
        stored, gate = baseline, judge(baseline)
    elif isinstance(baseline, Baseline):
        stored, gate = _against_own(result, baseline.path_for(result.slice_name), tabulate, judge)
    elif isinstance(baseline, str | os.PathLike):
        stored = _open(Path(baseline))
        gate = judge(stored) if isinstance(stored, Result) else checks.new_gate(result, problem=stored)
        gate.advice = "a baseline given as a path is never updated for you; to replace it, call"
        gate.command = f"result.save({os.fspath(baseline)!r})"
    else:
        raise InputError(f"The baseline is a {type(baseline).__name__}; give `deteval_baseline`, a path or a Result.")
    _conclude(gate, result, stored if isinstance(stored, Result) else None)


def _against_own(
    result: Result, path: Path, tabulate: Callable[[Result], list[Check]], judge: Callable[[Result], Gate]
) -> tuple[Result | str, Gate]:
    test = ledger.current()
    if test is None:
        raise InputError("The `deteval_baseline` fixture works only while its test runs.")
    stored = _open(path, test.shown(path))
    comparable = isinstance(stored, Result) and not checks.incomparable(result, stored)
    # What fails even against itself, such as an undefined metric, must not become a baseline.
    alone = checks.new_gate(result, tabulate(result))
    if alone.failed:
        return stored, judge(stored) if isinstance(stored, Result) and comparable else alone

    if test.mode == "update":
        gate = checks.new_gate(result, tabulate(stored)) if isinstance(stored, Result) and comparable else alone
        for check in gate.checks:
            check.status, check.reason = "accepted", ""
            check.baseline = check.baseline if comparable else float("nan")
    else:
        gate = judge(stored) if isinstance(stored, Result) else checks.new_gate(result, problem=stored)
        gate.advice = "accept this as the baseline" if path.exists() else "record it"
        gate.command = test.update_command
    if not test.stage(path, result, gate) and test.mode != "check":
        raise InputError(
            f"{test.name} checks two different results against the one baseline {test.shown(path)}: "
            f"{test.staged[path].result!r} and {result!r}. Give each its own, with deteval_baseline.named('...')."
        )
    return stored, gate


def _open(path: Path, shown: str | None = None) -> Result | str:
    """The stored result, or why there is none."""
    if not path.exists():
        return f"There is no baseline at {shown or path}."
    try:
        return Result.load(path)
    except InputError as error:
        return f"The baseline cannot be read: {error}"


def _conclude(gate: Gate, result: Result, baseline: Result | None = None) -> None:
    test = ledger.current()
    if test:
        test.note(gate, result, baseline)
    if gate.failed:
        raise AssertionError(failure_text(gate, verbose=bool(test and test.verbose)))
    # A misread baseline lets any result pass, and so does a misread result that was recorded as one.
    warn_of(result.diagnosis + (() if baseline is None else baseline.diagnosis))
