"""Collects a `*.deteval.yaml` file as tests."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from deteval import InputError, Result, evaluate
from deteval.errors import printable
from pytest_deteval import limits
from pytest_deteval.assertions import assert_metric, assert_no_regression
from pytest_deteval.baselines import Baseline
from pytest_deteval.gate_file import Bound, Scope, read_gate_file


class GateFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.spec = read_gate_file(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        self._results: dict[tuple[Path, str | None], Result | InputError] = {}
        for name, scope in [(None, self.spec.whole), *self.spec.slices.items()]:
            for kind, rule, bounds in (("floor", "at_least", scope.floors), ("ceiling", "at_most", scope.ceilings)):
                for bound in bounds:
                    yield self._item(kind, [name, bound.metric], bound.line, partial(self._bound, scope, rule, bound))
            # One item for all tolerances: they share one baseline, and one error rate under `noise_limit`.
            if scope.tolerances:
                yield self._item("regression", [name], scope.tolerances[0].line, partial(self._regression, scope))

    def teardown(self) -> None:
        """A collector lasts for the whole run, and a result holds all its evidence."""
        self._results.clear()

    def _item(
        self, kind: str, details: list[str | None], line: int, check: Callable[[pytest.Item], None]
    ) -> pytest.Item:
        detail = printable("-".join(filter(None, details)))
        return GateItem.from_parent(self, name=f"{kind}[{detail}]" if detail else kind, line=line, check=check)

    def _bound(self, scope: Scope, rule: str, bound: Bound, item: pytest.Item) -> None:
        result = self._result(self.spec.predictions, scope)
        with self._at(bound.line):
            assert_metric(result, bound.metric, **{rule: bound.value})

    def _regression(self, scope: Scope, item: pytest.Item) -> None:
        result, other_run = self._result(self.spec.predictions, scope), self.spec.baseline_predictions
        for bound in scope.tolerances:
            with self._at(bound.line):
                limits.expand(result, bound.metric)
        baseline = self._result(other_run, scope) if other_run else Baseline.of(item)
        with self._at(scope.tolerances[0].line):
            tolerances = {bound.metric: bound.value for bound in scope.tolerances}
            assert_no_regression(result, baseline, tolerance=tolerances, noise_limit=scope.noise_limit)

    def _result(self, predictions: Path, scope: Scope) -> Result:
        """Evaluated once for all items, even if that fails."""
        key = predictions, scope.selection.get("name")
        if key not in self._results:
            try:
                if scope.selection:
                    whole = self._result(predictions, self.spec.whole)
                    with self._at(scope.line):
                        self._results[key] = whole.slice(**scope.selection)
                else:
                    spec = self.spec
                    options = spec.options if predictions == spec.predictions else spec.baseline_options
                    self._results[key] = evaluate(spec.protocol, spec.ground_truth, predictions, **options)
            except InputError as error:
                self._results[key] = error
        if isinstance(outcome := self._results[key], InputError):
            raise outcome
        return outcome

    @contextmanager
    def _at(self, line: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}, line {line}: {error}") from None


class GateItem(pytest.Item):
    def __init__(self, *, line: int, check: Callable[[pytest.Item], None], **arguments: Any) -> None:
        super().__init__(**arguments)
        self._line, self._check = line, check

    def runtest(self) -> None:
        self._check(self)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if excinfo.errisinstance((AssertionError, InputError)):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self.name
