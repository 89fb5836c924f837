import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from deteval.diagnosis.inspection import Inspection, inspect
from deteval.errors import counted, printable
from deteval.protocols import find_protocol
from pytest_deteval.cli.settings import set_option


@click.command("check")
@click.argument("protocol")
@click.argument("ground_truth", type=Path)
@click.argument("predictions", type=Path)
@set_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object: errors, warnings, complete.")
def command(protocol: str, ground_truth: Path, predictions: Path, options: dict[str, Any], as_json: bool) -> None:
    """List everything that is wrong or doubtful in two inputs.

    Exit status: 0 nothing found, 1 only warnings, 2 errors.
    """
    rules = find_protocol(protocol)
    found = inspect(rules, rules.parse_options(options), ground_truth, predictions)
    click.echo(msgspec.json.format(msgspec.json.encode(found)) if as_json else _report(found))
    sys.exit(2 if found.errors else 1 if found.warnings else 0)


def _report(found: Inspection) -> str:
    if not found.errors and not found.warnings:
        return "No problem found."
    problems = [
        f"{kind}: " + "\n  ".join(map(printable, message.split("\n")))
        for kind, messages in (("Error", found.errors), ("Warning", found.warnings))
        for message in messages
    ]
    rest = "" if found.complete else " Some checks could not run: mend the errors, and check again."
    totals = f"{counted(len(found.errors), 'error')}, {counted(len(found.warnings), 'warning')}.{rest}"
    return "\n\n".join([*problems, totals])
