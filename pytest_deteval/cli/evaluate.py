from pathlib import Path
from typing import Any

import click
import msgspec

from deteval import evaluate
from deteval.evaluation import warn_of_misreading
from deteval.protocols import find_protocol
from pytest_deteval.cli.html_options import check_outputs, html_option, images_option
from pytest_deteval.cli.settings import set_option


@click.command("evaluate")
@click.argument("protocol")
@click.argument("ground_truth", type=Path)
@click.argument("predictions", type=Path)
@set_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object: protocol, signature, metrics, warnings.")
@click.option("--save", type=Path, metavar="FILE", help="Store the result, to serve as a baseline.")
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
    check_outputs({"--save": save, "--html": html}, [ground_truth, predictions], images)
    # An option must not be taken for one of the three arguments.
    find_protocol(protocol).parse_options(options)
    result = evaluate(protocol, ground_truth, predictions, **options)
    warn_of_misreading(result)
    if save:
        result.save(save)
    if html:
        from pytest_deteval.report.html import write_html

        write_html(html, result, images=images)
    if as_json:
        report = {
            "protocol": protocol,
            "signature": result.signature,
            "metrics": result.metrics,
            "warnings": [*result.warnings, *result.diagnosis],
        }
        click.echo(msgspec.json.format(msgspec.json.encode(report)))
    else:
        click.echo(result)
