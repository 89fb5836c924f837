"""The `--set key=value` option."""

from typing import Any

import click


def _parse(context: click.Context, parameter: click.Parameter, settings: tuple[str, ...]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for setting in settings:
        import yaml

        key, equals, text = setting.partition("=")
        if not equals or not text.strip():
            raise click.BadParameter(f"{setting!r} is not key=value.")
        if key in options:
            raise click.BadParameter(f"{key} is set twice.")
        try:
            options[key] = yaml.safe_load(text)
        except (yaml.YAMLError, ValueError, RecursionError):
            raise click.BadParameter(f"the value of {key} is not YAML, such as 0.5, true or [a, b]: {text!r}") from None
    return options


set_option = click.option(
    "--set",
    "options",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_parse,
    help="An option of the protocol. The value is YAML: 0.5, true, [a, b].",
)
