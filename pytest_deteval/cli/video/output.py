"""Where the commands put their pictures and tables."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click
import msgspec
from tabulate import tabulate

from deteval.errors import printable

FIGURE_TYPES = (".png", ".svg", ".pdf")

json_option = click.option("--json", "as_json", is_flag=True, help="Print the table as a JSON list of rows.")


def output_option(types: Sequence[str] = FIGURE_TYPES, *, required: bool = True) -> Callable[[Any], Any]:
    """Checked before any work is done."""

    def check(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in types:
            raise click.BadParameter(f"its name must end in {' or '.join(types)}.")
        return path

    kind = click.Path(dir_okay=False, path_type=Path)
    words = f"The file to write: {', '.join(types)}."
    return click.option("-o", "--output", type=kind, required=required, callback=check, help=words)


def protect_frames(output: Path | None, options: Mapping[str, Any]) -> None:
    """The videos' frames are the only inputs that a picture could be written over."""
    images = options.get("images")
    if output and images and output.stem.isdecimal() and Path(str(images)).resolve() in output.resolve().parents:
        raise click.BadParameter("this would take the place of a frame in `images`.", param_hint="--output")


def print_rows(rows: Sequence[Mapping[str, object]], as_json: bool) -> None:
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(rows)))
        return
    cells = [[_cell(value) for value in row.values()] for row in rows]
    align = ["left"] + ["right"] * (len(rows[0]) - 1)
    click.echo(tabulate(cells, list(rows[0]), disable_numparse=True, colalign=align))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:.3f}"
    return printable(str(value))
