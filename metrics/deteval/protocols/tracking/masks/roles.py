"""What a benchmark's rules make of each row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Flags, Indices
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key, KeyColumn
from deteval.data.predictions import Predictions
from deteval.data.source import Source
from deteval.errors import InputError, suggestion

UNSCORED, EVERY_CLASS = -1, -2


@dataclass(frozen=True, eq=False)
class Members:
    """The rows that take part in each class, by ascending row. A row may take part in several."""

    row: Array
    label: Indices

    @classmethod
    def of(cls, *labels: Array) -> "Members":
        """Each argument gives every row one more class, or `UNSCORED`."""
        table = np.column_stack(labels)
        row, choice = np.nonzero(table >= 0)
        return cls(row, table[row, choice].astype(np.int32))


@dataclass(frozen=True, eq=False, kw_only=True)
class Roles:
    """Labels are positions in the evidence's classes."""

    region: Flags  # by true row: an ignore region, not an object
    region_label: Indices  # by true row, the class in which a region holds
    true: Members
    predicted: Members
    excused: Flags  # by predicted row: left out if it matches nothing
    agnostic: int = UNSCORED  # the label in which all objects and regions take part
    boxed: bool = False  # the ground truth is boxes
    regions_are_masks_apart: bool = True  # regions need no ids of their own, and share no pixel with an object
    doubts: Sequence[str] = ()


class Numbering:
    """Turns labels into a benchmark's class numbers: by name where the benchmark knows the name, and else by id."""

    def __init__(self, truth: GroundTruth, names: Mapping[Key, str], default: int | None = None) -> None:
        self._names, self._default = names, default
        official: dict[Key, Key] = {name: number for number, name in names.items()}
        listed = list(zip(truth.classes.ids, truth.classes.names, strict=True))
        self._numbers = official | {
            spelling: official.get(name, key) for key, name in listed for spelling in (name, key)
        }
        # The name of each class that the ground truth lists.
        self.listed = {self._number(key, truth.source): name for key, name in listed}

    def of(self, data: GroundTruth | Predictions) -> Indices:
        if isinstance(data, GroundTruth):
            labels = None if data.label is None else KeyColumn(data.classes.ids, data.label)
        else:
            labels = data.label
        if labels is None:
            if self._default is None and len(data):
                raise InputError(f"{data.source.name}: this benchmark needs the class of each mask: pass labels=.")
            return np.full(len(data), self._default or 0, np.int32)
        return labels.translate([self._number(key, data.source) for key in labels.keys])

    def _number(self, key: Key, source: Source) -> int:
        number = self._numbers.get(key, key)
        if isinstance(number, str) or abs(number) >= 2**31:
            raise InputError(f"{source.name}: there is no class {key!r}. {suggestion(str(key), self._names.values())}")
        return number
