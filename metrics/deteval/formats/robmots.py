"""RobMOTS: a folder for each benchmark, with text files of `frame id class confidence height width rle`."""

from collections.abc import Collection
from pathlib import Path

from deteval.data.catalog import Attribute
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some
from deteval.files import PathLike, files_by_stem, name_as_text, visible_entries
from deteval.formats.archive import opened
from deteval.formats.listings import read_listing, whole_numbers
from deteval.formats.mask_rows import CORNERS, SequenceFile
from deteval.formats.on_disk import PredictionsOnDisk, TruthOnDisk
from deteval.formats.sequence_folders import LONE_SEQUENCE, TEXT, innermost

# COCO's classes, numbered from 1 without COCO's gaps.
_NAMES = """
person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant, stop sign,
parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, backpack, umbrella, handbag,
tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball bat, baseball glove, skateboard, surfboard,
tennis racket, bottle, wine glass, cup, fork, knife, spoon, bowl, banana, apple, sandwich, orange, broccoli, carrot,
hot dog, pizza, donut, cake, chair, couch, potted plant, bed, dining table, toilet, tv, laptop, mouse, remote,
keyboard, cell phone, microwave, oven, toaster, sink, refrigerator, book, clock, vase, scissors, teddy bear,
hair drier, toothbrush
"""
CLASS_NAMES: dict[Key, str] = {number: name.strip() for number, name in enumerate(_NAMES.split(","), 1)}
# This class is an ignore region for every class, and this plus k is one for class k.
IGNORE_REGION = 100
BOX_BENCHMARKS = ("tao", "waymo")

_MASKS = ("frame", "id", "class", "confidence", "height", "width", "rle")
_BOXES = ("frame", "id", "class", "confidence", *CORNERS)


def read_ground_truth(
    path: Path,
    benchmarks: Collection[str] | None = None,
    seqmap: PathLike | None = None,
    clsmap: PathLike | None = None,
) -> GroundTruth:
    truth = open_ground_truth(path, benchmarks, seqmap, clsmap)
    return truth.load(truth.units)


def read_predictions(path: Path) -> Predictions:
    predictions = open_predictions(path)
    return predictions.load(predictions.files)


def open_ground_truth(
    path: Path,
    benchmarks: Collection[str] | None = None,
    seqmap: PathLike | None = None,
    clsmap: PathLike | None = None,
) -> TruthOnDisk:
    """Sequences are called `<benchmark>/<sequence>`. `seqmap` and `clsmap` stand in for each benchmark's own."""
    sequences, unlisted = {}, set()
    warnings: list[str] = []
    for benchmark, folder in benchmark_folders(path, benchmarks).items():
        listing = _map_file(folder, "seqmap", seqmap)
        shared = {"benchmark": benchmark, "classes": _read_clsmap(_map_file(folder, "clsmap", clsmap))}
        listed = _read_seqmap(listing, warnings)
        data = folder / "data" if (folder / "data").is_dir() else innermost(opened(folder / "data.zip"))
        files = files_by_stem(data, *TEXT)
        if missing := [name for name in listed if name not in files]:
            raise InputError(f"{listing} lists {some(missing)}, but {data} has no such file.")
        layout = _BOXES if benchmark in BOX_BENCHMARKS else _MASKS
        for name, attributes in listed.items():
            sequences[f"{benchmark}/{name}"] = (SequenceFile(files[name], layout), attributes | shared)
        unlisted |= {f"{benchmark}/{name}" for name in files if name not in listed}
    return TruthOnDisk.of(path, sequences, CLASS_NAMES, unlisted, warnings)


