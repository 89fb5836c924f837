"""ImageNet VID's annotations: a folder for each video, with a Pascal VOC file for each frame that adds track ids."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from deteval.data.catalog import Attribute
from deteval.data.keys import Key
from deteval.errors import InputError, counted
from deteval.files import files_by_stem
from deteval.formats import voc_xml
from deteval.formats.number_table import NumberTable

# By WordNet id, in the order of the class ids 1 to 30.
NAMES: dict[Key, str] = {
    "n02691156": "airplane", "n02419796": "antelope", "n02131653": "bear", "n02834778": "bicycle",
    "n01503061": "bird", "n02924116": "bus", "n02958343": "car", "n02402425": "cattle", "n02084071": "dog",
    "n02121808": "domestic_cat", "n02503517": "elephant", "n02118333": "fox", "n02510455": "giant_panda",
    "n02342885": "hamster", "n02374451": "horse", "n02129165": "lion", "n01674464": "lizard", "n02484322": "monkey",
    "n03790512": "motorcycle", "n02324045": "rabbit", "n02509815": "red_panda", "n02411705": "sheep",
    "n01726692": "snake", "n02355227": "squirrel", "n02129604": "tiger", "n04468005": "train", "n01662784": "turtle",
    "n04530566": "watercraft", "n02062744": "whale", "n02391049": "zebra",
}  # fmt: skip


def holds_frames(path: Path) -> bool:
    return path.is_dir() and bool(files_by_stem(path, ".xml"))


def read_video(folder: Path) -> tuple[NumberTable, dict[str, Attribute]]:
    """The boxes in the columns of the CSV form, and the video's length and size."""
    files = _frame_files(folder)
    tracks: dict[str, int] = {}
    names: dict[str, int] = {}
    rows = [
        (frame, tracks.setdefault(track, len(tracks)), names.setdefault(found.name, len(names)), *found.corners)
        for frame, file in enumerate(files)
        for _, track, found in _objects(file)
    ]
    table = NumberTable(folder, np.array(rows, float).reshape(-1, 7), [], {1: list(tracks), 2: list(names)})
    return table, {"length": len(files), **voc_xml.read_annotation(files[0])[0]}


def locate(folder: Path, row: int) -> str:
    """Reads the files again: only a message needs this."""
    return next(islice((place for file in _frame_files(folder) for place, _, _ in _objects(file)), row, None))


def _frame_files(folder: Path) -> list[Path]:
    found = files_by_stem(folder, ".xml")
    by_frame = {int(stem): file for stem, file in found.items() if stem.isdecimal()}
    if missing := [frame for frame in range(len(found)) if frame not in by_frame]:
        raise InputError(
            f"{folder}: among its {counted(len(found), 'XML file')} there is no {missing[0]:06}.xml. "
            "Frames count from 0, and each has one file, also if it has no objects."
        )
    return [by_frame[frame] for frame in range(len(found))]


def _objects(file: Path) -> Iterator[tuple[str, str, voc_xml.Annotated]]:
    """Each object's place in words, its track id, and its class and box."""
    for number, (element, found) in enumerate(voc_xml.objects_in(voc_xml.parse(file), file), 1):
        place = f"{file}, object {number}"
        if not (track := voc_xml.child_texts(element).get("trackid")):
            raise InputError(f"{place}: it has no <trackid>. Give it the id that it has in every frame.")
        yield place, track, found
