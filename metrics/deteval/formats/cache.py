"""Decodes a file once in a pytest run, however many tests read it.

No size or time stamp proves that a file is unchanged, so its bytes are compared with those that were decoded.
"""

import copy
import io
import os
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

from deteval.data.source import is_noting_faults
from deteval.environment import whole_setting
from deteval.files import is_on_disk, read_bytes, size_of

Decoded = TypeVar("Decoded")

MEGABYTES_IN_A_TEST = 256
# So that the limit also bounds the number of small files.
_BYTES_PER_ENTRY = 2**12
_BYTES_COMPARED_AT_ONCE = 2**16


class _Entry(NamedTuple):
    content: bytes
    decoded: Any

    def is_of(self, stream: BinaryIO) -> bool:
        step = _BYTES_COMPARED_AT_ONCE
        parts = (self.content[start : start + step] for start in range(0, len(self.content), step))
        return all(stream.read(step) == part for part in parts) and not stream.read(1)


class _Shelf:
    """The entry used longest ago is the first to go."""

    def __init__(self) -> None:
        self.entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._bytes, self._lock = 0, threading.RLock()

    def take(self, key: Hashable) -> _Entry | None:
        with self._lock:
            if entry := self.entries.pop(key, None):
                self._bytes -= len(entry.content) + _BYTES_PER_ENTRY
            return entry

    def put(self, key: Hashable, entry: _Entry, room: int) -> None:
        with self._lock:
            self.take(key)
            self.entries[key] = entry
            self._bytes += len(entry.content) + _BYTES_PER_ENTRY
            while self._bytes > room:
                self.take(next(iter(self.entries)))


_shelf = _Shelf()


def decode_once(decode: Callable[..., Decoded], path: Path, *settings: Hashable) -> Decoded:
    """Each caller's own copy of `decode(stream, path, *settings)`, which must depend on nothing else."""
    room, key = _room(), (decode, path, settings)
    with _opened(path) as stream:
        if size_of(stream) + _BYTES_PER_ENTRY > room or is_noting_faults() or not is_on_disk(path):
            return decode(stream, path, *settings)
        entry = _shelf.take(key)
        if entry is None or not entry.is_of(stream):
            stream.seek(0)
            content = stream.read()
            entry = _Entry(content, decode(io.BytesIO(content), path, *settings))
    _shelf.put(key, entry, room)
    own: Decoded = copy.deepcopy(entry.decoded)
    return own


def _room() -> int:
    # A command that a test starts inherits the variable, and reads each file once.
    in_a_test = "PYTEST_CURRENT_TEST" in os.environ and "pytest" in sys.modules
    return 2**20 * whole_setting("DETEVAL_CACHE_MB", MEGABYTES_IN_A_TEST if in_a_test else 0, least=0)


def _opened(path: Path) -> BinaryIO:
    """What `read_bytes` gives. Plain JSON, which can be decoded in pieces, is not read whole first."""
    with suppress(OSError, ValueError):
        if path.name.endswith(".json") and is_on_disk(path) and path.is_file():
            with path.open("rb") as stream:
                is_plain = stream.read(1) in (b"[", b"{")
            if is_plain:
                return path.open("rb")
    return io.BytesIO(read_bytes(path))
