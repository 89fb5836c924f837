"""The figures of the pedestrian protocol."""

import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import imsave

from deteval import InputError, Result
from deteval.data.arrays import Floats
from deteval.files import PathLike, write_atomically
from deteval.protocols.pedestrian.categories import FALSE_NAMES, MISS_NAMES
from pytest_deteval.report.plots.lines import plot_results
from pytest_deteval.report.plots.style import COLOURS, GREY, literal, new_axes

_HATCHES = ("", "//", "..", "xx")


def plot_pedestrian(results: Mapping[str, Result]) -> dict[str, Figure]:
    """Every curve and bar chart that the data allow, by title, with a line or bar for each named result."""
    if not results or any(result.signature.protocol != "pedestrian" for result in results.values()):
        raise InputError("Give one or more results of the protocol pedestrian, by name.")
    first = next(iter(results.values()))
    for name, result in results.items():
        if differences := result.signature.differences(first.signature):
            raise InputError(f"The result {name!r} cannot share a figure with the first: {'; '.join(differences)}.")
    if math.isnan(first["LAMR"]):
        return {}

    def by_model(prefix: str, categories: Sequence[str]) -> dict[str, list[float]]:
        return {name: [result[f"{prefix}_{each}"] for each in categories] for name, result in results.items()}

    figures = plot_results(results)
    for axes in (figure.axes[0] for figure in figures.values()):
        if not any(np.size(line.get_xdata()) for line in axes.lines):
            axes.set(xticks=[], yticks=[])
            axes.text(0.5, 0.5, "no model has any", transform=axes.transAxes, ha="center", color=GREY)
    lamr = {"": [result["LAMR"] for result in results.values()]}
    figures["LAMR"] = _bars("LAMR", "log-average miss rate", list(results), lamr)
    misses = [name for name in MISS_NAMES.values() if not math.isnan(first.metrics.get(f"FLAMRH_{name}", math.nan))]
    if misses:
        misses.sort(key=lambda name: -sum(result[f"FLAMRH_{name}"] for result in results.values()))
        title = "FLAMRH by kind of miss"
        figures[title] = _bars(title, "log-average miss rate, against ghosts", misses, by_model("FLAMRH", misses))
    title, false = "FLAMR by kind of false positive", list(FALSE_NAMES.values())
    figures[title] = _bars(title, "log-average miss rate", false, by_model("FLAMR", false))
    for figure in figures.values():
        figure.supxlabel(first.protocol.remark(first.options), fontsize="small", color=GREY)
    return figures


def plot_ghost_classes(counts: Mapping[str, Mapping[str, int]]) -> Figure:
    """Takes what `ghost_classes` gives for each named model. A class under no ghost is left out."""
    totals = {name: sum(own.values()) for name, own in counts.items()}
    classes = list(dict.fromkeys(each for own in counts.values() for each, count in own.items() if count))
    classes.sort(key=lambda each: -sum(own.get(each, 0) / max(totals[name], 1) for name, own in counts.items()))
    shares = {
        f"{name} ({totals[name]:,})": [own.get(each, 0) / max(totals[name], 1) for each in classes]
        for name, own in counts.items()
    }
    return _bars("What ghost detections mostly show", "share of the ghosts", classes, shares)


def save_heatmap(shape: Floats, path: PathLike) -> None:
    """One of `average_shapes` as a PNG file. The scale is 0 to 1 for all, so that categories compare."""
    content = io.BytesIO()
    imsave(content, shape, cmap="inferno", vmin=0, vmax=1, format="png")
    write_atomically(Path(path), content.getvalue())


def _bars(title: str, measure: str, groups: Sequence[str], values: Mapping[str, Sequence[float]]) -> Figure:
    """The bars lie flat, which leaves room for long names. One series without a name gets a colour for each bar."""
    figure, axes = new_axes(title, measure, "", (7.2, 1.8 + len(groups) * (0.15 + 0.17 * len(values))))
    thickness = 0.8 / max(len(values), 1)
    for index, (name, lengths) in enumerate(values.items()):
        bars = axes.barh(
            np.arange(len(groups)) - 0.4 + (index + 0.5) * thickness,
            lengths,
            thickness,
            color=COLOURS[index % len(COLOURS)] if name else COLOURS,
            hatch=_HATCHES[index // len(COLOURS) % len(_HATCHES)],
            label=literal(name),
        )
        axes.bar_label(bars, fmt="%.3f", padding=3, fontsize="small")
    axes.set_yticks(range(len(groups)), list(map(literal, groups)))
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xlim(left=0)
    axes.grid(False, axis="y")
    if groups and any(values):
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
