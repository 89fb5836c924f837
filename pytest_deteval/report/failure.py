"""The text of a failed gate: what fell, where, and what to do next."""

import math
import textwrap

from deteval.errors import printable
from pytest_deteval.report.figures import Figures
from pytest_deteval.report.findings import Finding, findings
from pytest_deteval.verdicts import Check, Gate

WIDTH = 110
IN_FULL = 4
IN_BRIEF = 80
_HEADING = 15


def failure_text(gate: Gate, *, verbose: bool) -> str:
    failures = worst_first(gate.failures)
    in_full = len(failures) if verbose else IN_FULL
    lines = [gate.problem] if gate.problem else [sentence(check) for check in failures[:in_full]]
    rest = failures[in_full:]
    brief = [f"{check.metric} {(figures := Figures.of(check)).change or figures.value}" for check in rest[:IN_BRIEF]]
    sections = [Finding(f"and {len(rest):,} more", brief + ["... (-v lists all)"] * (len(rest) > IN_BRIEF))]
    if gate.explanation:
        sections += findings(gate.explanation, verbose=verbose)
    sections += [Finding("protocol", [gate.title]), Finding("warning", gate.warnings, True)]
    for section in sections:
        lines += _layout(section)
    if gate.command:
        lines.append(f"  {gate.advice}: {gate.command}")
    return "\n".join(map(printable, lines))


def worst_first(checks: list[Check]) -> list[Check]:
    """Overall metrics as they were named, and then the breakdowns."""
    return sorted(
        checks,
        key=lambda check: (
            "/" in check.metric,
            -abs(check.delta) if "/" in check.metric and not math.isnan(check.delta) else -math.inf,
        ),
    )


def sentence(check: Check) -> str:
    figures = Figures.of(check)
    reason = f": {check.reason}" if check.reason else ""
    if check.rule in ("at_least", "at_most") and not math.isnan(check.value):
        side = "below the floor" if check.rule == "at_least" else "above the ceiling"
        return f"{check.metric} is {figures.value}, {side} of {check.limit:g}"
    if not figures.change:
        was = f" (it was {figures.baseline})" if figures.baseline else ""
        return f"{check.metric} cannot pass{was}{reason or f': it is {figures.value}'}"
    interval = f"; 95% interval {figures.interval}" if figures.interval else ""
    verb = "changed" if check.rule == "equal" else "regressed"
    details = f"{figures.change}, allowed {figures.limit}{interval}"
    return f"{check.metric} {verb}: {figures.baseline} -> {figures.value} ({details}){reason}"


def _layout(finding: Finding) -> list[str]:
    """Breaks lines between entries, and inside one only if it is too long by itself."""
    room = WIDTH - _HEADING - 2
    rows: list[str] = []
    for entry in finding.entries:
        if rows and not finding.one_a_line and len(rows[-1]) + len(entry) + 2 <= room:
            rows[-1] += f", {entry}"
        else:
            if rows and not finding.one_a_line:
                rows[-1] += ","
            rows += textwrap.wrap(entry, room, break_long_words=False, break_on_hyphens=False)
    return [f"  {finding.heading if index == 0 else '':<{_HEADING - 1}} {row}" for index, row in enumerate(rows)]
