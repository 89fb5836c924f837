"""Decodes a file once in a pytest run, however many tests read it.

No size or time stamp proves that a file is unchanged, so its bytes are compared with those that were decoded.
"""

import copy
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from deteval.data.source import is_noting_faults
from deteval.environment import whole_setting

Decoded = TypeVar("Decoded")

MEGABYTES_IN_A_TEST = 256
# So that the limit also bounds the number of small files.
_LEAST_BYTES = 2**16

_kept: dict[tuple[object, Path], tuple[memoryview, Any]] = {}  # the one used longest ago comes first
_lock = threading.Lock()


def decode_once(decode: Callable[[memoryview, Path], Decoded], content: memoryview, path: Path) -> Decoded:
    """Each caller gets a copy of its own."""
    room = _room()
    if _size(content) > room or is_noting_faults():
        return decode(content, path)
    with _lock:
        entry = _kept.pop((decode, path), None)
    if entry is None or not _equal(entry[0], content):
        entry = content, decode(content, path)
    with _lock:
        _kept[decode, path] = entry
        used = sum(_size(text) for text, _ in _kept.values())
        while used > room:
            used -= _size(_kept.pop(next(iter(_kept)))[0])
    return copy.deepcopy(entry[1])


def _room() -> int:
    # A command that a test starts inherits the variable, and reads each file once.
    in_a_test = "PYTEST_CURRENT_TEST" in os.environ and "pytest" in sys.modules
    return 2**20 * whole_setting("DETEVAL_CACHE_MB", MEGABYTES_IN_A_TEST if in_a_test else 0, least=0)


def _size(content: memoryview) -> int:
    return max(len(content), _LEAST_BYTES)


def _equal(one: memoryview, other: memoryview) -> bool:
    """As `bytes`, which compare many times as fast as views do."""
    parts = (slice(start, start + _LEAST_BYTES) for start in range(0, len(one), _LEAST_BYTES))
    return len(one) == len(other) and all(bytes(one[part]) == bytes(other[part]) for part in parts)
