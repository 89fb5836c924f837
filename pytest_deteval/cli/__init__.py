"""The `deteval` command: one module a command, imported only when that command runs."""

import io
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from deteval.errors import InputError, InputWarning, printable_lines

COMMANDS = (
    "accept",
    "check",
    "compare",
    "demo",
    "evaluate",
    "localization",
    "merge",
    "mods",
    "mot",
    "pedestrian",
    "robmots",
    "shard",
    "verify",
    "video",
    "view",
)


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A name may hold letters that the terminal's encoding lacks.
            sys.stdout.reconfigure(errors="backslashreplace")
        with warnings.catch_warnings():
            warnings.simplefilter("default", InputWarning)
            warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise
            except (InputError, OSError) as error:
                raise _BadInput(printable_lines(str(error))) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pytest-deteval")
def main() -> None:
    """Detection and tracking metrics, and gates on them.

    Exit status: 0 done, 1 a gate failed, 2 bad input or usage.
    """
