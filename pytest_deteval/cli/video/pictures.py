"""The commands that draw. Matplotlib and OpenCV are imported only by the one that runs."""

import sys
from pathlib import Path
from typing import Any, get_args

import click

from deteval import evaluate
from deteval.protocols.video.options import Criterion
from deteval.video import VideoDataset
from pytest_deteval.cli.video.arguments import protocol_options
from pytest_deteval.cli.video.output import output_option


@click.command()
@click.argument("ground_truth", type=Path)
@click.argument("predictions", type=Path)
@click.argument("videos", nargs=-1)
@output_option()
@protocol_options
def timeline(
    ground_truth: Path, predictions: Path, videos: tuple[str, ...], output: Path, options: dict[str, Any]
) -> None:
    """Plot the sets and boxes found and missed, and the false positives, in these VIDEOS or in all."""
    from pytest_deteval.report.plots.style import save_figure
    from pytest_deteval.report.plots.video_timeline import plot_timeline

    chosen: dict[str, Any] = {"sequences": videos} if videos else {}
    save_figure(plot_timeline(evaluate("video", ground_truth, predictions, **options | chosen)), output)


@click.command()
@click.argument("ground_truth", type=Path)
@click.argument("predictions", type=Path)
@output_option()
@protocol_options
def curves(ground_truth: Path, predictions: Path, output: Path, options: dict[str, Any]) -> None:
    """Plot each class's precision-recall curve and its VP-VR curve."""
    from pytest_deteval.report.plots.style import save_figure
    from pytest_deteval.report.plots.video_curves import plot_video_curves

    save_figure(plot_video_curves(evaluate("video", ground_truth, predictions, **options)), output)


@click.command()
@click.argument("ground_truth", type=Path)
@click.argument("video")
@click.option(
    "--criterion",
    "criteria",
    type=click.Choice(get_args(Criterion)),
    multiple=True,
    help="May be repeated. By default location, location_paper and time, and with images also appearance and both.",
)
@output_option()
@protocol_options
def sets(
    ground_truth: Path, video: str, criteria: tuple[Criterion, ...], output: Path, options: dict[str, Any]
) -> None:
    """Plot the sets into which each criterion cuts a VIDEO's tracks."""
    from pytest_deteval.report.plots.style import save_figure
    from pytest_deteval.report.plots.video_timeline import plot_sets

    view = VideoDataset(ground_truth, **options)[video]
    if not criteria and "set_criterion" in options:
        criteria = (options["set_criterion"],)
    elif not criteria:
        criteria = ("location", "location_paper", "time", *(("appearance", "both") if view.has_images else ()))
    save_figure(plot_sets(view, criteria), output)


@click.command()
@click.argument("ground_truth", type=Path)
@click.argument("predictions", type=Path)
@click.argument("video")
@click.option("--fps", type=float, default=25, show_default=True, help="Frames a second.")
@output_option((".mp4", ".avi"))
@protocol_options
def draw(ground_truth: Path, predictions: Path, video: str, fps: float, output: Path, options: dict[str, Any]) -> None:
    """Write a VIDEO with its ground truth and detections drawn on it. Set `images` for its own frames."""
    from pytest_deteval.report.plots.video_file import write_video

    view = VideoDataset(ground_truth, predictions, **options)[video]
    with click.progressbar(length=len(view), label="Drawing", file=sys.stderr) as bar:
        write_video(view, output, fps=fps, on_frame=lambda: bar.update(1))
