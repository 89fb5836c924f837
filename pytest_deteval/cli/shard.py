from pathlib import Path
from typing import Any

import click

from deteval.errors import warn_of
from deteval.files import read_text
from deteval.protocols import find_protocol
from deteval.sharding.streaming import Evaluator
from pytest_deteval.cli.overwriting import refuse_overwriting
from pytest_deteval.cli.settings import files_named, set_option


@click.command("shard")
@click.argument("protocol")
@click.argument("ground_truth", type=Path)
@click.argument("predictions", type=Path)
@set_option
@click.option(
    "--units",
    type=Path,
    metavar="FILE",
    help="The shard's images or sequences, an id or file name on each line. By default, those in the predictions.",
)
@click.option("--save", type=Path, required=True, metavar="FILE", help="Where to store the shard.")
def command(
    protocol: str, ground_truth: Path, predictions: Path, options: dict[str, Any], units: Path | None, save: Path
) -> None:
    """Match part of a ground truth, for `deteval merge`."""
    refuse_overwriting([save], [ground_truth, predictions, units, *files_named(options)])
    # An option must not be taken for an argument.
    find_protocol(protocol).parse_options(options)
    listed = None if units is None else list(filter(None, map(str.strip, read_text(units).splitlines())))
    evaluator = Evaluator(protocol, ground_truth, **options)
    evaluator.add(predictions, units=listed)
    shard = evaluator.shard()
    warn_of(shard.warnings)
    shard.save(save)
    held = shard.evidence.units
    click.echo(f"{save}: {len(held):,} of {len(shard.expected):,} {held.kind}s", err=True)