def benchmark_folders(path: Path, wanted: Collection[str] | None = None) -> dict[str, Path]:
    """Those of a split, or the one that `path` is."""
    entries = [path.resolve()] if _is_benchmark(path) else visible_entries(path)
    found = {name_as_text(entry.name): entry for entry in entries if _is_benchmark(entry)}
    if not found:
        raise InputError(
            f"{path}: no ground truth here. Expected one split, with <benchmark>/seqmap.txt, clsmap.txt and data/, and "
            f"found {some(entry.name for entry in entries)}. Ground truth comes first."
        )
    if missing := [name for name in wanted or () if name not in found]:
        raise InputError(f"{path}: no ground truth for the benchmark {some(missing, 8)}. It has {some(found, 8)}.")
    return {name: found[name] for name in wanted or found}


def open_predictions(path: Path, truth: GroundTruth | None = None) -> PredictionsOnDisk:
    files = prediction_files(path)
    if truth is not None and not any("/" in name for name in files):
        # Files with no benchmark's folder round them, which is how TrackEval reads an archive.
        known = [*map(str, truth.units.ids), *(truth.unlisted if isinstance(truth, TruthOnDisk) else ())]
        full_names: dict[str, list[str]] = {}
        for name in known:
            full_names.setdefault(name.rpartition("/")[2], []).append(name)
        if shared := [full for name in files if len(full_names.get(name, ())) > 1 for full in full_names[name]]:
            raise InputError(f"{path}: one file would stand for {some(shared)}. Give each benchmark its own folder.")
        files = {full_names.get(name, [name])[0]: file for name, file in files.items()}
    return PredictionsOnDisk.of(path, {name: SequenceFile(file, _MASKS) for name, file in files.items()}, truth)


def prediction_files(path: Path) -> dict[str, Path]:
    folder = opened(path)
    if not folder.is_dir():
        return {LONE_SEQUENCE: path}
    while True:
        inner = [entry for entry in visible_entries(folder) if entry.is_dir()]
        if data := [entry for entry in inner if entry.name == "data"]:
            folder = data[0]
            continue
        files = {
            f"{name_as_text(entry.name)}/{name}": file
            for entry in inner
            for name, file in files_by_stem(entry, *TEXT).items()
        }
        if found := files or files_by_stem(folder, *TEXT):
            return found
        if len(inner) != 1:
            raise InputError(f"{path}: no predictions here. Expected <benchmark>/<sequence>.txt.")
        folder = inner[0]


def _is_benchmark(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("data", "data.zip", "seqmap.txt", "clsmap.txt"))


def _map_file(folder: Path, name: str, given: PathLike | None) -> Path:
    return files_by_stem(folder, ".txt").get(name, folder / f"{name}.txt") if given is None else Path(given)


def _read_clsmap(path: Path) -> str:
    expected = f"the classes to score, from 1 to {IGNORE_REGION - 1}"
    numbers = [
        each for line, words in read_listing(path) for each in whole_numbers(words, f"{path}, line {line}", expected)
    ]
    if not numbers or not 1 <= min(numbers) <= max(numbers) < IGNORE_REGION:
        raise InputError(f"{path}: expected {expected}, and found {some(numbers, 10)}.")
    return " ".join(map(str, sorted(set(numbers))))


def _read_seqmap(path: Path, warnings: list[str]) -> dict[str, dict[str, Attribute]]:
    listed: dict[str, dict[str, Attribute]] = {}
    expected = "`name frames height width`, and then any ignored classes"
    for line, (name, *words) in read_listing(path):
        if not listed and words and not any(word[0].isdecimal() for word in words):
            continue
        if len(words) < 3:
            warnings.append(
                f"{path}, line {line}: the row of {name!r} is cut short, so as in TrackEval that sequence is not "
                f"scored. Expected {expected}."
            )
            continue
        length, height, width, *ignored = whole_numbers(words, f"{path}, line {line}", expected)
        attributes: dict[str, Attribute] = {"length": length, "height": height, "width": width}
        attributes["ignored_classes"] = " ".join(map(str, sorted(set(ignored))))
        if listed.setdefault(name, attributes) != attributes:
            raise InputError(f"{path}, line {line}: {name!r} is listed twice, with different figures.")
    if not listed:
        raise InputError(f"{path}: it lists no sequence. Expected {expected}.")
    return listed
