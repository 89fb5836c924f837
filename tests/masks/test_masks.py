"""The mask column and its kernels, against pycocotools and against plain arrays."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools import mask as coco_mask

from deteval.data.masks import Masks
from deteval.data.shapes import mask_column
from deteval.data.source import Source
from deteval.kernels.mask_overlap import common_pixels, overlapping_masks
from support.masks import bitmap_lists, counts_of, rle_of, sizes

SOURCE = Source("test")
FORMS = [
    lambda bitmap: bitmap,
    lambda bitmap: bitmap[None] * np.uint8(255),
    lambda bitmap: bitmap.astype(float),
    rle_of,
    lambda bitmap: coco_mask.encode(np.asfortranarray(bitmap, np.uint8)),
    lambda bitmap: {"size": bitmap.shape, "counts": counts_of(bitmap)},
]


@given(bitmap_lists(), st.data())
def test_any_mixture_of_forms_has_pycocotools_strings_areas_and_boxes(bitmaps, data):
    masks = mask_column([data.draw(st.sampled_from(FORMS))(bitmap) for bitmap in bitmaps], SOURCE)
    expected = [rle_of(bitmap) for bitmap in bitmaps]
    assert masks.to_strings() == [rle["counts"] for rle in expected]
    assert masks.areas.tolist() == coco_mask.area(expected).tolist()
    assert masks.boxes.tolist() == coco_mask.toBbox(expected).tolist()
    assert all((masks.bitmap(row) == bitmap).all() for row, bitmap in enumerate(bitmaps))


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12).filter(sum))
def test_empty_runs_change_nothing(counts):
    plain = {"size": [sum(counts), 1], "counts": counts}
    bitmap = np.repeat(np.arange(len(counts)) % 2 == 1, counts)[:, None]
    masks = mask_column([plain, coco_mask.frPyObjects(plain, *plain["size"])], SOURCE)
    assert masks.to_strings() == [rle_of(bitmap)["counts"]] * 2


def test_the_largest_mask_survives_a_round_trip():
    pixels = 46_341 * 46_340
    masks = Masks.from_counts([[5, pixels - 7, 1, 1]], (46_341, 46_340), SOURCE)
    again = Masks.from_strings(masks.to_strings(), masks.sizes, SOURCE)
    assert again.edges.tolist() == [5, pixels - 2, pixels - 1, pixels]
    assert again.boxes.tolist() == [[0, 0, 46_340, 46_341]]


points = st.tuples(*[st.one_of(st.integers(-3, 15), st.floats(-3, 15))] * 2)
rings = st.lists(points, min_size=3, max_size=7).map(lambda ring: [number for point in ring for number in point])


@given(st.lists(st.tuples(sizes, st.lists(rings, min_size=1, max_size=3)), max_size=4))
def test_polygons_cover_pycocotools_pixels(polygons):
    masks = mask_column([{"size": size, "polygons": rings} for size, rings in polygons], SOURCE)
    expected = [coco_mask.merge(coco_mask.frPyObjects(rings, *size)) for size, rings in polygons]
    assert masks.to_strings() == [rle["counts"].decode() for rle in expected]


@given(bitmap_lists(), st.data())
def test_taking_joining_and_uniting(bitmaps, data):
    rows = np.array(data.draw(st.lists(st.integers(0, len(bitmaps) - 1))), int)
    masks = Masks.from_bitmaps(bitmaps, SOURCE)
    joined = Masks.concatenate([masks.take(rows), masks])
    assert joined.to_strings() == [rle_of(bitmaps[row])["counts"] for row in [*rows, *range(len(bitmaps))]]
    assert joined.areas[: len(rows)].tolist() == [bitmaps[row].sum() for row in rows]

    united = masks.unions(np.arange(len(bitmaps)) % 2 * 2, 3)
    assert united.areas[1] == 0
    assert united.to_strings()[0] == rle_of(np.any(bitmaps[::2], axis=0))["counts"]


@pytest.mark.parametrize("floor", [0, 0.3])
@given(bitmaps=bitmap_lists(8), data=st.data())
def test_overlaps_are_pycocotools_to_the_bit(floor, bitmaps, data):
    crowd = np.array([data.draw(st.booleans()) for _ in bitmaps])
    masks, group = Masks.from_bitmaps(bitmaps, SOURCE), np.zeros(len(bitmaps), np.int32)
    pairs = overlapping_masks(masks, group, masks, group, 1, floor=floor, crowd=crowd)
    matrix = np.zeros((len(bitmaps), len(bitmaps)))
    matrix[pairs.rows(), pairs.column] = pairs.overlap
    encoded = [rle_of(bitmap) for bitmap in bitmaps]
    expected = coco_mask.iou(encoded, encoded, crowd.tolist())
    assert matrix.tolist() == np.where(expected >= floor, expected, 0).tolist()

    row, column = np.indices(matrix.shape, np.int32).reshape(2, -1)
    shared = [(bitmaps[one] & bitmaps[other]).sum() for one, other in zip(row, column, strict=True)]
    assert common_pixels(masks, row, masks, column).tolist() == shared
