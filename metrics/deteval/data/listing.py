"""The images, sequences and classes of a ground truth, from the arguments of `from_arrays`."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from deteval.data.catalog import Classes, UnitKind, Units
from deteval.data.keys import Key, KeyColumn, as_keys
from deteval.data.source import Source
from deteval.errors import InputError, some


def list_units(
    kind: UnitKind,
    column: KeyColumn,
    images: Iterable[Key] | None,
    lengths: Mapping[Any, int] | None,
    attributes: Mapping[Any, Mapping[str, object]] | None,
    source: Source,
) -> Units:
    listed, misplaced = (images, lengths) if kind == "image" else (lengths, images)
    if misplaced is not None:
        raise InputError(f"{source.name}: `images` goes with image_ids=, and `sequence_lengths` with sequences=.")
    ids = column.keys if listed is None else as_keys(listed, f"{source.name}: the list of {kind}s")
    details = {key: dict(values) for key, values in (attributes or {}).items()}
    if unknown := details.keys() - set(ids):
        raise InputError(f"{source.name}: `attributes` describes {some(unknown)}, which is no listed {kind}.")
    for key, length in (lengths or {}).items():
        if not isinstance(length, int | np.integer) or length < 1:
            raise InputError(f"{source.name}: the length of {key!r} is {length!r}; give a positive whole number.")
        details.setdefault(key, {})["length"] = length
    return Units.of(kind, ((key, details.get(key, {})) for key in ids), source)


def list_classes(label: KeyColumn | None, listed: Mapping[Any, str] | Iterable[Key] | None, source: Source) -> Classes:
    if listed is None:
        return Classes.of(((key, str(key)) for key in (label.keys if label else ())), source)
    keys = as_keys(listed, f"{source.name}: `classes`")
    if isinstance(listed, Mapping):
        return Classes.of(zip(keys, map(str, listed.values()), strict=True), source)
    if all(isinstance(key, str) and not key.isdecimal() for key in keys):
        return Classes.of(enumerate(map(str, keys)), source)
    return Classes.of(((key, str(key)) for key in keys), source)
