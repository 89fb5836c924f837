"""Instance and semantic label images, named and numbered as in Cityscapes."""

import re
from pathlib import Path, PureWindowsPath
from typing import Literal

import numpy as np

from deteval.data.arrays import Array
from deteval.data.catalog import Units
from deteval.errors import InputError, some
from deteval.files import PathLike, name_as_text
from deteval.formats.pictures import SUFFIXES, decode_picture

Kind = Literal["instanceIds", "labelIds"]

# The 19 classes that Cityscapes evaluates, by their value in a `labelIds` image.
CLASSES = {
    7: "road", 8: "sidewalk", 11: "building", 12: "wall", 13: "fence", 17: "pole", 19: "traffic light",
    20: "traffic sign", 21: "vegetation", 22: "terrain", 23: "sky", 24: "person", 25: "rider", 26: "car",
    27: "truck", 28: "bus", 31: "train", 32: "motorcycle", 33: "bicycle",
}  # fmt: skip
PERSON_IDS = (24, 25)
# What stands up from the ground: loose objects, structures other than tunnels, poles, signs, plants and vehicles.
OCCLUDER_IDS = (4, 5, 11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 26, 27, 28, 29, 30, 31, 32, 33)

_LABEL_FILE = re.compile(r"([^.].*?)(?:_gtFine)?_(instanceIds|labelIds)\.png", re.IGNORECASE)
_PICTURE_ENDING = re.compile(f"(_leftImg8bit)?({'|'.join(map(re.escape, SUFFIXES))})?$", re.IGNORECASE)


class LabelImages:
    """Finds the label images of a ground truth's pictures anywhere below a folder."""

    def __init__(self, folder: PathLike, units: Units) -> None:
        self._folder, self._units = Path(folder), units
        if not self._folder.is_dir():
            raise InputError(f"{folder}: not a folder. Give the one that holds the label images, such as gtFine.")
        self._files: dict[tuple[str, str], list[Path]] = {}
        for path in sorted(self._folder.rglob("*")):
            if named := _LABEL_FILE.fullmatch(name_as_text(path.name)):
                self._files.setdefault((named[1], named[2].lower()), []).append(path)
        self._picture_of: dict[str, int] = {}

    def read(self, unit: int, kind: Kind) -> Array:
        import cv2

        path = self._find(unit, kind)
        pixels = decode_picture(path, cv2.IMREAD_UNCHANGED)
        if pixels is None:
            raise InputError(f"{path}: cannot be decoded as an image.")
        if pixels.ndim != 2:
            raise InputError(f"{path}: has colours or a palette. Save it as a grey image whose values are the ids.")
        size, stated = pixels.shape[::-1], self._units.sizes[unit]
        if not np.isnan(stated).any() and size != tuple(stated):
            raise InputError(
                f"{path}: is {size[0]} x {size[1]} pixels, and the ground truth gives its picture as "
                f"{stated[0]:g} x {stated[1]:g}."
            )
        return pixels

    def _find(self, unit: int, kind: Kind) -> Path:
        picture = self._units.name(unit)
        # A Windows path takes either kind of slash as a separator.
        stem = _PICTURE_ENDING.sub("", PureWindowsPath(picture).name, count=1)
        paths = self._files.get((stem, kind.lower()), [])
        if not paths:
            raise InputError(
                f"{self._folder}: the picture {picture!r} has no {stem}_gtFine_{kind}.png or {stem}_{kind}.png here."
            )
        if len(paths) > 1:
            raise InputError(f"{self._folder}: {some(map(str, paths))} all fit the picture {picture!r}. Keep one.")
        if (other := self._picture_of.setdefault(stem, unit)) != unit:
            raise InputError(
                f"{paths[0]}: fits both the pictures {self._units.name(other)!r} and {picture!r}. "
                "Give each a file name of its own."
            )
        return paths[0]
