"""MOTChallenge's files in the terms of video object detection."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from deteval.data.catalog import Classes
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.files import visible_entries
from deteval.formats import mot
from deteval.formats.number_table import NumberTable
from deteval.formats.sequence_folders import prediction_files
from deteval.formats.video_tables import as_id
from deteval.protocols.mot.benchmarks import CLASS_NAMES, PEDESTRIAN

_PEDESTRIANS = Classes([PEDESTRIAN], [CLASS_NAMES[PEDESTRIAN - 1]])
# The last three columns of a MOTChallenge row are world coordinates; some trackers leave one out.
_FULL_ROW = 9


def holds_ground_truth(path: Path) -> bool:
    if not path.is_dir():
        return path.exists() and path.name.lower().startswith("gt.")
    return any((folder / "gt").is_dir() for folder in [path, *visible_entries(path)])


def prediction_format(path: Path, truth: GroundTruth, stated: str | None) -> str:
    """Beside MOTChallenge's ground truth, its own rows are known by their width or by the track id -1."""
    if stated or not is_read_from_it(truth):
        return stated or "video"
    for file in prediction_files(path).values():
        table = NumberTable.read(file, text_columns=[mot.TRACK], widest=_FULL_ROW)
        if len(table.values):
            untracked = list(map(as_id, table.words.get(mot.TRACK, ()))) == [-1]
            return "mot" if untracked or table.values.shape[1] == _FULL_ROW else "video"
    return "video"


def is_read_from_it(data: GroundTruth | Predictions) -> bool:
    """No other file of boxes has detections with track ids, or rows not to consider."""
    from_files = hasattr(data.source.origin, "paths")
    return from_files and (data.track is not None if isinstance(data, Predictions) else "ignore" in data.extras)


def with_classes(truth: GroundTruth) -> GroundTruth:
    """Pedestrians, unless the class column tells the tracks apart. MOT15 has -1 or a world coordinate there."""
    assert truth.label is not None
    assert truth.track is not None
    counted = np.column_stack([truth.unit, truth.track.codes, truth.label])[~truth.flags("ignore")]
    used = {truth.classes.ids[label] for label in np.unique(counted[:, 2]).tolist()}
    if used - {PEDESTRIAN, mot.NO_CLASS} and len(np.unique(counted, axis=0)) == len(np.unique(counted[:, :2], axis=0)):
        return truth
    return replace(truth, classes=_PEDESTRIANS, label=np.zeros(len(truth), np.int32))


def without_placeholder_class(predictions: Predictions) -> Predictions:
    labels = predictions.label
    return replace(predictions, label=None) if labels and set(labels.keys) == {mot.NO_CLASS} else predictions
