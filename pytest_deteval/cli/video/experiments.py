"""The commands that run the paper's experiments and print their tables."""

from pathlib import Path
from typing import Any

import click

from deteval.video import BIASES, SELECTIONS, Selection, compare_criteria, evaluate_selections, sweep_biases
from deteval.video.attributes import PIXEL_MEASURES
from pytest_deteval.cli.video.arguments import protocol_options
from pytest_deteval.cli.video.output import json_option, output_option, print_rows


@click.command()
@click.argument("ground_truth", type=Path)
@click.option(
    "--bias",
    "biases",
    type=click.Choice(list(BIASES)),
    multiple=True,
    help="May be repeated. By default all five, or without images only size and speed.",
)
@click.option("--precision", default=0.5, show_default=True, help="The share of true boxes among the candidates.")
@click.option("--paper-steps", is_flag=True, help="Use the paper's p_high, which may change the number of detections.")
@click.option("--seed", default=0, show_default=True)
@output_option(required=False)
@json_option
@protocol_options
def bias(
    ground_truth: Path,
    biases: tuple[str, ...],
    precision: float,
    paper_steps: bool,
    seed: int,
    output: Path | None,
    as_json: bool,
    options: dict[str, Any],
) -> None:
    """Score simulated detectors that favour some objects more and more."""
    chosen = biases or [name for name in BIASES if options.get("images") or name not in PIXEL_MEASURES]
    sweeps = sweep_biases(ground_truth, chosen, precision=precision, paper_steps=paper_steps, seed=seed, **options)
    rows = [
        {"bias": sweep.bias, "p_low": step.p_low, "p_high": step.p_high, "detections": step.detections}
        | {name: step.metrics[name] for name in ("VmAP", "mAP", "LNmAP", "KFmAP", "AD")}
        for sweep in sweeps
        for step in sweep.steps
    ]
    print_rows(rows, as_json)
    if output:
        from pytest_deteval.report.plots.style import save_figure
        from pytest_deteval.report.plots.video_bias import plot_biases

        save_figure(plot_biases(sweeps), output)


@click.command()
@click.argument("ground_truth", type=Path)
@click.argument("predictions", type=Path)
@click.argument("selections", nargs=-1)
@json_option
@protocol_options
def curated(
    ground_truth: Path, predictions: Path, selections: tuple[str, ...], as_json: bool, options: dict[str, Any]
) -> None:
    """Score chosen frames. SELECTIONS are JSON files, or ImageNet VID's D1, D2, D3, Da, Db and Dc (the default)."""
    chosen = [SELECTIONS.get(name) or Selection.read(name) for name in selections or SELECTIONS]
    rows = [
        {
            "name": row.name,
            "small sets": row.small_sets,
            "large sets": row.large_sets,
            "VmAP": row.result["VmAP"],
            "small frames": row.small_frames,
            "large frames": row.large_frames,
            "mAP": row.result["mAP"],
        }
        for row in evaluate_selections(ground_truth, predictions, chosen, **options)
    ]
    print_rows(rows, as_json)


@click.command()
@click.argument("ground_truth", type=Path)
@click.argument("predictions", type=Path, nargs=-1, required=True)
@json_option
@protocol_options
def criteria(ground_truth: Path, predictions: tuple[Path, ...], as_json: bool, options: dict[str, Any]) -> None:
    """Print mAP, and VmAP under each set criterion, for each folder of PREDICTIONS."""
    distinct = len({path.name for path in predictions} - {""}) == len(predictions)
    detectors = {path.name if distinct else str(path): path for path in predictions}
    rows = compare_criteria(ground_truth, detectors, **options)
    print_rows([{"detector": row.detector, **row.metrics} for row in rows], as_json)
