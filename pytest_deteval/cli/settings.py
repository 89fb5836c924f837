"""The `--set key=value` option."""

from pathlib import Path
from typing import Any

import click

from deteval.errors import InputError, printable


def _parse(context: click.Context, parameter: click.Parameter, settings: tuple[str, ...]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for setting in settings:
        from deteval.formats import yaml_text

        key, equals, text = setting.partition("=")
        if not equals or not text.strip():
            raise click.BadParameter(f"{setting!r} is not key=value.")
        if key in options:
            raise click.BadParameter(f"{key} is set twice.")
        try:
            options[key] = yaml_text.load(text, f"the value of {key}")
        except InputError as error:
            raise click.BadParameter(f"{printable(str(error))} A value is such as 0.5, true or [a, b].") from None
    return options


set_option = click.option(
    "--set",
    "options",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_parse,
    help="An option of the protocol. The value is YAML: 0.5, true, [a, b].",
)
set_baseline_option = click.option(
    "--set-baseline",
    "own_options",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_parse,
    help="An option for reading the baseline's predictions alone, such as their own `scores` file.",
)


def files_named(*settings: dict[str, Any]) -> list[Path]:
    """Every value that may be the path of a further input."""
    return [Path(value) for options in settings for value in options.values() if isinstance(value, str)]
