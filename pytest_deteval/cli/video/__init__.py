"""`deteval video`: pictures of a video data set and its results, and the experiments of the VmAP paper."""

import click

from pytest_deteval.cli.video import experiments, pictures

command = click.Group(
    "video",
    [
        pictures.timeline, pictures.curves, pictures.sets, pictures.draw,
        experiments.bias, experiments.curated, experiments.criteria,
    ],
    help="Pictures and experiments for video object detection. For its metrics, run `deteval evaluate video`.",
)  # fmt: skip
