from pathlib import Path
from typing import Any

import click

from deteval import evaluate
from deteval.errors import warn_of
from deteval.protocols import find_protocol
from pytest_deteval.cli.html_options import check_html, html_option, images_option
from pytest_deteval.cli.overwriting import refuse_overwriting
from pytest_deteval.cli.result_output import json_option, put_out, save_option
from pytest_deteval.cli.settings import files_named, set_option


@click.command("evaluate")
@click.argument("protocol")
@click.argument("ground_truth", type=Path)
@click.argument("predictions", type=Path)
@set_option
@json_option
@save_option
@html_option
@images_option
def command(
    protocol: str,
    ground_truth: Path,
    predictions: Path,
    options: dict[str, Any],
    as_json: bool,
    save: Path | None,
    html: Path | None,
    images: tuple[Path, ...],
) -> None:
    """Score predictions by a protocol's rules."""
    refuse_overwriting([save, html], [ground_truth, predictions, *files_named(options)])
    check_html(html, images)
    # An option must not be taken for one of the three arguments.
    find_protocol(protocol).parse_options(options)
    result = evaluate(protocol, ground_truth, predictions, **options)
    warn_of(result.diagnosis)
    put_out(result, as_json, save, html, images)
