"""Matplotlib figures. They are made without pyplot, so they need no display and leave no global state."""

from pytest_deteval.report.plots.lines import plot_curves, plot_results, plot_timeline

__all__ = ["plot_curves", "plot_results", "plot_timeline"]
