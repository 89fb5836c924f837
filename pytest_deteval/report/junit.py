"""Properties for a test case in pytest's JUnit file."""

import math
from collections.abc import Iterator

from pytest_deteval.verdicts import TestRecord


def properties(record: TestRecord) -> Iterator[tuple[str, object]]:
    """A test's second gate is `deteval.2`, and so on, since two may check the same metric."""
    for count, gate in enumerate(record.gates, 1):
        prefix = "deteval" if count == 1 else f"deteval.{count}"
        yield f"{prefix}.protocol", gate.title
        if gate.problem:
            yield f"{prefix}.problem", gate.problem
        for check in gate.checks:
            figures = {
                "": check.value,
                ".baseline": check.baseline,
                ".delta": check.delta,
                f".{check.rule}": check.limit,
            }
            for suffix, value in (figures | {".low": check.low, ".high": check.high}).items():
                if not math.isnan(value):
                    yield f"{prefix}.{check.metric}{suffix}", value
            yield f"{prefix}.{check.metric}.status", check.status
