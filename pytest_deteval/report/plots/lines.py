"""Draws the curves of any protocol."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from deteval import InputError, Result
from deteval.data.curve import Curve
from deteval.errors import suggestion
from pytest_deteval.report.curves import curves_by_title, timeline
from pytest_deteval.report.plots.style import COLOURS, DASHES, literal, new_axes
from pytest_deteval.report.runs import runs_of


def plot_curves(curves: Mapping[str, Curve]) -> Figure:
    """One line for each name, on the axes of the first."""
    first = next(iter(curves.values()))
    figure, axes = new_axes(first.title, first.x_label, first.y_label)
    for index, (name, curve) in enumerate(curves.items()):
        dashes = DASHES[(index + index // len(COLOURS)) % len(DASHES)]
        marker = "o" if len(curve.x) == 1 else None
        axes.plot(
            curve.x, curve.y, linestyle=dashes, marker=marker, color=COLOURS[index % len(COLOURS)], label=literal(name)
        )
    if first.log_x and any((curve.x > 0).any() for curve in curves.values()):
        axes.set_xscale("log")
    if first.log_y and any((curve.y > 0).any() for curve in curves.values()):
        axes.set_yscale("log")
    else:
        axes.set_ylim(bottom=0)
    axes.legend(frameon=False)
    return figure


def plot_results(results: Mapping[str, Result]) -> dict[str, Figure]:
    """A figure for each of the protocol's curves, by title, with a line for each named result."""
    return {title: plot_curves(curves) for title, curves in curves_by_title(results).items()}


def plot_timeline(results: Mapping[str, Result], sequence: str) -> Figure:
    """The errors in each frame of a sequence, with a line for each named result."""
    runs = runs_of(results)
    if not all(run.is_drawn and "frame" in run.detections for run in runs):
        raise InputError("A timeline needs results of a video or tracking protocol that hold their boxes.")
    units = runs[0].result.evidence.units
    names = list(map(units.name, range(len(units))))
    if sequence not in names:
        raise InputError(f"There is no sequence {sequence!r}. {suggestion(sequence, names)}")
    return plot_curves(timeline(runs, names.index(sequence)))
