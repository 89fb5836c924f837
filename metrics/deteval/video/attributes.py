"""What a box looks like: the measures by which a biased detector picks its favourites."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from math import ceil

import numpy as np

from deteval.data.arrays import Bytes, Floats
from deteval.protocols.shared.greedy import BOTH_ENDS
from deteval.protocols.video.columns import Boxes
from deteval.protocols.video.images import VideoImages, crop

HUE_GRID = 60
HUE_BIN = 10


def illumination(image: Bytes, box: Floats) -> float:
    """The mean of all channels."""
    import cv2

    return float(np.mean(cv2.mean(crop(image, box))[:3]))


def contrast(image: Bytes, box: Floats) -> float:
    """Against the box grown by a quarter on every side."""
    around = illumination(image, box + np.r_[-box[2:] / 4, box[2:] / 2])
    return abs(illumination(image, box) - around) / around if around else 0.0


def distance_from_red(image: Bytes, box: Floats) -> float:
    """Of the most frequent hue, in degrees from 0 to 180."""
    import cv2

    pixels = crop(image, box)
    grid = pixels[:: ceil(pixels.shape[0] / HUE_GRID), :: ceil(pixels.shape[1] / HUE_GRID)]
    # OpenCV halves the degrees to fit them in a byte.
    degrees = 2 * cv2.cvtColor(np.ascontiguousarray(grid), cv2.COLOR_BGR2HSV)[..., 0].astype(int) % 360
    middle = HUE_BIN * (float(np.bincount(degrees.ravel() // HUE_BIN).argmax()) + 0.5)
    return min(middle, 360 - middle)


PIXEL_MEASURES: Mapping[str, Callable[[Bytes, Floats], float]] = {
    "contrast": contrast,
    "illumination": illumination,
    "hue": distance_from_red,
}


def measure_pixels(images: VideoImages, rows: Boxes, names: Sequence[str]) -> dict[str, Floats]:
    """Decodes each frame once. A box that lies outside its image has NaN."""
    values = {name: np.full(len(rows), np.nan) for name in names}
    with_last_pixel = rows.boxes + BOTH_ENDS
    for frame, in_frame in groupby(np.argsort(rows.frame).tolist(), rows.frame.item):
        image = images[frame]
        for row in in_frame:
            if crop(image, with_last_pixel[row]).size:
                for name in names:
                    values[name][row] = PIXEL_MEASURES[name](image, with_last_pixel[row])
    return values
