"""Whatever is given as a mask is either read rightly or refused by row."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deteval import GroundTruth, InputError, Predictions
from deteval.data.masks import Masks
from deteval.data.source import Source
from deteval.kernels.mask_overlap import common_pixels
from support.masks import bitmaps, rle_of, sizes

RLE_CHARACTERS = st.characters(min_codepoint=48, max_codepoint=111)


def runs_in(string):
    """The format's definition, in Python's unbounded numbers. None for what is no series of numbers."""
    numbers = re.findall("[P-o]{0,6}[0-O]", string)
    runs = []
    for number in numbers:
        bits = "".join(f"{ord(character) - 48 & 31:05b}" for character in reversed(number))
        runs.append(int(bits, 2) - (int(bits[0]) << len(bits)) + (runs[-2] if len(runs) > 2 else 0))
    return runs if "".join(numbers) == string else None


@st.composite
def damaged(draw):
    size = draw(sizes)
    string = rle_of(draw(bitmaps(size)))["counts"]
    for _ in range(draw(st.integers(0, 3))):
        at, cut = draw(st.integers(0, len(string))), draw(st.sampled_from([0, 1, 2, 1000]))
        filler = st.one_of(st.text(RLE_CHARACTERS, max_size=3), st.text("0oO", max_size=16), st.text(max_size=2))
        string = string[:at] + draw(filler) + string[at + cut :]
    return string, size


@settings(max_examples=8 * settings.default.max_examples)
@given(damaged())
def test_a_damaged_string_is_refused_unless_it_is_still_a_mask(case):
    string, size = case
    full = rle_of(np.ones(size, bool))["counts"]
    runs = runs_in(string)
    if runs is None or min(runs, default=0) < 0 or sum(runs) != size[0] * size[1]:
        with pytest.raises(InputError, match=r"^file, row 1: the RLE string of the \d+ x \d+ mask [^\n]*$"):
            Masks.from_strings([full, string, full], size, Source("file"))
        return
    masks = Masks.from_strings([full, string], size, Source("file"))
    assert masks.bitmap(1).ravel("F").tolist() == np.repeat(np.arange(len(runs)) % 2, runs).tolist()
    assert common_pixels(masks, np.int32([0]), masks, np.int32([1])).tolist() == [sum(runs[1::2])]


def predictions(*masks):
    return Predictions.from_arrays(image_ids=[1] * len(masks), masks=masks)


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        ({"size": [2, 2], "counts": "3"}, "is cut short"),
        ({"size": [2, 2], "counts": "1P"}, "is cut short"),
        ({"size": [2, 2], "counts": "32"}, "more pixels than the mask has"),
        ({"size": [2, 2], "counts": "1O4"}, "impossible length"),
        ({"size": [2, 2], "counts": "o" * 50 + "0"}, "impossible length"),
        ({"size": [2, 2], "counts": b"\xff4"}, "a character that no RLE has"),
        ({"size": [2, 2], "counts": [1, 2]}, "do not add up"),
        ({"size": [2, 2], "counts": [5, -1]}, "damaged"),
        ({"size": [2, 2], "counts": [1.5, 2.5]}, "damaged"),
        ({"size": [0, 2], "counts": ""}, "size is 0 x 2"),
        ({"size": [2.5, 2], "counts": "5"}, "size is 2.5 x 2"),
        ({"size": [2**16, 2**16], "counts": "0"}, "at most 2,147,483,647 pixels"),
        ({"counts": "4"}, "it has no 'size'"),
        ({"size": [9, 9], "polygons": [[0, 0, 5, 0, 5, 5, 1]]}, "odd number"),
        ({"size": [9, 9], "polygons": [[0, 0, 5, 0, 5, np.nan]]}, "not within"),
        ({"size": [9, 9], "polygons": [[0, 0, 5, 0, 5, 1e12]]}, "not within"),
        ({"size": [9, 9], "polygons": [[0, 0, 10**6, 0] * 50]}, "pixels long"),
        ({"size": [9, 9], "polygons": [0, 0, 5, 0, 5, 5]}, "list of rings"),
        (np.full((2, 2), 0.7), "threshold"),
        (np.array([[0, 1], [2, 2]]), "other values"),
        (np.ones(4, bool), r"shape is \(4,\)"),
        (None, "no mask"),
    ],
)
def test_a_bad_mask_is_named_with_its_cause(mask, cause):
    with pytest.raises(InputError, match=f"row 1: .*{cause}"):
        predictions(np.ones((2, 2), bool), mask)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "give boxes= and box_format=, or masks="),
        ({"boxes": [[0, 0, 1, 1]]}, "needs box_format="),
        ({"masks": np.ones((2, 3, 3), bool)}, "one entry per box"),
        ({"masks": {"size": [1, 1], "counts": "1"}}, "one mask per row"),
        ({"keypoints": np.ones((1, 17, 4))}, "has the shape"),
        ({"keypoints": [[[1, 2], [3, np.nan]]]}, "row 0: keypoint 1 is"),
    ],
)
def test_arguments_that_do_not_fit(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Predictions.from_arrays(image_ids=[1], **arguments)


def test_true_keypoints_need_the_size_of_their_object():
    with pytest.raises(InputError, match="also pass boxes="):
        GroundTruth.from_arrays(image_ids=[1], keypoints=np.ones((1, 17, 3)))
