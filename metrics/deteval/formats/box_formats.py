"""Tells which format of boxes a path holds, or refuses to."""

from pathlib import Path
from typing import Literal

import numpy as np

from deteval.errors import InputError
from deteval.files import plain_name
from deteval.formats.image_files import label_files
from deteval.formats.text_lines import TextLines
from deteval.formats.voc import DEVKIT_FILE
from deteval.formats.yolo import LARGEST_FRACTION

BoxFileFormat = Literal["coco", "localization", "voc", "yolo"]

_BY_SUFFIX: dict[str, BoxFileFormat] = {
    ".dat": "localization",
    ".json": "coco",
    ".lst": "localization",
    ".txt": "localization",
    ".xml": "voc",
}
_FILES_AT_A_TIME = 50


def format_of(path: Path, option: str, default: BoxFileFormat) -> BoxFileFormat:
    """`option` is the one that states the format. `default` goes for a file whose name says nothing."""
    if not path.is_dir():
        name = plain_name(path)
        return "voc" if DEVKIT_FILE.fullmatch(name.stem) else _BY_SUFFIX.get(name.suffix.lower(), default)
    texts = label_files(path, ".txt")
    if not texts or any(map(DEVKIT_FILE.fullmatch, texts)):
        return "voc"
    annotations = label_files(path, ".xml")
    if both := sorted(texts.keys() & annotations.keys()):
        raise InputError(
            f"{path}: it holds both {annotations[both[0]].name} and {texts[both[0]].name}. Say which to read with "
            f"the option {option}: voc or yolo."
        )
    if annotations:
        return "voc"
    # A sample settles it, since the reader then holds every line to that format.
    files = list(texts.values())
    for first in range(0, len(files), _FILES_AT_A_TIME):
        if lines := TextLines(path, files[first : first + _FILES_AT_A_TIME], ()):
            return _text_format(lines, option)
    return "voc"


def _text_format(lines: TextLines, option: str) -> BoxFileFormat:
    # Fields 3 to 5 belong to the box wherever the score stands.
    box = lines.values.take(lines.starts[:-1, None] + np.arange(2, 5), mode="clip")
    in_pixels = ~(np.abs(box) <= LARGEST_FRACTION).all(axis=1)
    if in_pixels.mean() > 0.5:
        return "voc"
    numbered = ~np.isnan(lines.values[lines.starts[:-1]])
    if numbered.mean() >= 0.5 and (box != np.trunc(box)).any():
        return "yolo"
    line = int(np.argmin(in_pixels))
    raise InputError(
        f"{lines.locate(line)}: {lines.quote(line)} could be corners in pixels (voc) or a centre and size in fractions "
        f"of the image (yolo, whose classes are numbers). Say which with the option {option}."
    )
