"""The tables by class, size and sequence."""

import math
from collections.abc import Mapping

from deteval import Result
from deteval.errors import printable
from pytest_deteval.report.figures import change, number
from pytest_deteval.report.html.model import Row, Table
from pytest_deteval.verdicts import ROUNDING


def tables(result: Result, baseline: Result | None, metric: str) -> list[Table]:
    """The parts of `metric`, worst first, and then every overall metric."""
    found = []
    for heading, parts in result.protocol.breakdowns(metric, result.metrics).items():
        rows = sorted(_rows(result, baseline, parts), key=lambda row: -row.loss)
        measured = {row.metric.partition("/")[0] for row in rows}
        found.append(Table(f"{heading}: {measured.pop()}" if len(measured) == 1 else heading, rows))
    found.append(Table("all metrics", _rows(result, baseline, {name: name for name in result if "/" not in name})))
    return [table for table in found if table.rows]


def row_of(result: Result, baseline: Result | None, name: str, metric: str) -> Row:
    value, before = result[metric], baseline.metrics.get(metric, math.nan) if baseline else math.nan
    delta = value - before
    loss = result.declaration(metric).loss(delta) if abs(delta) > ROUNDING else 0.0
    cells = number(before) if baseline else "", number(value), "" if math.isnan(delta) else change(delta)
    return Row(printable(name), printable(metric), _defined(before), _defined(value), loss, cells)


def _rows(result: Result, baseline: Result | None, parts: Mapping[str, str]) -> list[Row]:
    rows = [row_of(result, baseline, name, metric) for name, metric in parts.items() if metric in result.metrics]
    return [row for row in rows if (row.baseline, row.value) != (None, None)]


def _defined(value: float) -> float | None:
    return None if math.isnan(value) else value
