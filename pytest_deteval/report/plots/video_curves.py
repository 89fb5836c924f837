"""Frame precision and recall beside their counterparts for sets."""

from matplotlib.figure import Figure

from deteval import Result
from pytest_deteval.report.plots.style import COLOURS, DASHES, literal, style_axes


def plot_video_curves(result: Result) -> Figure:
    """Two panels, with a line for each class that has objects."""
    figure = Figure(figsize=(11, 4.6), layout="constrained")
    figure.suptitle(result.protocol.remark(result.options))
    curves = result.curves()
    for axes, (metric, x_label) in zip(figure.subplots(1, 2), [("mAP", "recall"), ("VmAP", "VR")], strict=True):
        for index, curve in enumerate(curve for curve in curves if curve.x_label == x_label):
            round_, colour = divmod(index, len(COLOURS))
            name, marker = curve.title.partition(": ")[2], "o" if len(curve.x) == 1 else None
            dashes = DASHES[round_ % len(DASHES)]
            axes.plot(curve.x, curve.y, linestyle=dashes, marker=marker, color=COLOURS[colour], label=literal(name))
            axes.set_ylabel(curve.y_label)
        axes.set(title=f"{metric} {result[metric]:.3f}", xlabel=x_label, xlim=(0, 1.01), ylim=(0, 1.02))
        style_axes(axes)
    lines, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(lines, names, loc="outside right center", ncols=1 + len(names) // 17, frameon=False)
    return figure
