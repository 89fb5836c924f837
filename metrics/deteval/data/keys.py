"""Ids of images, sequences, classes and tracks: whole numbers or text, of any size."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from deteval.data.arrays import Array, Indices
from deteval.data.source import Source
from deteval.errors import InputError, some

Key = int | str
Value = TypeVar("Value", bound=Hashable)

# A byte-order mark and a space of no width come along with copied text, and Python takes neither for white space.
_INVISIBLE = dict.fromkeys([0xFEFF, 0x200B])


def as_key(value: object) -> Key | None:
    """None for what cannot be an id. 3.0 is 3."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, int | np.integer) or (isinstance(value, float | np.floating) and float(value).is_integer()):
        return int(value)
    return None


def tidy_name(name: str) -> str:
    """One spelling for class names that look alike: in Unicode's composed form, and with single spaces."""
    return " ".join(unicodedata.normalize("NFC", name.translate(_INVISIBLE)).split())


def tidy_class(key: Key) -> Key:
    return tidy_name(key) if isinstance(key, str) else key


def as_keys(values: Iterable[object], what: str) -> list[Key]:
    keys = []
    for value in values.tolist() if hasattr(values, "tolist") else values:
        if (key := as_key(value.tolist() if hasattr(value, "tolist") else value)) is None:
            raise InputError(f"{what}: {value!r} is neither a whole number nor text.")
        keys.append(key)
    return keys


def ascending(key: Key) -> tuple[bool, int, str]:
    """Sorts "9" before "10", so that ids written as text break ties as the numbers would."""
    if isinstance(key, int):
        return False, key, ""
    return (False, int(key), key) if key.isdecimal() and len(key) < 100 else (True, 0, key)


def repeated(values: Iterable[Value]) -> list[Value]:
    return [value for value, count in Counter(values).items() if count > 1]


def refuse_repeats(keys: Sequence[Key], what: str) -> None:
    if len(set(keys)) < len(keys):
        raise InputError(f"{what} lists the id {some(repeated(keys))} more than once. Give each its own id.")


def learn_class_names(known: dict[int, str], given: Mapping[int, str], where: str) -> None:
    """Adds what one more image or batch calls its class numbers."""
    for number, name in given.items():
        if (earlier := known.setdefault(number, name)) != name:
            raise InputError(f"{where}: the class {number} is {name!r} here, and {earlier!r} in an earlier one.")


@dataclass(frozen=True, eq=False)
class KeyColumn:
    """One id per row, held as an index into the distinct ids."""

    keys: Sequence[Key]
    codes: Indices

    @classmethod
    def of(cls, values: Array | Sequence[Any], what: str, source: Source) -> "KeyColumn":
        if isinstance(values, np.ndarray) and values.dtype != object:
            ordered, codes = factorize(values)
            distinct = ordered.tolist()
        else:
            distinct = list(dict.fromkeys(values))
            position = {value: index for index, value in enumerate(distinct)}
            codes = np.fromiter(map(position.__getitem__, values), np.int32, len(values))
        keys = [value if type(value) is int else as_key(value) for value in distinct]
        if None in keys:
            source.refuse(
                np.array([key is None for key in keys])[codes],
                lambda row: f"the {what} is {distinct[codes[row]]!r}",
                "An id is a whole number or text.",
            )
        return cls([key for key in keys if key is not None], codes)

    @classmethod
    def concatenate(cls, parts: Sequence["KeyColumn"]) -> "KeyColumn":
        position: dict[Key, int] = {}
        codes = [part.translate([position.setdefault(key, len(position)) for key in part.keys]) for part in parts]
        return cls(list(position), np.concatenate(codes))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> Key:
        return self.keys[int(self.codes[row])]

    def ranks(self) -> Indices:
        """Each row's id as its position among the distinct ids in ascending order."""
        rank = {key: index for index, key in enumerate(sorted(self.keys, key=ascending))}
        return self.translate([rank[key] for key in self.keys])

    def renamed(self, rename: Callable[[Key], Key]) -> "KeyColumn":
        """Ids that get one name become one."""
        names = list(map(rename, self.keys))
        position = {name: index for index, name in enumerate(dict.fromkeys(names))}
        if len(position) == len(names):
            return KeyColumn(names, self.codes)
        return KeyColumn(list(position), self.translate([position[name] for name in names]))

    def translate(self, value_of_key: Sequence[int]) -> Indices:
        return np.array(value_of_key, np.int32).take(self.codes)


def factorize(values: Array) -> tuple[Array, Indices]:
    """The distinct values in ascending order, and each row's position among them."""
    if not len(values):
        return values, np.zeros(0, np.int32)
    if values.dtype.kind in "iuf" and values.min() >= 0 and float(values.max()) < len(values) / 4:
        small = values.astype(np.intp, copy=False)
        if values.dtype.kind != "f" or (small == values).all():
            present = np.bincount(small) > 0
            return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1).take(small)
    # Rows mostly come image by image, so sorting one row of each run is far less work.
    starts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
    distinct, codes = np.unique(values[starts], return_inverse=True)
    return distinct, np.repeat(codes.astype(np.int32), np.diff(starts, append=len(values)))


def factorize_frames(sequence: Array, frame: Array) -> tuple[Array, Array, Indices]:
    """The sequence and the number of each distinct frame, in ascending order, and each row's position among them."""
    numbers, rank = factorize(frame)
    places, place = factorize(sequence.astype(np.int64) * len(numbers) + rank)
    sequences, ranks = np.divmod(places, max(len(numbers), 1))
    return sequences, numbers[ranks], place
