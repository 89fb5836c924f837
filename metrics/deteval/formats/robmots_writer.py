"""Writes predictions as RobMOTS's text files."""

from pathlib import Path, PureWindowsPath

import numpy as np

from deteval.data.arrays import Indices
from deteval.data.keys import Key
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some
from deteval.files import PathLike, write_atomically
from deteval.formats.robmots import CLASS_NAMES
from deteval.formats.sequence_folders import LONE_SEQUENCE


def write_predictions(predictions: Predictions, path: PathLike) -> None:
    """Writes `<path>/<sequence>.txt` for each sequence or, for what was read from one file, the file `path`."""
    masks, frame, source = predictions.masks, predictions.frame, predictions.source
    if masks is None or frame is None or predictions.label is None:
        raise InputError(f"{source.name}: RobMOTS files need sequences=, frames=, labels= and masks=.")
    targets = [sequence_path(Path(path), key, ".txt") for key in predictions.unit.keys]
    ids, classes = whole_ids(predictions), class_numbers(predictions).tolist()
    scores = np.ones(len(frame)) if predictions.scores is None else predictions.scores
    rows = zip(frame.tolist(), ids, classes, scores.tolist(), *masks.sizes.T.tolist(), masks.to_strings(), strict=True)
    lines: list[list[str]] = [[] for _ in targets]
    for sequence, row in zip(predictions.unit.codes.tolist(), rows, strict=True):
        lines[sequence].append(" ".join(map(str, row)) + "\n")
    for target, own in zip(targets, lines, strict=True):
        write_atomically(target, "".join(own).encode())


def sequence_path(folder: Path, sequence: Key, suffix: str = "") -> Path:
    """Where a sequence's output goes. Its name cannot lead out of the folder."""
    if sequence == LONE_SEQUENCE:
        return folder
    name = PureWindowsPath(str(sequence))
    if name.anchor or ".." in name.parts or not name.parts or "\0" in str(name):
        raise InputError(f"The sequence {sequence!r} cannot be the name of a file in {folder}. Rename it.")
    return folder / f"{sequence}{suffix}"


def whole_ids(predictions: Predictions) -> list[int]:
    """Each row's track id. Text ids become their ranks, and rows with no track are numbered."""
    if (track := predictions.track) is None:
        return list(range(len(predictions)))
    numbers = [key for key in track.keys if isinstance(key, int)]
    return (
        [numbers[code] for code in track.codes.tolist()]
        if numbers == list(track.keys)
        else list(track.ranks().tolist())
    )


def class_numbers(predictions: Predictions) -> Indices:
    if (labels := predictions.label) is None:
        raise InputError(f"{predictions.source.name}: this needs the class of each mask: pass labels=.")
    by_name: dict[Key, Key] = {name: number for number, name in CLASS_NAMES.items()}
    numbers = [by_name.get(key, key) for key in labels.keys]
    if unknown := [key for key in numbers if isinstance(key, str) or abs(key) >= 2**31]:
        raise InputError(f"{predictions.source.name}: RobMOTS has no class {some(unknown)}. Give numbers.")
    return labels.translate(list(map(int, numbers)))
