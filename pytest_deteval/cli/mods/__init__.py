"""`deteval mods`: the MaCVi toolkit's commands, and a ranking."""

import click

from pytest_deteval.cli.mods.evaluate import evaluate
from pytest_deteval.cli.mods.prepare import prepare_submission
from pytest_deteval.cli.mods.rank import rank
from pytest_deteval.cli.mods.unpack import unpack_submission

_ALIASES = {"e": evaluate, "s": prepare_submission, "u": unpack_submission}


class _WithAliases(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _ALIASES.get(cmd_name) or super().get_command(ctx, cmd_name)


@click.group("mods", cls=_WithAliases, commands=[*_ALIASES.values(), rank])
@click.version_option(package_name="pytest-deteval")
def command() -> None:
    """Score, pack and rank entries to the MaCVi obstacle detection challenge.

    These commands give the leaderboard's numbers, those of the protocol mods-challenge. For the numbers that
    honour the masks, run `deteval evaluate mods`.
    """
