"""HOTA and its parts against the IoU threshold."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from deteval.data.arrays import Floats
from deteval.protocols.tracking.hota import THRESHOLDS
from pytest_deteval.report.plots.style import BLUE, GREEN, PURPLE, VERMILION, new_axes

# A recall is dashed and a precision dotted, in the colour of the accuracy that they make up.
_LINES = {
    "HOTA": (VERMILION, "-"),
    "DetA": (BLUE, "-"),
    "DetRe": (BLUE, "--"),
    "DetPr": (BLUE, ":"),
    "AssA": (GREEN, "-"),
    "AssRe": (GREEN, "--"),
    "AssPr": (GREEN, ":"),
    "LocA": (PURPLE, "-"),
}


def plot_hota(title: str, by_threshold: Mapping[str, Floats]) -> Figure:
    figure, axes = new_axes(title, "IoU threshold", "score")
    for name, (colour, dashes) in _LINES.items():
        values = by_threshold[name]
        label = f"{name} ({values.mean():.2f})"
        axes.plot(THRESHOLDS, values, dashes, color=colour, linewidth=2.5 if name == "HOTA" else 1.3, label=label)
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    # RobMOTS has hundreds of these, and fitting the margins takes longer than drawing.
    figure.set_layout_engine("none")
    axes.set_position((0.1, 0.12, 0.64, 0.8))
    return figure
