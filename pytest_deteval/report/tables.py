"""The table of a test's checks, for the terminal and for Markdown."""

from collections.abc import Callable, Sequence

from tabulate import tabulate

from deteval.errors import printable
from pytest_deteval.report.failure import worst_first
from pytest_deteval.report.figures import Figures
from pytest_deteval.verdicts import Check, Gate

_HEADERS = ("metric", "baseline", "now", "change", "95% interval", "limit", "verdict")
_ALIGN = ("left", "right", "right", "right", "right", "right", "left")
_WORDS = {"passed": "ok", "improved": "improved", "noise": "ok (noise)", "accepted": "accepted", "failed": "FAILED"}
ROWS = 12


def checks_table(gate: Gate, style: str, *, verbose: bool, escape: Callable[[str], str] = printable) -> str:
    """Unless `verbose`, a long table keeps the failures and the overall metrics, and counts the rest."""
    shown: Sequence[Check] = gate.checks
    if not verbose and len(shown) > ROWS:
        overall = [check for check in shown if check.status != "failed" and "/" not in check.metric]
        shown = (worst_first(gate.failures) + overall)[:ROWS] or shown[:ROWS]
    rows = []
    for check in shown:
        figures = Figures.of(check)
        cells = figures.baseline, figures.value, figures.change, figures.interval, figures.limit
        rows.append([escape(check.metric), *cells, _WORDS[check.status]])
    if hidden := len(gate.checks) - len(shown):
        failed = len(gate.failures) - sum(check.status == "failed" for check in shown)
        rows.append([f"and {hidden:,} more", "", "", "", "", "", f"{failed:,} FAILED" if failed else "ok"])
    used = [column for column in range(len(_HEADERS)) if column != 4 or any(row[column] for row in rows)]
    return tabulate(
        [[row[column] for column in used] for row in rows],
        [_HEADERS[column] for column in used],
        style,
        disable_numparse=True,
        colalign=[_ALIGN[column] for column in used],
    )
