"""`deteval pedestrian`: the command line and output folder of the original error-category tool."""

import math
import time
from collections import Counter
from pathlib import Path
from typing import Any

import click
from tabulate import tabulate

from deteval import GroundTruth, InputError, Result
from deteval.errors import printable
from deteval.files import files_by_stem, staged
from pytest_deteval.cli.pedestrian import output, ratios
from pytest_deteval.cli.pedestrian.config import read_config
from pytest_deteval.cli.settings import set_option


class _WithRatios(click.Command):
    """A click group cannot take arguments in place of a subcommand's name, and the original's come first."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        if args[:1] == [ratios.command.name]:
            return ratios.command.make_context(f"{info_name} {args[0]}", args[1:], parent, **extra)
        return super().make_context(info_name, args, parent, **extra)


@click.command("pedestrian", cls=_WithRatios)
@click.argument("dt_folder", type=Path)
@click.argument("gt_file", type=Path)
@click.option("--config", type=Path, metavar="YAML", help="The original's setting_id, ambFactor and thresholds.")
@click.option("--out", type=Path, metavar="DIR", help="A folder to create. Default: output/YYYYMMDD-hhmmss.")
@set_option
@click.option("--labels", type=Path, metavar="DIR", help="Label images, for the heatmaps and the ghost histogram.")
@click.option("--figures", type=click.Choice(["pdf", "png", "svg", "none"]), default="pdf", help="Default: pdf.")
def command(
    dt_folder: Path,
    gt_file: Path,
    config: Path | None,
    out: Path | None,
    options: dict[str, Any],
    labels: Path | None,
    figures: str,
) -> None:
    """Score pedestrian detectors by LAMR and error category.

    Evaluates every JSON file in DT_FOLDER against GT_FILE. A path that does not exist as given is looked for in
    input/dt or input/gt. --set overrides the configuration file.

    `deteval pedestrian occlusion-ratios` prepares ground truth of your own for the categories.
    """
    out = out or Path("output", time.strftime("%Y%m%d-%H%M%S"))
    if out.exists() or out.is_symlink():
        raise InputError(f"{out}: exists already. Give --out a new folder.")
    if labels and figures == "none":
        raise click.UsageError("--labels is only for figures, so it does not go with --figures none.")
    options = (read_config(config) if config else {}) | options
    gt_file = _located(gt_file, "input/gt")
    truth = GroundTruth.read(gt_file, format="pedestrian")
    models = {}
    for name, path in _model_files(_located(dt_folder, "input/dt"), gt_file).items():
        click.echo(f"Evaluating {printable(path.name)}", err=True)
        models[name] = output.Model.scored(path, truth, options)

    with staged(out) as folder:
        output.write_numbers(folder, gt_file, truth, models)
        if figures != "none":
            click.echo("Drawing the figures", err=True)
            output.write_figures(folder / "figures", figures, truth, models, labels)
    click.echo(_table({name: model.result for name, model in models.items()}))
    click.echo(f"Wrote {printable(str(out))}", err=True)


def _located(given: Path, folder: str) -> Path:
    for path in (given, folder / given):
        if path.exists():
            return path
    raise InputError(f"{given}: does not exist, as given or in {folder}.")


def _model_files(folder: Path, gt_file: Path) -> dict[str, Path]:
    """A model is named by its file up to the first dot or, where two would then share a name, in full."""
    files = {stem: path for stem, path in files_by_stem(folder, ".json").items() if not path.samefile(gt_file)}
    if not files:
        raise InputError(f"{folder}: holds no .json file of detections.")
    short = {stem: stem.partition(".")[0] for stem in files}
    uses = Counter(short.values())
    return {short[stem] if uses[short[stem]] == 1 else stem: path for stem, path in files.items()}


def _table(results: dict[str, Result]) -> str:
    first = next(iter(results.values()))
    rows = [
        [metric, *(None if math.isnan(result[metric]) else result[metric] for result in results.values())]
        for metric in first
    ]
    return f"{first.title}\n\n{tabulate(rows, ['', *map(printable, results)], floatfmt='.4f', missingval='-')}"
