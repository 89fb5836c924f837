from pathlib import Path

import click

from deteval.sharding.merging import merge
from pytest_deteval.cli.html_options import check_html, html_option, images_option
from pytest_deteval.cli.overwriting import refuse_overwriting
from pytest_deteval.cli.result_output import json_option, put_out, save_option


@click.command("merge")
@click.argument("shards", type=Path, nargs=-1, required=True)
@click.option("--padded", is_flag=True, help="The shards are the ranks of a sampler that pads: count a repeat once.")
@json_option
@save_option
@html_option
@images_option
def command(
    shards: tuple[Path, ...],
    padded: bool,
    as_json: bool,
    save: Path | None,
    html: Path | None,
    images: tuple[Path, ...],
) -> None:
    """Join the shards of one evaluation into its result."""
    refuse_overwriting([save, html], shards)
    check_html(html, images)
    put_out(merge(shards, padded=padded), as_json, save, html, images)
