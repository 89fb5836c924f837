"""Draws true and false positives on a picture."""

from pathlib import Path

import click
import numpy as np

from deteval.data.arrays import Array, Floats
from deteval.errors import InputError, printable
from deteval.files import write_atomically
from deteval.formats.pictures import decode_picture

# In OpenCV's order: blue, green, red.
_RED, _BLUE = (0, 0, 255), (255, 0, 0)
_THICKNESS = 3


def draw(path: str, true: Floats, false: Floats, target: Path) -> None:
    """A picture that cannot be read is reported and passed over."""
    import cv2

    picture = _read(Path(path))
    if picture is None:
        click.echo(
            f"Warning: {printable(path)} cannot be read as a picture, so {printable(str(target))} is not drawn.",
            err=True,
        )
        return
    for boxes, colour in ((false, _RED), (true, _BLUE)):
        outermost_pixels = np.hstack([boxes[:, :2], boxes[:, :2] + np.maximum(boxes[:, 2:] - 1, 0)])
        # OpenCV takes 32-bit coordinates. Whatever is cut off lies outside the picture.
        corners = outermost_pixels.clip(-2 * _THICKNESS, max(picture.shape) + 2 * _THICKNESS).round().astype(int)
        for left, top, right, bottom in corners.tolist():
            cv2.rectangle(picture, (left, top), (right, bottom), colour, _THICKNESS)
    write_atomically(target, cv2.imencode(".png", picture)[1].tobytes())
    click.echo(f"Load {printable(path)}...Save as {printable(str(target))}")


def _read(path: Path) -> Array | None:
    import cv2

    try:
        return decode_picture(path, cv2.IMREAD_COLOR) if path.is_file() else None
    except (OSError, InputError):
        return None
