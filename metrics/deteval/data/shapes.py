"""The box, mask and keypoints of each row, from the arguments of either `from_arrays`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from deteval.data import columns
from deteval.data.arrays import Array, Flags, Floats
from deteval.data.masks import Masks
from deteval.data.polygons import Polygon, draw_polygons
from deteval.data.source import Source
from deteval.data.tensors import CONVERSION_ERRORS, to_numpy
from deteval.errors import InputError

MaskLike = Masks | Iterable[Any]
_MASK_FORMS = (
    'A mask is a (height, width) array of booleans, {"size": [height, width], "counts": RLE} '
    'or {"size": [height, width], "polygons": rings}.'
)


class UnreadShapes(Protocol):
    """The masks and keypoints in a file, decoded on first use, so that scoring boxes does not pay for them."""

    def masks(self, image_sizes: Floats) -> tuple[Masks, list[str]]:
        """And warnings about them. Polygons need the height and width of each row's image, NaN if unknown."""

    @property
    def keypoints(self) -> Floats: ...


@dataclass(frozen=True)
class UnusableShapes:
    """Masks that are refused only if they are asked for, since the boxes beside them can be scored."""

    reason: str

    def masks(self, image_sizes: Floats) -> tuple[Masks, list[str]]:
        raise InputError(self.reason)

    @property
    def keypoints(self) -> Floats:
        raise InputError(f"There are no keypoints, only masks. {self.reason}")


@dataclass(frozen=True, eq=False)
class Shapes:
    boxes: Floats
    masks: Masks | None
    keypoints: Floats | None

    @classmethod
    def of(
        cls,
        boxes: ArrayLike | None,
        box_format: str | None,
        masks: MaskLike | None,
        keypoints: ArrayLike | None,
        source: Source,
    ) -> "Shapes":
        """Without `boxes`, each is the one round the mask, or else round the keypoints."""
        runs = None if masks is None else mask_column(masks, source)
        points = None if keypoints is None else keypoint_column(keypoints, source)
        if boxes is not None:
            if box_format is None:
                raise InputError(f"{source.name}: `boxes` needs box_format=, one of {', '.join(columns.BOX_FORMATS)}.")
            xywh = columns.box_column(boxes, box_format, source)
        elif runs is not None:
            xywh = runs.boxes
        elif points is not None:
            xywh = boxes_round(points)
        else:
            raise InputError(f"{source.name}: give boxes= and box_format=, or masks=, or keypoints=.")
        columns.require_equal_lengths(source, boxes=xywh, masks=runs, keypoints=points)
        return cls(xywh, runs, points)


def keypoint_column(values: ArrayLike, source: Source) -> Floats:
    """A copy by row and keypoint, of x, y and a flag. Points that are given without a flag get 1."""
    given = columns.as_array(values, np.float64, "keypoints", source)
    if given.shape == (0,):
        return np.zeros((0, 1, 3))
    if given.ndim == 2 and given.shape[1] % 3 == 0:
        given = given.reshape(len(given), given.shape[1] // 3, 3)
    if given.ndim != 3 or not given.shape[1] or given.shape[2] not in (2, 3):
        raise InputError(
            f"{source.name}: `keypoints` has the shape {given.shape}; give (rows, keypoints, 3) for x, y and a flag, "
            "or (rows, keypoints, 2)."
        )
    points = np.ones((*given.shape[:2], 3))
    points[..., : given.shape[2]] = given
    return checked_keypoints(points, source)


def checked_keypoints(points: Floats, source: Source) -> Floats:
    if not -columns.COORDINATE_LIMIT < points.min(initial=0) <= points.max(initial=0) < columns.COORDINATE_LIMIT:
        wild = ~(np.abs(points).max(axis=2) < columns.COORDINATE_LIMIT)
        source.refuse(
            wild.sum(axis=1),
            lambda row: f"keypoint {wild[row].argmax()} is {points[row, wild[row].argmax()].tolist()}",
            "Keypoints are finite numbers; one that is not labelled is 0, 0, 0.",
        )
    return points


def boxes_round(keypoints: Floats) -> Floats:
    """Whatever their flags, as in pycocotools."""
    x, y = keypoints[..., 0], keypoints[..., 1]
    left, top = x.min(axis=1), y.min(axis=1)
    return np.column_stack([left, top, x.max(axis=1) - left, y.max(axis=1) - top])


def mask_column(values: MaskLike, source: Source) -> Masks:
    if isinstance(values, Masks):
        return values
    if isinstance(values, Mapping | str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"{source.name}: `masks` is a {type(values).__name__}; give one mask per row. {_MASK_FORMS}")
    sizes, contents = [], []
    for row, mask in enumerate(values):
        try:
            size, content = _encoded(mask) if isinstance(mask, Mapping) else _bitmap(mask)
        except (KeyError, *CONVERSION_ERRORS) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{source.locate(row)}: this is no mask: {cause}. {_MASK_FORMS}") from None
        sizes.append(size)
        contents.append(content)
    return mixed_masks(contents, np.array(sizes, float), source)


def mixed_masks(contents: Sequence[str | Array | Polygon], sizes: Floats, source: Source) -> Masks:
    """Each is compressed RLE, an array of run lengths, a boolean array or a list of rings."""
    rows_by_form: dict[object, list[int]] = defaultdict(list)
    for row, content in enumerate(contents):
        rows_by_form[content.ndim if isinstance(content, np.ndarray) else type(content)].append(row)
    parts = []
    for form, rows in rows_by_form.items():
        given: list[Any] = [contents[row] for row in rows]
        if form == 2:
            parts.append(Masks.from_bitmaps(given, source.subset(rows)))
        else:
            build = Masks.from_strings if form is str else Masks.from_counts if form == 1 else draw_polygons
            parts.append(build(given, sizes[rows], source.subset(rows)))
    masks = Masks.concatenate(parts)
    return masks if len(parts) < 2 else masks.take(np.argsort(np.concatenate(list(rows_by_form.values()))))


def _encoded(mask: Mapping[str, Any]) -> tuple[tuple[float, float], str | Array | Polygon]:
    height, width = map(float, mask["size"])
    if "polygons" in mask:
        return (height, width), [to_numpy(ring, float).reshape(-1).tolist() for ring in _rings(mask["polygons"])]
    counts = mask["counts"]
    if isinstance(counts, bytes | str):
        return (height, width), counts.decode("latin-1") if isinstance(counts, bytes) else str(counts)
    return (height, width), to_numpy(counts, float).ravel()


def _rings(polygon: Sequence[Any]) -> Sequence[Any]:
    if len(polygon) > 2 and all(np.size(ring) in (1, 2) for ring in polygon):
        raise ValueError("`polygons` is one ring, where a list of rings belongs")
    return polygon


def _bitmap(mask: Any) -> tuple[tuple[float, float], Flags]:
    pixels = to_numpy(mask)
    if pixels.ndim == 3 and len(pixels) == 1:
        pixels = pixels[0]
    if pixels.ndim != 2:
        raise ValueError(f"its shape is {pixels.shape}")
    if pixels.dtype != bool:
        inside = pixels == (255 if pixels.max(initial=0) == 255 else 1)
        if np.count_nonzero(inside) != np.count_nonzero(pixels):
            raise ValueError("it holds other values than 0 and 1; compare probabilities with a threshold first")
        pixels = inside
    return (pixels.shape[0], pixels.shape[1]), pixels
