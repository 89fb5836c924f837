"""The figures of `report.plots`, as images for the page."""

import base64
import io
import warnings
from collections.abc import Mapping
from itertools import chain

import matplotlib as mpl
import numpy as np

from deteval.data.curve import Curve
from deteval.errors import printable
from pytest_deteval.report.html.model import Plot
from pytest_deteval.report.plots import plot_curves

MOST_PLOTS = 6


def plots(by_title: Mapping[str, Mapping[str, Curve]]) -> list[Plot]:
    """The first curve, one of the protocol's second quantity, and more of the first: where the runs differ most."""
    by_quantity: dict[str, list[str]] = {}
    for title, curves in by_title.items():
        by_quantity.setdefault(next(iter(curves.values())).y_label, []).append(title)
    ranked = [sorted(titles, key=lambda title: -_gap(*by_title[title].values())) for titles in by_quantity.values()]
    wanted = [*list(by_title)[:1], *(titles[0] for titles in ranked[1:2]), *chain.from_iterable(ranked)]
    chosen = list(dict.fromkeys(wanted))[:MOST_PLOTS]
    return [Plot(printable(title), _address(curves)) for title, curves in by_title.items() if title in chosen]


def _gap(first: Curve, *later: Curve) -> float:
    """How much the areas under the first and the last curve differ, as a share of their common frame."""
    if not later:
        return 0.0
    x, y = np.r_[first.x, later[-1].x], np.r_[first.y, later[-1].y]
    frame = np.ptp(x) * np.abs(y).max() if len(x) else 0
    before, after = (np.abs(np.diff(curve.x)) @ curve.y[1:] for curve in (first, later[-1]))
    return float(abs(after - before) / frame) if frame > 0 else 0.0


def _address(curves: Mapping[str, Curve]) -> str:
    content = io.BytesIO()
    # The salt makes the ids repeat. The browser sets the text, so a glyph that matplotlib lacks is no loss.
    with mpl.rc_context({"svg.hashsalt": "deteval", "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = plot_curves(curves)
        figure.set_size_inches(5.2, 3.6)
        figure.savefig(content, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(content.getvalue()).decode()}"
