"""What a law found for one figure, and the two ways in which it compares results."""

import math
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from deteval import Result
from pytest_deteval.scenes import Scene

TOLERANCE = 1e-9


class Finding(NamedTuple):
    figure: str  # `NAME` or `NAME/part`
    holds: bool
    text: str
    scenes: tuple[Scene, ...] = ()  # those that were scored, where the law made them from the one given

    @property
    def metric(self) -> str:
        return metric_of(self.figure)


Findings = Iterator[Finding]


def metric_of(figure: str) -> str:
    return figure.partition("/")[0]


def covers(pattern: str, figure: str) -> bool:
    return fnmatchcase(figure, pattern) or fnmatchcase(metric_of(figure), pattern)


def same(
    first: Mapping[str, float], second: Mapping[str, float], change: str, *scenes: Scene, tolerance: float = TOLERANCE
) -> Findings:
    """What is undefined on both sides is not judged."""
    for name in {**first, **second}:
        before, after = first.get(name, math.nan), second.get(name, math.nan)
        if not (math.isnan(before) and math.isnan(after)):
            yield Finding(name, abs(after - before) <= tolerance, f"is {before!r}, but {after!r} {change}", scenes)


def no_better(first: Result, second: Result, change: str, *scenes: Scene) -> Findings:
    """Judges what has a direction and is defined on both sides."""
    for name, before in first.metrics.items():
        metric, after = first.declaration(name), second.metrics.get(name, math.nan)
        if metric.better and not math.isnan(after - before):
            holds = metric.loss(after - before) >= -TOLERANCE
            yield Finding(name, holds, f"is {before!r}, and improves to {after!r} {change}", scenes)


def unnamed_parts(result: Result) -> dict[str, float]:
    """With the parts of each metric ranked by value, for comparing results whose parts have other names."""
    figures = {name: value for name, value in result.metrics.items() if "/" not in name}
    ranks: dict[str, int] = {}
    defined = [(value, metric_of(name)) for name, value in result.metrics.items() if "/" in name and value == value]
    for value, metric in sorted(defined):
        ranks[metric] = ranks.get(metric, 0) + 1
        figures[f"{metric}/(part {ranks[metric]} from the lowest)"] = value
    return figures
