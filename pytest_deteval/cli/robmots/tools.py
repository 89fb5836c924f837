"""The companion tools. Each takes a file or a folder of them, one sequence at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path

import click

from deteval import Predictions, tools
from deteval.formats import robmots
from deteval.tools import detections, suppression, tracker
from pytest_deteval.cli.robmots.progress import progress
from pytest_deteval.cli.trackeval.flags import Function


def _paths(function: Function) -> Function:
    return click.argument("source", type=Path)(click.argument("destination", type=Path)(function))


def _min_confidence(default: float) -> Callable[[Function], Function]:
    return click.option("--min-confidence", default=default, show_default=True, help="Keep the masks above this.")


def _sequences(source: Path, destination: Path) -> Iterator[Predictions]:
    found = robmots.open_predictions(source)
    origin, target = source.resolve(), destination.resolve()
    if origin.is_relative_to(target) or target.is_relative_to(origin):
        raise click.UsageError(
            "DESTINATION must lie apart from SOURCE, or it could overwrite or mingle with the input."
        )
    with progress("Sequences done") as advance:
        for name in found.files:
            yield found.load([name])
            advance(1, len(found.files))


@click.command("threshold")
@_paths
@_min_confidence(detections.MIN_CONFIDENCE)
def threshold(source: Path, destination: Path, min_confidence: float) -> None:
    """Drop the detections of low confidence."""
    for sequence in _sequences(source, destination):
        tools.write_predictions(tools.threshold(sequence, min_confidence), destination)


@click.command("nms")
@_paths
@click.option("--max-iou", default=suppression.MAX_IOU, show_default=True, help="Suppress a mask that overlaps more.")
def nms(source: Path, destination: Path, max_iou: float) -> None:
    """Suppress duplicates, and make the masks of each frame disjoint."""
    for sequence in _sequences(source, destination):
        tools.write_predictions(tools.non_overlap(sequence, max_iou), destination)


@click.command("stp")
@_paths
@_min_confidence(tracker.MIN_CONFIDENCE)
@click.option("--max-gap", default=tracker.MAX_GAP, show_default=True, help="How many frames a track may miss.")
def stp(source: Path, destination: Path, min_confidence: float, max_gap: int) -> None:
    """Link detections into tracks with the baseline tracker."""
    for sequence in _sequences(source, destination):
        tools.write_predictions(tools.stp(sequence, min_confidence, max_gap), destination)


@click.command("png")
@_paths
def png(source: Path, destination: Path) -> None:
    """Draw the masks as indexed images, by class and frame."""
    for sequence in _sequences(source, destination):
        tools.masks_to_png(sequence, destination)
