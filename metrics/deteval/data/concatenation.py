"""Several batches of predictions as one. Messages still point at a row's place in its batch."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from deteval.data.keys import KeyColumn, learn_class_names
from deteval.data.masks import Masks
from deteval.data.predictions import Predictions
from deteval.data.source import Source
from deteval.errors import InputError, some

_OPTIONAL = ("label", "scores", "frame", "track", "masks", "keypoints")


@dataclass(frozen=True)
class _Batches(Source):
    sources: Sequence[tuple[str, Source]] = ()
    first_rows: Sequence[int] = ()

    def locate(self, row: int) -> str:
        index = bisect_right(self.first_rows, row) - 1
        name, source = self.sources[index]
        return f"{name}, {source.locate(row - self.first_rows[index])}"


def concatenated(batches: Sequence[tuple[str, Predictions]]) -> Predictions:
    """Each batch has a name and at least one row, and all have the same columns."""
    (first_name, first), parts = batches[0], [batch for _, batch in batches]
    names: dict[int, str] = {}
    for name, batch in batches:
        if odd := _form(batch) ^ _form(first):
            raise InputError(f"{name} and {first_name} differ in their {some(sorted(odd))}. Give every batch alike.")
        learn_class_names(names, batch.class_names or {}, name)
    source = _Batches(
        first.source.name,
        sources=[(name, batch.source) for name, batch in batches],
        first_rows=[0, *accumulate(map(len, parts))],
    )
    return replace(
        first,
        source=source,
        class_names=names or None,
        extras={name: np.concatenate([part.extras[name] for part in parts]) for name in first.extras},
        warnings=[doubt for part in parts for doubt in part.warnings],
        **{name: _joined([getattr(part, name) for part in parts]) for name in ("unit", "boxes", *_OPTIONAL)},
    )


def _form(batch: Predictions) -> set[str]:
    points = [] if batch.keypoints is None else [f"{batch.keypoints.shape[1]} keypoints"]
    return {*(name for name in _OPTIONAL if getattr(batch, name) is not None), *batch.extras, *points}


def _joined(columns: Sequence[Any]) -> Any:
    if columns[0] is None:
        return None
    return columns[0].concatenate(columns) if isinstance(columns[0], Masks | KeyColumn) else np.concatenate(columns)
