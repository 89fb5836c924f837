"""Random masks, and pycocotools' view of them."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocotools import mask as coco_mask

sizes = st.tuples(st.integers(1, 12), st.integers(1, 12))


@st.composite
def bitmaps(draw, size):
    """Noise, or a rectangle, or what they share."""
    noise, rectangle = draw(arrays(bool, size)), np.zeros(size, bool)
    rectangle[draw(st.slices(size[0])), draw(st.slices(size[1]))] = True
    return draw(st.sampled_from([noise, rectangle, noise & rectangle]))


def bitmap_lists(most=6):
    return sizes.flatmap(lambda size: st.lists(bitmaps(size), min_size=1, max_size=most))


def rle_of(bitmap):
    """As it stands in a JSON file."""
    encoded = coco_mask.encode(np.asfortranarray(bitmap, np.uint8))
    return {"size": list(bitmap.shape), "counts": encoded["counts"].decode()}


def counts_of(bitmap):
    flips = np.flatnonzero(np.diff(bitmap.ravel("F"), prepend=False))
    return np.diff(flips, prepend=0, append=bitmap.size).tolist()
