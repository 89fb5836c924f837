"""Decodes a file once in a pytest run, however many tests read it.

No size or time stamp proves that a file is unchanged, so its bytes are compared with those that were decoded.
"""

import copy
import io
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from deteval.data.source import is_noting_faults
from deteval.environment import whole_setting
from deteval.formats.json_file import open_json, size_of

Decoded = TypeVar("Decoded")

MEGABYTES_IN_A_TEST = 256
# So that the limit also bounds the number of small files.
_LEAST_BYTES = 2**16
_BYTES_COMPARED_AT_ONCE = 2**16

_kept: dict[tuple[object, Path], tuple[bytes, Any]] = {}  # the one used longest ago comes first
_lock = threading.Lock()


def decode_once(decode: Callable[[BinaryIO, Path], Decoded], path: Path) -> Decoded:
    """Each caller gets a copy of its own."""
    room = _room()
    with _lock:
        entry = _kept.pop((decode, path), None)
    with open_json(path) as stream:
        if max(size_of(stream), _LEAST_BYTES) > room or is_noting_faults():
            return decode(stream, path)
        if entry is None or not _holds(stream, entry[0]):
            stream.seek(0)
            content = stream.read()
            entry = content, decode(io.BytesIO(content), path)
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


def _size(content: bytes) -> int:
    return max(len(content), _LEAST_BYTES)


def _holds(stream: BinaryIO, content: bytes) -> bool:
    step = _BYTES_COMPARED_AT_ONCE
    starts = range(0, len(content), step)
    return all(stream.read(step) == content[start : start + step] for start in starts) and not stream.read(1)
