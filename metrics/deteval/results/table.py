"""A result as text."""

import math
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from tabulate import tabulate

from deteval.errors import printable

_COLUMNS = 4


def metric_tables(metrics: Mapping[str, float], part_columns: Sequence[str]) -> str:
    """The overall metrics, and then a row for each class or sequence."""
    overall = [(name, _cell(value)) for name, value in metrics.items() if "/" not in name]
    height = max(math.ceil(len(overall) / _COLUMNS), 1)
    columns = [overall[first : first + height] for first in range(0, len(overall), height)]
    rows = [
        [cell for name, value in row for cell in (name, value, "")] for row in zip_longest(*columns, fillvalue=("", ""))
    ]
    tables = [
        tabulate(rows, tablefmt="plain", disable_numparse=True, colalign=["left", "right", "left"] * len(columns))
    ]

    by_part: dict[str, dict[str, float]] = {}
    for name, value in metrics.items():
        metric, _, part = name.partition("/")
        if part and not math.isnan(value) and (metric in part_columns or not part_columns):
            by_part.setdefault(part, {})[metric] = value
    if by_part:
        present = list(dict.fromkeys(metric for values in by_part.values() for metric in values))
        headers = [metric for metric in part_columns or present if metric in present]
        rows = [
            [printable(part), *(_cell(values.get(metric, math.nan)) for metric in headers)]
            for part, values in by_part.items()
        ]
        tables.append(
            tabulate(rows, ["", *headers], disable_numparse=True, colalign=["left"] + ["right"] * len(headers))
        )
    return "\n\n".join(tables)


def _cell(value: float) -> str:
    return "-" if math.isnan(value) else str(value) if isinstance(value, int) else f"{value:.3f}"
