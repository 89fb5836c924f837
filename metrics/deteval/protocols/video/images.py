"""The frames of videos, as image files. One is decoded only when it is asked for."""

from functools import cached_property
from pathlib import Path

import numpy as np

from deteval.data.arrays import Bytes, Floats
from deteval.errors import InputError
from deteval.formats.pictures import decode_picture, pictures_in


class VideoImages:
    """`<root>/<video>/<frame>.png`, `.JPEG` or `.jpg`; or the same in MOTChallenge's `<video>/img1`."""

    def __init__(self, root: str | Path | None, video: str, first_frame: int) -> None:
        if root is None:
            raise InputError("This needs the videos' pixels. Set `images` to the folder of <video>/<frame>.png.")
        folder = Path(root, video)
        self._folder = folder / "img1" if (folder / "img1").is_dir() else folder
        self._first_frame = first_frame

    @cached_property
    def _files(self) -> dict[int, Path]:
        found = pictures_in(self._folder)
        return {int(stem) - self._first_frame: file for stem, file in found.items() if stem.isdecimal()}

    def __len__(self) -> int:
        return max(self._files, default=-1) + 1

    def __getitem__(self, frame: int) -> Bytes:
        """Rows of blue, green and red, as OpenCV has them. Frames count from 0."""
        import cv2

        if frame not in self._files:
            raise InputError(f"{self._folder}: the image {frame + self._first_frame:06}.png, or .JPEG, is missing.")
        image = decode_picture(self._files[frame], cv2.IMREAD_COLOR)
        if image is None:
            raise InputError(f"{self._files[frame]}: not an image, or a damaged one.")
        return np.asarray(image, np.uint8)


def crop(image: Bytes, box: Floats) -> Bytes:
    """The pixels of an `xywh` box that lie in the image. As in the authors' code, without its last row and column."""
    x, y, width, height = box.tolist()
    left, top, right, bottom = (max(int(edge), 0) for edge in (x, y, x + width, y + height))
    return image[top:bottom, left:right]
