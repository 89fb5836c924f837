"""Tracks as rows of sets along the frames: what a detector found of them, and what each criterion makes of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from deteval import InputError, Result
from deteval.data.arrays import Array
from deteval.errors import counted
from deteval.protocols.video.options import Criterion
from deteval.protocols.video.timeline import Timeline
from deteval.video import VideoView
from pytest_deteval.report.plots.style import BLUE, GREEN, GREY, ORANGE, VERMILION, literal

_WIDTH = 12
_NAMED_ROWS = 40
_NAMED_VIDEOS = 25


def plot_timeline(result: Result) -> Figure:
    """The videos of a result of the `video` protocol, end to end. Slice the result to choose some."""
    if result.signature.protocol != "video":
        raise InputError(f"A timeline is of a result of the protocol video, not {result.signature.protocol}.")
    line = Timeline.of(result.evidence, result.options)
    rows = int(line.row.max(initial=0)) + 1
    figure = Figure(figsize=(_WIDTH, 3.5 + 0.16 * min(rows, _NAMED_ROWS)), layout="constrained")
    alarms, tracks = figure.subplots(2, sharex=True, height_ratios=[1, 3])
    figure.suptitle(_title(result), fontsize="medium")

    frames, counts = np.unique(line.alarm_x, return_counts=True)
    _bars(alarms, frames - 0.5, frames + 0.5, 0 * counts, counts, facecolors=VERMILION, antialiased=False)
    alarms.set(ylabel="false positives", ylim=(0, 1.1 * counts.max(initial=1)))
    alarms.yaxis.get_major_locator().set_params(integer=True)

    first = np.flatnonzero(line.opens_set)
    last, number = np.r_[first, len(line.x)][1:] - 1, np.cumsum(line.opens_set) - 1
    colours = np.where(np.bincount(number, line.hit) > 0, GREEN, VERMILION).tolist()
    _set_bars(tracks, line.x[first], line.x[last], line.row[first], colours)
    for hit, colour, marker in [(True, GREEN, "o"), (False, VERMILION, "X")]:
        own = line.hit == hit
        tracks.plot(line.x[own], line.row[own], marker, color=colour, markersize=3, markeredgewidth=0, rasterized=True)
    tracks.set(xlim=(line.starts[0] - 1, line.starts[-1]), xlabel="frame")
    _name_rows(tracks, rows, line.track_names if len(line.starts) == 2 else [])

    names = [literal(str(key)) for key in result.evidence.units.ids]
    for axes in (alarms, tracks):
        axes.vlines(line.starts[1:-1] - 0.5, 0, 1, GREY, "dashed", linewidth=0.8, transform=axes.get_xaxis_transform())
    if len(names) <= _NAMED_VIDEOS:
        above = alarms.secondary_xaxis("top")
        above.set_xticks(
            (line.starts[:-1] + line.starts[1:]) / 2, names, fontsize="small", rotation=45 * (len(names) > 4)
        )
        above.tick_params(length=0)
    keys = [
        Patch(facecolor=(GREEN, 0.2), edgecolor=GREEN, label="set found"),
        Patch(facecolor=(VERMILION, 0.2), edgecolor=VERMILION, label="set missed"),
        Line2D([], [], color=GREEN, marker="o", linestyle="", label="box found"),
        Line2D([], [], color=VERMILION, marker="X", linestyle="", label="box missed"),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    return figure


def plot_sets(video: VideoView, criteria: Sequence[Criterion]) -> Figure:
    """A panel for each criterion. Neighbouring sets differ in colour."""
    names = [f"{own.label} {own.track}" for own in video.objects]
    height = 0.8 + len(criteria) * (0.9 + 0.14 * min(len(names), _NAMED_ROWS))
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    panels = figure.subplots(len(criteria), sharex=True, squeeze=False)[:, 0]
    for axes, criterion in zip(panels, criteria, strict=True):
        sets = [
            (frames[0], frames[-1], row, place % 2)
            for row, own in enumerate(video.objects)
            for place, frames in enumerate(video.sets(criterion)[own.track])
        ]
        first, last, row, odd = np.array(sets, int).reshape(-1, 4).T
        _set_bars(axes, first, last, row, np.where(odd, ORANGE, BLUE).tolist(), alpha=0.7)
        axes.set(title=f"{criterion}: {counted(len(sets), 'set')}", xlim=(video.numbers.start - 1, video.numbers.stop))
        _name_rows(axes, max(len(names), 1), names)
    panels[-1].set_xlabel(literal(f"frame of {video.name}"))
    return figure


def _title(result: Result) -> str:
    def by_class(metric: str) -> Array:
        values = (result[f"{metric}/{name}"] for name in result.evidence.classes)
        return np.array([value for value in values if not np.isnan(value)])

    means = [f"{name} {by_class(name).mean():.3f}" for name in ("VmAP", "mAP", "VR", "VP") if len(by_class(name))]
    totals = [f"{name} {by_class(name).sum():,.0f}" for name in ("TP", "FP", "FN")]
    return "   ".join([*means, *totals, f"({result.protocol.remark(result.options)})"])


def _set_bars(axes: Axes, first: Array, last: Array, row: Array, colours: list[str], alpha: float = 0.2) -> None:
    faces = [(colour, alpha) for colour in colours]
    _bars(axes, first - 0.4, last + 0.4, row - 0.4, row + 0.4, facecolors=faces, edgecolors=colours, linewidths=0.6)


def _bars(axes: Axes, left: Array, right: Array, low: Array, high: Array, **style: Any) -> None:
    """One collection, since a patch for each of thousands of sets takes seconds."""
    corners = np.array([[left, low], [left, high], [right, high], [right, low]]).transpose(2, 0, 1)
    axes.add_collection(PolyCollection(list(corners), **style))


def _name_rows(axes: Axes, rows: int, names: Sequence[str]) -> None:
    axes.set(ylim=(rows - 0.4, -0.6), ylabel="track")
    shown = names if len(names) <= _NAMED_ROWS else []
    axes.set_yticks(range(len(shown)), [literal(name) for name in shown], fontsize="x-small")
