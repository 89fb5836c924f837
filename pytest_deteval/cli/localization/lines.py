"""The images in the order in which they are reported."""

from collections.abc import Sequence
from typing import NamedTuple

from deteval.data.keys import Key
from deteval.formats.localization import CascadePredictions, CascadeTruth
from deteval.kernels.pairs import group_starts


class Line(NamedTuple):
    path: str
    unit: int  # its position among the ground truth's images
    rows: slice  # of the predictions


def reported_lines(truth: CascadeTruth, predictions: CascadePredictions, paired_ids: Sequence[Key]) -> list[Line]:
    """The detection file's lines under its own paths, and then the images that it lacks."""
    position, seen = truth.units.position, set(paired_ids)
    starts = group_starts(predictions.unit.codes, len(predictions.paths)).tolist()
    listed = [
        Line(path, position[key], slice(starts[index], starts[index + 1]))
        for index, (path, key) in enumerate(zip(predictions.paths, paired_ids, strict=True))
    ]
    lacking = zip(truth.paths, truth.line_ids, strict=True)
    return listed + [Line(path, position[key], slice(0, 0)) for path, key in lacking if key not in seen]
