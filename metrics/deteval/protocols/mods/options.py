"""The constants of MODS, and its one option."""

from deteval.data.keys import Key
from deteval.protocols.base import ClassMapOptions
from deteval.protocols.shared.options import Names, distinct_keys

IOU_THRESHOLD = 0.3
MAX_DETECTIONS = 100  # per frame and class
SETUPS = {1: "three classes, on the water", 2: "one class, on the water", 3: "one class, in the danger zone"}
SIZES = ("small", "medium", "large")


class ModsOptions(ClassMapOptions, kw_only=True):
    sequences: int | Names | None = None

    def __post_init__(self) -> None:
        # Two spellings of one selection must give one signature.
        self.sequences = self.selection

    @property
    def selection(self) -> tuple[Key, ...] | None:
        return distinct_keys((self.sequences,) if isinstance(self.sequences, int) else self.sequences)


def f_name(setup: int, size: str | None = None) -> str:
    return f"F_s{setup}/{size}" if size else f"F_s{setup}"
