"""What all figures share."""

import io
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deteval.errors import printable
from deteval.files import write_atomically

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, GREY, YELLOW = COLOURS = (
    "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#777777", "#F0E442",
)  # fmt: skip
DASHES = ("-", "--", "-.", ":")


def new_axes(title: str, x_label: str, y_label: str, size: tuple[float, float] = (6.4, 4.4)) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.add_subplot()
    axes.set(title=literal(title), xlabel=literal(x_label), ylabel=literal(y_label), axisbelow=True)
    style_axes(axes)
    return figure, axes


def style_axes(axes: Axes) -> None:
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def literal(text: str) -> str:
    """Matplotlib would set what stands between dollar signs as a formula, and hide a label that starts with `_`."""
    return " " * text.startswith("_") + printable(text).replace("$", r"\$")


def save_figure(figure: Figure, path: Path) -> None:
    content = io.BytesIO()
    figure.savefig(content, format=path.suffix.removeprefix("."), dpi=120)
    write_atomically(path, content.getvalue())
