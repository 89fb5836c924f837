"""A column that is filled from the pieces of a JSON file."""

import numpy as np

from deteval.data.arrays import Array
from deteval.formats.json_file import BYTES_PER_PIECE


class Growing:
    """Takes room for twice what the first piece lets one expect, which costs no memory until it is written to.

    Joining the pieces at the end would write everything twice.
    """

    def __init__(self, dtype: type, file_size: int) -> None:
        self._room: Array = np.empty(0, dtype)
        self._used, self._pieces = 0, file_size // BYTES_PER_PIECE

    def __getstate__(self) -> dict[str, object]:
        """Another process gets the values without the unused room."""
        return vars(self) | {"_room": self.values}

    def extend(self, piece: Array) -> None:
        stop = self._used + piece.size
        if stop > len(self._room):
            # One huge record makes a huge piece, but there cannot be many such.
            expected = self._pieces * min(piece.size, BYTES_PER_PIECE)
            before, self._room = self.values, np.empty(2 * max(stop, expected), self._room.dtype)
            self._room[: self._used] = before
        self._room[self._used : stop] = piece.ravel()
        self._used = stop

    @property
    def values(self) -> Array:
        return self._room[: self._used]
