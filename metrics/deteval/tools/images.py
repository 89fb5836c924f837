"""Masks as the indexed PNG images that DAVIS's and other viewers take."""

import io
from pathlib import Path

import numpy as np

from deteval.data.arrays import Array, Bytes
from deteval.data.masks import Masks
from deteval.data.predictions import Predictions
from deteval.files import PathLike, write_atomically
from deteval.formats.robmots import CLASS_NAMES, IGNORE_REGION
from deteval.formats.robmots_writer import class_numbers, sequence_path, whole_ids
from deteval.tools.detections import Detections

# Images are named with five digits.
LAST_FRAME = 99_999
# Pascal VOC's colours: the bits of the index go to red, green and blue in turn, from the highest bit of each down.
PALETTE = bytes(
    sum((index >> 3 * place + channel & 1) << 7 - place for place in range(3))
    for index in range(256)
    for channel in range(3)
)


def masks_to_png(predictions: Predictions, folder: PathLike) -> None:
    """Writes `<sequence>/<class>/<frame>.png`, also for `all_classes`, up to the last frame with a mask.

    A pixel's index is 0 for the background, and else the id plus 1, modulo 256. An id that would so vanish gets 255.
    """
    given, numbers = Detections.of(predictions), class_numbers(predictions)
    predictions.source.refuse(
        (given.frame < 0) | (given.frame > LAST_FRAME),
        lambda row: f"the frame is {given.frame[row]}",
        f"Images are written for the frames 0 to {LAST_FRAME:,}.",
    )
    _, first, sequence = np.unique(given.sequence, return_index=True, return_inverse=True)
    given.masks.require_sizes(given.masks.sizes[first[sequence]], "the sequence's first", predictions.source)
    colours = np.array([(track + 1) % 256 or 255 for track in whole_ids(predictions)], np.uint8)
    folders = [sequence_path(Path(folder), predictions.unit[row]) for row in first]

    for index, target in enumerate(folders):
        rows = np.flatnonzero(sequence == index)
        rows = rows[np.argsort(given.frame[rows], kind="stable")]
        classes = np.unique(numbers[rows][numbers[rows] < IGNORE_REGION]).tolist()
        layers = {CLASS_NAMES.get(number, str(number)): rows[numbers[rows] == number] for number in classes}
        size, frames = given.masks.sizes[rows[0]], np.arange(given.frame[rows[-1]] + 2)
        blank = _png(given.masks, rows[:0], colours, size)
        for name, own in (layers | {"all_classes": rows}).items():
            for frame, shown in enumerate(np.split(own, np.searchsorted(given.frame[own], frames[1:-1]))):
                image = _png(given.masks, shown, colours, size) if len(shown) else blank
                write_atomically(target / name / f"{frame:05}.png", image)


def _png(masks: Masks, rows: Array, colours: Bytes, size: Array) -> bytes:
    from PIL import Image

    pixels = np.zeros(size, np.uint8, order="F")
    for row in rows:
        np.copyto(pixels, colours[row], where=masks.bitmap(row))
    image, content = Image.fromarray(pixels), io.BytesIO()
    image.putpalette(PALETTE)
    image.save(content, "png")
    return content.getvalue()
