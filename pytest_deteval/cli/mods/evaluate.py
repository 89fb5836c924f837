from pathlib import Path

import click

from deteval.files import write_atomically
from pytest_deteval.cli.mods.arguments import dataset_argument, results_argument, sequences_option
from pytest_deteval.cli.mods.scores import Scores
from pytest_deteval.cli.overwriting import refuse_overwriting


@click.command("evaluate")
@dataset_argument
@results_argument
@click.option("--output-file", type=Path, metavar="FILE", help="Also store the figures as JSON.")
@sequences_option
def evaluate(dataset: Path, results: Path, output_file: Path | None, sequences: list[int] | None) -> None:
    """Score a results file. Alias: e."""
    refuse_overwriting([output_file], [dataset, results])
    scores = Scores.of(dataset, results, sequences)
    scores.show()
    if output_file:
        write_atomically(output_file, scores.encode())
        click.echo(f"Saved the evaluation results to {str(output_file)!r}.", err=True)
