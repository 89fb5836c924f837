"""What the formats share that know an image by the name of its file rather than by an id."""

from dataclasses import dataclass
from pathlib import Path

from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some
from deteval.files import files_by_stem, plain_name, visible_entries

# labelImg keeps its list of classes among the label files.
CLASS_LIST = "classes.txt"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FileNamedTruth(GroundTruth):
    normalised: bool = False  # the boxes are fractions of images whose size is unknown


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FileNamedPredictions(Predictions):
    """The keys of `unit` name every image that the files speak of, also those without detections."""

    normalised: bool = False  # the boxes are fractions of the image, and the labels positions in a list of classes


def is_normalised(side: GroundTruth | Predictions) -> bool:
    return isinstance(side, FileNamedTruth | FileNamedPredictions) and side.normalised


def label_files(path: Path, suffix: str) -> dict[str, Path]:
    """By stem, in the order of their names. A lone file stands for a folder that holds only it."""
    if not path.is_dir():
        return {plain_name(path).stem: path}
    return {stem: file for stem, file in files_by_stem(path, suffix).items() if stem.lower() + suffix != CLASS_LIST}


def prediction_files(path: Path) -> tuple[dict[str, Path], list[str]]:
    """The text files and any warning. A detector that finds nothing may leave its folder empty."""
    if files := label_files(path, ".txt"):
        return files, []
    if others := [entry.name for entry in visible_entries(path) if plain_name(entry).name.lower() != CLASS_LIST]:
        raise InputError(
            f"{path}: no predictions here. Expected .txt files, and found {some(others)}. Name the folder that holds "
            "the files themselves. Ground truth comes first, predictions second."
        )
    return {}, [f"{path}: the folder holds no predictions, so every object is missed."]
