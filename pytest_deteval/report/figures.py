"""Numbers at the precision that a reader needs."""

import math
from typing import NamedTuple

from pytest_deteval.verdicts import ROUNDING, Check


def decimals_for(*gaps: float) -> int:
    """Three, or as many as it takes for each of these differences to show."""
    needed = [math.ceil(-math.log10(abs(gap)) - 1e-6) for gap in gaps if ROUNDING / 1000 < abs(gap) < math.inf]
    return max([3, *needed])


def number(value: float, decimals: int = 3, sign: str = "") -> str:
    if math.isnan(value):
        return "undefined"
    if isinstance(value, int):
        return f"{value:{sign},}" if value else "0"
    return f"{value:{sign}.{decimals}f}" if abs(value) > ROUNDING / 1000 else f"{0:.{decimals}f}"


def change(delta: float) -> str:
    return number(delta, decimals_for(delta), "+")


class Figures(NamedTuple):
    """A check's numbers as text; empty where it has none."""

    baseline: str
    value: str
    change: str
    limit: str
    interval: str

    @classmethod
    def of(cls, check: Check) -> "Figures":
        compared = not math.isnan(check.baseline)
        distance = check.delta if compared else check.value - check.limit
        gaps = [distance, abs(distance) - abs(check.limit)] if compared and check.rule != "equal" else [distance]
        decimals = decimals_for(*gaps) if check.status == "failed" else min(decimals_for(distance), 5)
        if check.status != "failed" and abs(distance) <= ROUNDING:
            decimals = 3
        limit = {
            "at_least": f">= {check.limit:g}",
            "at_most": f"<= {check.limit:g}",
            "equal": f"+/-{check.limit:g}",
            "tolerance": f"{check.limit:+g}" if check.limit else "0",
        }[check.rule]
        if not math.isnan(check.noise_limit):
            limit += f", or {check.noise_limit:+g} if noise"
        ends = [
            number(round(end) if isinstance(check.value, int) else end, decimals, "+")
            for end in (check.low, check.high)
            if not math.isnan(end)
        ]
        return cls(
            number(check.baseline, decimals) if compared else "",
            number(check.value, decimals),
            "" if math.isnan(check.delta) else number(check.delta, decimals, "+"),
            limit,
            " to ".join(ends),
        )
