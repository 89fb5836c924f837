"""What `evaluate` and `merge` do with their Result."""

from pathlib import Path

import click
import msgspec

from deteval import Result

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object: protocol, signature, metrics, warnings."
)
save_option = click.option("--save", type=Path, metavar="FILE", help="Store the result, for an assertion to load.")


def put_out(result: Result, as_json: bool, save: Path | None, html: Path | None, images: tuple[Path, ...]) -> None:
    if save:
        result.save(save)
    if html:
        from pytest_deteval.report.html import write_html

        write_html(html, result, images=images)
    if as_json:
        report = {
            "protocol": result.signature.protocol,
            "signature": result.signature,
            "metrics": result.metrics,
            "warnings": [*result.warnings, *result.diagnosis],
        }
        click.echo(msgspec.json.format(msgspec.json.encode(report)))
    else:
        click.echo(result)
