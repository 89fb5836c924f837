"""A digest of what a ground truth says, whatever its file format or row order.

Stored baselines hold these digests, so the arithmetic here can never change.
"""

import hashlib
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from deteval.data.arrays import Array, Indices, Words
from deteval.data.keys import Key

_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]


def key_hashes(keys: Sequence[Key], codes: Indices) -> Words:
    """A hash of each row's id or name. 42 and "42" get the same one."""
    hashes = b"".join(hashlib.blake2b(str(key).encode(), digest_size=8).digest() for key in keys)
    return np.frombuffer(hashes, "<u8").take(codes)


def row_hashes(columns: Iterable[Array], rows: int) -> Words:
    """A hash of each row's values. Numbers count as float64, unless they are hashes already."""
    state = np.ones(rows, np.uint64)
    for column in columns:
        state ^= column if column.dtype == np.uint64 else np.add(column, 0.0, dtype=np.float64).view(np.uint64)
        for _ in range(2):
            state ^= state >> np.uint64(32)
            state *= _ODD_MULTIPLIER
    return state


def content_digest(unit_ids: Sequence[Key], unit: Indices, hashes: Words, context: object = None) -> str:
    """`context` is whatever else bears on the numbers, such as the names of the classes."""
    sums = np.zeros(len(unit_ids), np.uint64)
    np.add.at(sums, unit, hashes)
    return digest(list(map(str, unit_ids)), sums.astype("<u8").tobytes(), context)
