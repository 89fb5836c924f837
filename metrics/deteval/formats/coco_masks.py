"""The area and box of a COCO `segmentation`, for records that give neither."""

import re
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from deteval.data.arrays import Floats
from deteval.errors import InputError

# pycocotools counts pixels in 32 bits, and walks polygon edges in fifths of a pixel.
_LONGEST_SIDE = 2**15
_Side = Annotated[int, msgspec.Meta(ge=1, le=_LONGEST_SIDE)]
_Coordinate = Annotated[float, msgspec.Meta(ge=-2 * _LONGEST_SIDE, le=2 * _LONGEST_SIDE)]
_NUMBER = re.compile("[P-o]{0,6}[0-O]")


class _RunLengths(msgspec.Struct):
    size: tuple[_Side, _Side]
    counts: str | list[int]


class Measures(NamedTuple):
    area: float
    box: list[float]


_decoder = msgspec.json.Decoder(_RunLengths | list[list[_Coordinate]] | None)


def measure_mask(segmentation: msgspec.Raw, image_size: Floats | None, place: str) -> Measures | None:
    """None if there is no mask. pycocotools trusts what it is given, so everything is checked first."""
    try:
        mask = _decoder.decode(segmentation)
    except msgspec.DecodeError as error:
        raise InputError(f"{place}: the segmentation is neither run lengths nor polygons: {error}.") from None
    if not mask:
        return None
    from pycocotools import mask as coco_mask

    if isinstance(mask, _RunLengths):
        runs = _decompress(mask.counts) if isinstance(mask.counts, str) else mask.counts
        if min(runs, default=0) < 0 or sum(runs) != mask.size[0] * mask.size[1]:
            raise InputError(f"{place}: the mask's run lengths are damaged, or do not fill its size {list(mask.size)}.")
        encoded = coco_mask.frPyObjects({"size": mask.size, "counts": runs}, *mask.size)
    else:
        if image_size is None or not (image_size <= _LONGEST_SIDE).all():
            raise InputError(f"{place}: a polygon cannot be measured without its image's size. Give `bbox` and `area`.")
        if not (rings := [ring for ring in mask if len(ring) >= 6]):
            return None
        encoded = coco_mask.merge(coco_mask.frPyObjects(rings, int(image_size[1]), int(image_size[0])))
    return Measures(float(coco_mask.area(encoded)), np.ravel(coco_mask.toBbox(encoded)).tolist())


def _decompress(counts: str) -> list[int]:
    """No runs at all if the text is not a series of numbers."""
    numbers = _NUMBER.findall(counts)
    runs: list[int] = []
    for number in numbers if sum(map(len, numbers)) == len(counts) else ():
        value = sum((ord(character) - 48 & 31) << 5 * place for place, character in enumerate(number))
        if ord(number[-1]) - 48 & 16:
            value -= 1 << 5 * len(number)
        runs.append(value + (runs[-2] if len(runs) > 2 else 0))
    return runs
