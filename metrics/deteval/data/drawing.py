"""Where the boxes of an evaluation lie, and what became of them: all that a viewer needs of a run.

No figure rests on a drawing, so it is worked out only when a result is saved or shown. Its tables follow the rules
of the evidence's own. The first three have `x`, `y`, `width` and `height` and, where the protocol has such a thing,
`label` and `frame`.

- `objects` has a row for each row of the protocol's `Outcomes`, in their order. `score` is that of the object's match,
  minus infinity without one. `cause` is what it is called when that score is too low, or EXCUSED if it never counts.
- `ignored` is the ground truth that need not be found.
- `detections` has a `cause`, and perhaps a `score`. `switch` marks where an object passes to another track.
- `tracks`, if detections have ids, gives the `id` and `length` of each run of rows of `detections`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from deteval.data.arrays import Array, Flags, Floats
from deteval.data.evidence import Evidence, Table
from deteval.data.keys import Key
from deteval.data.masks import Masks
from deteval.data.outcomes import are_lengths_of

Tables = Mapping[str, Table]

BOX = ("x", "y", "width", "height")
# Leads to a box's mask or pose among the inputs, and so is not stored.
ROW = "row"
_NEEDED = {"objects": {*BOX}, "ignored": {*BOX}, "detections": {*BOX, "cause"}}
_KINDS = dict.fromkeys((*BOX, "score"), "f") | {"cause": "u", "switch": "b", "id": "U"}  # any other is an integer


@dataclass(frozen=True, eq=False)
class Outlines:
    """Of one side, by the column `row`."""

    masks: Masks | None = None
    keypoints: Floats | None = None


@dataclass(frozen=True, eq=False)
class Details:
    """What is too large to store, and is drawn only while the inputs are at hand."""

    true: Outlines = Outlines()
    predicted: Outlines = Outlines()
    lines: Mapping[str, Sequence[Array]] = field(default_factory=dict)  # by name; each is rows of x and y


def _no_details(unit: Key) -> Details:
    return Details()


class Drawing:
    """`make` gives the tables, or none if the inputs are gone. `details` takes the id of a unit."""

    def __init__(self, make: Callable[[], Tables] = dict, details: Callable[[Key], Details] = _no_details) -> None:
        self._make, self.details = make, details

    @classmethod
    def of(cls, tables: Tables) -> "Drawing":
        return cls(lambda: tables)

    def __reduce__(self) -> tuple[Any, ...]:
        """A result that goes to another process leaves its inputs behind."""
        return Drawing.of, (self.stored(),)

    @cached_property
    def tables(self) -> Tables:
        return self._make()

    def stored(self) -> Tables:
        return {
            name: {column: values for column, values in table.items() if column != ROW}
            for name, table in self.tables.items()
        }


@dataclass(frozen=True, eq=False)
class DrawnEvidence(Evidence):
    """What `Protocol.match` returns if its boxes can be shown."""

    drawing: Drawing

    def select(self, keep: Flags) -> "DrawnEvidence":
        selected = super().select(keep)
        drawing = Drawing(lambda: self._drawn().select(keep).tables, self.drawing.details)
        return DrawnEvidence(selected.units, selected.classes, selected.tables, drawing)

    def is_sound(self) -> bool:
        tables = self.drawing.stored()
        return super().is_sound() and self._drawn().is_sound() and (not tables or _can_be_drawn(tables))

    def _drawn(self) -> Evidence:
        return Evidence(self.units, self.classes, self.drawing.tables)


def _can_be_drawn(tables: Tables) -> bool:
    for name, needed in _NEEDED.items():
        if not needed <= set(tables.get(name, ())):
            return False
    for table in tables.values():
        for column, values in table.items():
            if values.ndim != 1 or values.dtype.kind not in _KINDS.get(column, "i"):
                return False
            if column in (*BOX, "frame") and not (np.abs(values.astype(float)) < 2**53).all():
                return False
    objects, detections, tracks = tables["objects"], tables["detections"], tables.get("tracks")
    return (
        all(column in detections for column in ("frame", "label") if column in objects)
        and ("frame" in tables["ignored"] or "frame" not in objects)
        and (tracks is None or ("id" in tracks and are_lengths_of(tracks["length"], len(detections["unit"]))))
    )


def drawing_of(evidence: Evidence) -> Drawing:
    """One without tables if there is none."""
    return evidence.drawing if isinstance(evidence, DrawnEvidence) else Drawing()
