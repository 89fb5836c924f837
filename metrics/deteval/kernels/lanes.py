"""Up to 4 size bands by 16 overlap thresholds are matched at once, each as one bit, or lane, of a 64-bit word."""

import numpy as np

from deteval.data.arrays import Bytes, Words

BANDS = 4
LANES_PER_BAND = 16

_LANES_OF_BANDS = np.array(
    [sum(0xFFFF << LANES_PER_BAND * band for band in range(BANDS) if bands >> band & 1) for bands in range(2**BANDS)],
    np.uint64,
)


def lanes_of(bands: Bytes) -> Words:
    """All the lanes of the bands whose bits are set."""
    return _LANES_OF_BANDS.take(bands)


def lane_bits(words: Words) -> Bytes:
    """The bits by row, band and threshold."""
    as_bytes = np.ascontiguousarray(words, "<u8").view(np.uint8)
    return np.unpackbits(as_bytes, bitorder="little").reshape(len(words), BANDS, LANES_PER_BAND)
