"""Finds pictures, reads their sizes, and decodes them."""

import io
import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from deteval.data.arrays import Array
from deteval.errors import InputError
from deteval.files import files_by_stem, read_bytes

SUFFIXES = (".avif", ".bmp", ".dng", ".gif", ".heic", ".jpeg", ".jpg", ".mpo", ".png", ".tif", ".tiff", ".webp")

_EXIF_ORIENTATION = 274
_QUARTER_TURNS = (5, 6, 7, 8)


def pictures_in(folder: Path) -> dict[str, Path]:
    return files_by_stem(folder, *SUFFIXES)


def pictures_beside(labels: Path) -> dict[str, Path]:
    """Those among the label files or else, for `labels` or `labels/<split>`, in `images` or `images/<split>`."""
    if found := pictures_in(labels):
        return found
    labels = Path(os.path.normpath(labels.absolute()))
    if labels.name.lower() == "labels":
        twin = labels.with_name("images")
    elif labels.parent.name.lower() == "labels":
        twin = labels.parent.with_name("images") / labels.name
    else:
        return {}
    return pictures_in(twin) if twin.is_dir() else {}


def decode_picture(path: Path, flags: int) -> Array | None:
    """None if OpenCV cannot. Pillow reads the size first, since a small file can hold a billion pixels."""
    import cv2
    from PIL import Image

    content = read_bytes(path)
    try:
        with suppress(OSError, SyntaxError, ValueError):
            Image.open(io.BytesIO(content))
        return cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: {error}") from None
    except cv2.error:
        return None


def picture_size(path: Path) -> tuple[int, int]:
    """Width and height as the picture is shown, which is how labelling tools and detectors see it."""
    from PIL import Image

    try:
        with Image.open(path) as picture:
            turned = "exif" in picture.info and picture.getexif().get(_EXIF_ORIENTATION) in _QUARTER_TURNS
            return (picture.height, picture.width) if turned else picture.size
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(
            f"{path}: its size cannot be read: {error}. Replace the picture, or give the option `image_size`."
        ) from None
