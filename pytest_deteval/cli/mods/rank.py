from pathlib import Path

import click
from tabulate import tabulate

import deteval
from deteval.errors import printable
from deteval.formats.archive import opened
from deteval.formats.mods import read_ground_truth, read_predictions
from pytest_deteval.cli.mods.arguments import dataset_argument, sequences_option
from pytest_deteval.cli.mods.scores import PROTOCOL
from pytest_deteval.cli.mods.submission import RESULTS

_COLUMNS = ("F_avg", "F_s1", "F_s2", "F_s3")
# Two equal means of different terms can differ in their last bits, which must not decide a place.
_DECIMALS = 12


@click.command("rank")
@dataset_argument
@click.argument("entries", metavar="RESULTS...", type=Path, nargs=-1, required=True)
@sequences_option
def rank(dataset: Path, entries: tuple[Path, ...], sequences: list[int] | None) -> None:
    """Score results files or submissions, packed or not, and rank them by F_avg and then F_s1."""
    truth = read_ground_truth(dataset)
    figures = {}
    for entry in entries:
        content = opened(entry)
        results = read_predictions(content / RESULTS if content.is_dir() else content)
        result = deteval.evaluate(PROTOCOL, truth, results, sequences=sequences)
        figures[entry] = [round(result[name], _DECIMALS) for name in _COLUMNS]
    click.echo(f"Scored by {result.title}.", err=True)

    def place(entry: Path) -> int:
        return 1 + sum(other[:2] > figures[entry][:2] for other in figures.values())

    rows = [[place(entry), *figures[entry], printable(str(entry))] for entry in sorted(figures, key=place)]
    click.echo(tabulate(rows, ["rank", *_COLUMNS, "results"], floatfmt=".4f", disable_numparse=[1 + len(_COLUMNS)]))
