"""MOTSChallenge and KITTI-MOTS: text files of `frame id class height width rle` on both sides."""

from pathlib import Path

from deteval.data.catalog import Attribute
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some
from deteval.files import PathLike, files_by_stem, plain_name, visible_entries
from deteval.formats.listings import read_listing, whole_numbers
from deteval.formats.mask_rows import SequenceFile
from deteval.formats.on_disk import PredictionsOnDisk, TruthOnDisk
from deteval.formats.sequence_folders import TEXT, ground_truth_files, prediction_files

CAR, PEDESTRIAN, IGNORE_REGION = 1, 2, 10
CLASS_NAMES: dict[Key, str] = {CAR: "car", PEDESTRIAN: "pedestrian", IGNORE_REGION: "ignore"}

_LAYOUT = ("frame", "id", "class", "height", "width", "rle")
# TrackEval's name for the folder, and the one in the data set's own download.
_KITTI_FOLDERS = ("label_02", "instances_txt")
_KITTI_SEQMAP = "evaluate_mots.seqmap.val"


def read_ground_truth(path: Path, seqmap: PathLike | None = None) -> GroundTruth:
    truth = open_ground_truth(path, seqmap)
    return truth.load(truth.units)


def read_predictions(path: Path) -> Predictions:
    predictions = open_predictions(path)
    return predictions.load(predictions.files)


def kitti_folder(path: Path) -> Path | None:
    """Where the files are, if the ground truth is laid out as KITTI's."""
    return next((path / name for name in _KITTI_FOLDERS if (path / name).is_dir()), None)


def open_ground_truth(path: Path, seqmap: PathLike | None = None) -> TruthOnDisk:
    if (folder := kitti_folder(path)) is None:
        if seqmap is not None:
            raise InputError(f"{path}: `seqmap` is for KITTI-MOTS, and there is no folder label_02 here.")
        found = ground_truth_files(path)
        sequences = {name: (SequenceFile(file, _LAYOUT), attributes) for name, (file, attributes) in found.items()}
        return TruthOnDisk.of(path, sequences, CLASS_NAMES)

    files = files_by_stem(folder, *TEXT)
    listing = _find_seqmap(path) if seqmap is None else Path(seqmap)
    listed = _read_seqmap(listing) if listing else {name: {} for name in files}
    if missing := [name for name in listed if name not in files]:
        raise InputError(f"{listing} lists {some(missing)}, but {folder} has no such file.")
    if not listed:
        raise InputError(f"{listing or folder}: no sequences here.")
    sequences = {name: (SequenceFile(files[name], _LAYOUT), attributes) for name, attributes in listed.items()}
    return TruthOnDisk.of(path, sequences, CLASS_NAMES, files.keys() - listed.keys())


def open_predictions(path: Path, truth: GroundTruth | None = None) -> PredictionsOnDisk:
    files = {name: SequenceFile(file, _LAYOUT) for name, file in prediction_files(path).items()}
    return PredictionsOnDisk.of(path, files, truth)


def _find_seqmap(folder: Path) -> Path | None:
    found = {plain_name(entry).name: entry for entry in visible_entries(folder) if ".seqmap" in entry.name.lower()}
    if len(found) > 1 and _KITTI_SEQMAP not in found:
        raise InputError(f"{folder}: there are the seqmaps {some(found)}. Choose one with the option `seqmap`.")
    return found.get(_KITTI_SEQMAP) or next(iter(found.values()), None)


def _read_seqmap(path: Path) -> dict[str, dict[str, Attribute]]:
    listed: dict[str, dict[str, Attribute]] = {}
    expected = "`number empty first last`"
    for line, words in read_listing(path):
        if not listed and not any(word.isdecimal() for word in words[2:]) and not words[0].isdecimal():
            continue
        if len(words) != 4:
            raise InputError(f"{path}, line {line}: {len(words)} columns, where 4 are due: {expected}.")
        _, last = whole_numbers(words[2:], f"{path}, line {line}", expected)
        # As in TrackEval, a sequence begins at frame 0 whatever the seqmap says.
        listed[words[0].zfill(4) if words[0].isdecimal() else words[0]] = {"length": last + 1}
    return listed
