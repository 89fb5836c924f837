"""Each metric against the strength of a detector's bias."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from deteval.video import BiasSweep
from pytest_deteval.report.plots.style import COLOURS, GREY, style_axes

_MARKERS = {"VmAP": "o", "mAP": "s", "LNmAP": "^", "KFmAP": "v"}


def plot_biases(sweeps: Sequence[BiasSweep]) -> Figure:
    """A column for each bias: the average precisions above, and Average Delay, which is in frames, below."""
    figure = Figure(figsize=(max(3.1 * len(sweeps), 5), 5.6), layout="constrained")
    panels = figure.subplots(2, len(sweeps), sharex="col", sharey="row", squeeze=False, height_ratios=[2, 1])
    for (above, below), sweep in zip(panels.T, sweeps, strict=True):
        strength = [step.p_high - step.p_low for step in sweep.steps]
        for (metric, marker), colour in zip(_MARKERS.items(), COLOURS, strict=False):
            above.plot(
                strength, [step.metrics[metric] for step in sweep.steps], marker=marker, color=colour, label=metric
            )
        below.plot(strength, [step.metrics["AD"] for step in sweep.steps], marker="o", color=GREY)
        above.set_title(f"{sweep.bias} ({sweep.favoured_share:.0%} favoured)")
        below.set_xlabel("bias: p_high - p_low")
    for axes in panels.flat:
        style_axes(axes)
    panels[0, 0].set(ylabel="average precision", ylim=(0, 1))
    panels[1, 0].set(ylabel="AD (frames)", ylim=(0, None))
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    return figure
