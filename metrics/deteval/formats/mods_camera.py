"""The files that lie beside `mods.json`: OpenCV's calibration of each camera, and the static masks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from deteval.data.arrays import Bytes, Floats
from deteval.errors import InputError, shorten
from deteval.files import name_on_disk, read_text
from deteval.formats.pictures import decode_picture

LARGEST_SIDE = 16_384
# Each of these can open a level, and OpenCV's parser overflows the stack on deep ones. A real file has a few hundred.
MOST_OPENING_MARKS = 2_000
_OPENING_MARKS = "[{<:-"
_COEFFICIENTS = 12


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    focal: tuple[float, float]
    centre: tuple[float, float]
    distortion: tuple[float, ...]  # in OpenCV's order: k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4


class DatasetFolder:
    """Reads each file once, and only when asked: the sequences that are not scored need none."""

    def __init__(self, root: Path) -> None:
        self._root = root.absolute()
        self._cameras: dict[str, Camera] = {}
        self._masks: dict[str, Bytes] = {}

    def camera(self, sequence: str) -> Camera:
        rig = sequence.partition("-")[0]
        if rig not in self._cameras:
            path = self._find(f"calibration/calibration-{rig}.yaml", f"the calibration of the sequence {sequence}")
            self._cameras[rig] = _read_camera(path)
        return self._cameras[rig]

    def static_mask(self, sequence: str) -> Bytes:
        """One bit a pixel, with the first column of a row in the lowest bit."""
        if sequence not in self._masks:
            path = self._find(f"sequences/{sequence}/ignore_mask.png", "the static mask of a sequence with a `mask`")
            self._masks[sequence] = _read_mask(path, self.camera(sequence))
        return self._masks[sequence]

    def _find(self, name: str, role: str) -> Path:
        name = name_on_disk(name)
        for path in (self._root / name, self._root / f"{name}.gz"):
            if path.exists():
                return path
        raise InputError(
            f"{self._root / name}: the file is missing. It is {role}. "
            "Keep the folders `calibration` and `sequences` beside the data set's JSON file."
        )


def _read_camera(path: Path) -> Camera:
    import cv2

    storage, text = cv2.FileStorage(), "".join(f"{line}\n" for line in read_text(path).splitlines())
    if sum(map(text.count, _OPENING_MARKS)) > MOST_OPENING_MARKS:
        raise InputError(
            f"{path}: too long or too deeply nested for a calibration. The limit is {MOST_OPENING_MARKS:,} of the "
            f"characters {_OPENING_MARKS} in all."
        )
    try:
        storage.open(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        matrix, distortion, size = (_numbers(storage.getNode(name)) for name in ("M1", "D1", "imageSize"))
    except cv2.error as error:
        cause = shorten(str(error).partition("error: ")[2].strip(), 160)
        raise InputError(
            f"{path}: OpenCV cannot read it ({cause}). A calibration is FileStorage YAML, which begins `%YAML:1.0`."
        ) from None
    if len(matrix) != 9 or not np.isfinite(matrix).all() or min(matrix[0], matrix[4]) <= 0:
        raise InputError(f"{path}: `M1` is {matrix.tolist()}; it must be a 3 x 3 camera matrix.")
    if len(distortion) < 4 or not np.isfinite(distortion).all() or distortion[_COEFFICIENTS:].any():
        raise InputError(
            f"{path}: `D1` is {distortion.tolist()}; it must hold 4 to 12 distortion coefficients, and no tilt."
        )
    if len(size) != 2 or not ((size >= 1) & (size <= LARGEST_SIDE) & (size == np.trunc(size))).all():
        raise InputError(f"{path}: `imageSize` is {size.tolist()}; it must be [width, height], up to {LARGEST_SIDE:,}.")
    fx, _, cx, _, fy, cy = matrix[:6].tolist()
    padded = distortion.tolist() + [0.0] * _COEFFICIENTS
    return Camera(int(size[0]), int(size[1]), (fx, fy), (cx, cy), tuple(padded[:_COEFFICIENTS]))


def _numbers(node: Any) -> Floats:
    """Of a matrix or a list; none if the entry is absent."""
    values = node.mat() if node.isMap() else [node.at(index).real() for index in range(node.size() * node.isSeq())]
    return np.array(values, float).reshape(-1)


def _read_mask(path: Path, camera: Camera) -> Bytes:
    import cv2

    image = decode_picture(path, cv2.IMREAD_GRAYSCALE)
    if image is None:
        raise InputError(f"{path}: the static mask is not a readable image. Restore it from the data set.")
    if image.shape != (camera.height, camera.width):
        raise InputError(
            f"{path}: the static mask is {image.shape[1]} x {image.shape[0]} pixels, and must have the "
            f"calibration's `imageSize`, {camera.width} x {camera.height}."
        )
    return np.packbits(image != 0, axis=1, bitorder="little")
