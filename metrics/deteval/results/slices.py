"""Chooses the images or sequences of a slice."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

import numpy as np

from deteval.data.arrays import Flags
from deteval.data.catalog import Units
from deteval.data.digest import digest
from deteval.data.keys import Key, as_keys
from deteval.errors import InputError, counted, some, suggestion


def choose(
    units: Units, listed: Iterable[Key] | None, pattern: str | None, attributes: Mapping[str, object] | None
) -> tuple[Flags, str]:
    """The units that meet every condition given, and those conditions in words."""
    names = [units.name(index) for index in range(len(units))]
    keep = np.ones(len(units), bool)
    words = []
    if listed is not None:
        wanted = set(map(str, as_keys([listed] if isinstance(listed, str | int) else listed, "The slice's `units`")))
        ids = list(map(str, units.ids))
        if unknown := wanted - {*ids, *names}:
            raise InputError(f"The slice lists {some(sorted(unknown))}, which is no {units.kind} of this result.")
        keep &= np.array([key in wanted or name in wanted for key, name in zip(ids, names, strict=True)], bool)
        words.append(f"{counted(int(keep.sum()), units.kind)} {digest(sorted(wanted))[:6]}")
    if pattern is not None:
        keep &= np.array([fnmatchcase(name, pattern) for name in names], bool)
        words.append(pattern)
    for attribute, value in (attributes or {}).items():
        values = [own.get(attribute) for own in units.attributes]
        if all(own is None for own in values):
            known = sorted({name for own in units.attributes for name in own})
            raise InputError(f"No {units.kind} has the attribute {attribute!r}. {suggestion(str(attribute), known)}")
        allowed = list(value) if isinstance(value, list | tuple | set | frozenset | range) else [value]
        if absent := [choice for choice in allowed if choice not in values]:
            raise InputError(
                f"The slice is empty for {attribute} {some(absent)}: the values are {some(dict.fromkeys(values), 8)}."
            )
        keep &= np.array([own in allowed for own in values], bool)
        words.append(f"{attribute}={'|'.join(sorted(map(str, allowed)))}")
    if not words:
        raise InputError("A slice needs units=, pattern= or attributes=.")
    if not keep.any():
        raise InputError(
            f"The slice ({', '.join(words)}) is empty: no {units.kind} fits. Their names are {some(names, 3)}."
        )
    return keep, ", ".join(words)
