from pathlib import Path
from typing import Any

import click

from deteval import evaluate
from deteval.errors import warn_of
from deteval.files import write_atomically
from deteval.protocols import find_protocol
from pytest_deteval import checks, limits
from pytest_deteval.cli.html_options import check_html, html_option, images_option
from pytest_deteval.cli.overwriting import refuse_overwriting
from pytest_deteval.cli.settings import files_named, set_baseline_option, set_option
from pytest_deteval.report.failure import failure_text
from pytest_deteval.report.json_report import json_report
from pytest_deteval.report.markdown import markdown_report
from pytest_deteval.report.tables import checks_table
from pytest_deteval.two_runs import baseline_options
from pytest_deteval.verdicts import TestRecord


@click.command("compare")
@click.argument("protocol")
@click.argument("ground_truth", type=Path)
@click.argument("baseline", type=Path)
@click.argument("candidate", type=Path)
@set_option
@set_baseline_option
@click.option(
    "--metric", "metrics", multiple=True, metavar="NAME", help="A name or glob. Default: the headline metrics."
)
@click.option("--tolerance", type=float, default=0.0, show_default=True, help="How much worse a metric may get.")
@click.option("--noise-limit", type=float, help="How much worse it may get if that cannot be told from sampling noise.")
@click.option("--markdown", type=Path, metavar="FILE", help="Write a report for a pull request or a step summary.")
@html_option
@images_option
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as one JSON object.")
@click.option("-v", "--verbose", is_flag=True, help="List more of what got worse.")
def command(
    protocol: str,
    ground_truth: Path,
    baseline: Path,
    candidate: Path,
    options: dict[str, Any],
    own_options: dict[str, Any],
    metrics: tuple[str, ...],
    tolerance: float,
    noise_limit: float | None,
    markdown: Path | None,
    html: Path | None,
    images: tuple[Path, ...],
    as_json: bool,
    verbose: bool,
) -> None:
    """Gate one set of predictions against another. Exits with 1 on a regression.

    BASELINE and CANDIDATE are both predictions, not stored results.
    """
    refuse_overwriting([markdown, html], [ground_truth, baseline, candidate, *files_named(options, own_options)])
    check_html(html, images)
    rules = find_protocol(protocol)
    of_baseline = baseline_options(rules, options, own_options, "--set-baseline")
    truth = rules.read_ground_truth(ground_truth, rules.parse_options(options))
    before, after = evaluate(protocol, truth, baseline, **of_baseline), evaluate(protocol, truth, candidate, **options)
    gate = checks.regression_gate(
        after, before, limits.regression_limits(after, metrics or None, tolerance, noise_limit), noise_limit
    )
    # A failure's text has the candidate's diagnosis. A misread baseline lets any candidate pass.
    warn_of(before.diagnosis if gate.failed else [*before.diagnosis, *after.diagnosis])
    records = [TestRecord(test=f"{candidate} against {baseline}", passed=not gate.failed, gates=[gate])]
    if markdown:
        write_atomically(markdown, markdown_report(records).encode())
    if html:
        from pytest_deteval.report.html import write_verdict

        write_verdict(html, records[0], after, before, images)
    if as_json:
        click.echo(json_report(records), nl=False)
    else:
        table = [checks_table(gate, "plain", verbose=verbose)] if gate.checks else []
        click.echo("\n\n".join([*table, failure_text(gate, verbose=verbose) if gate.failed else "No regression."]))
    raise SystemExit(int(gate.failed))
