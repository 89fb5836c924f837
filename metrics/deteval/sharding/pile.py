"""Gathers the evidence of parts, and puts its rows in the order that one call would have left."""

from collections.abc import Mapping, Sequence

import numpy as np

from deteval.data.arrays import Array, Indices
from deteval.data.catalog import Attribute, UnitKind, Units
from deteval.data.drawing import Drawing, DrawnEvidence, drawing_of
from deteval.data.evidence import PLACE, Evidence, Table
from deteval.data.keys import Key
from deteval.errors import InputError, some
from deteval.kernels.ordering import order_by_group
from deteval.protocols.base import Ranking

# Kernels number rows in 32 bits.
MOST_ROWS = 2**31 - 1
Layout = Mapping[str, tuple[str, tuple[int, ...]]]


class Pile:
    """`position` numbers all units of the evaluation. No unit may be added twice."""

    def __init__(self, kind: UnitKind, position: Mapping[Key, int], rankings: Mapping[str, Ranking]) -> None:
        self._kind, self._position, self._rankings = kind, position, rankings
        self._clear()

    def _clear(self) -> None:
        self._units: dict[int, tuple[Key, Mapping[str, Attribute]]] = {}
        self._classes: Sequence[str] = []
        self._tables, self._drawn = _Tables(), _Tables()

    def add(self, evidence: Evidence, name: str) -> None:
        if not len(units := evidence.units):
            return
        if self._units and (odd := self._tables.differences(evidence) or set(self._classes) ^ set(evidence.classes)):
            raise InputError(f"{name}: its evidence differs from that of the other parts in {some(sorted(odd))}.")
        if max(self._tables.rows_with(evidence), default=0) > MOST_ROWS:
            raise InputError(
                f"{name}: one result holds at most {MOST_ROWS:,} detections or objects. Divide the data set."
            )
        position = np.array([self._position[key] for key in units.ids], np.int32)
        drawn = Evidence(units, evidence.classes, drawing_of(evidence).stored())
        if self._units and self._drawn.differences(drawn):
            # No figure rests on a drawing, and one of only some units would mislead.
            self._drawn = _Tables()
        else:
            self._drawn.add(drawn, position)
        self._tables.add(evidence, position)
        self._units.update(zip(position.tolist(), zip(units.ids, units.attributes, strict=True), strict=True))
        self._classes = evidence.classes

    def take(self) -> Evidence:
        """Empties the pile as it goes, so that no more than one column is ever held twice."""
        units, classes, tables, drawn = self._units, self._classes, self._tables, self._drawn
        self._clear()
        held = sorted(units)
        renumbered = np.zeros(len(self._position), np.int32)
        renumbered[held] = np.arange(len(held))
        listed = Units(self._kind, [units[index][0] for index in held], [units[index][1] for index in held])
        ranked = tables.take(renumbered, self._rankings)
        return DrawnEvidence(listed, classes, ranked, Drawing.of(drawn.take(renumbered, {})))


class _Tables:
    def __init__(self) -> None:
        self._layout: Layout = {}
        self._columns: dict[str, dict[str, _Column]] = {}

    def differences(self, evidence: Evidence) -> set[str]:
        return {name for name, _ in self._layout.items() ^ evidence.layout().items()}

    def rows_with(self, evidence: Evidence) -> list[int]:
        return [columns["unit"].rows + len(evidence.tables[name]["unit"]) for name, columns in self._columns.items()]

    def add(self, evidence: Evidence, position: Indices) -> None:
        self._layout = evidence.layout()
        for name, table in evidence.tables.items():
            columns = self._columns.setdefault(name, {})
            for column, values in {**table, "unit": position.take(table["unit"])}.items():
                columns.setdefault(column, _Column(values)).add(values)

    def take(self, renumbered: Indices, rankings: Mapping[str, Ranking]) -> dict[str, Table]:
        tables: dict[str, Table] = {}
        for name in list(self._columns):
            table = {column: values.array() for column, values in self._columns.pop(name).items()}
            table["unit"] = renumbered[table["unit"]]
            rows = order_by_group(table["unit"], len(renumbered))[0]
            if name in rankings:
                rows = rankings[name](table, rows)
            table.pop(PLACE, None)
            tables[name] = {column: table.pop(column)[rows] for column in list(table)}
        return tables


class _Column:
    """Grows in place. Many small arrays would still take up their memory after they were joined and freed."""

    def __init__(self, like: Array) -> None:
        self._none = np.empty((0, *like.shape[1:]), like.dtype)
        self._content, self.rows = bytearray(), 0
        self._texts: list[Array] = []  # their widths differ

    def add(self, values: Array) -> None:
        self.rows += len(values)
        if values.dtype.kind == "U":
            self._texts.append(values)
        else:
            self._content += values.astype(self._none.dtype, copy=False).tobytes()

    def array(self) -> Array:
        if self._texts:
            return np.concatenate(self._texts)
        return np.frombuffer(self._content, self._none.dtype).reshape(self.rows, *self._none.shape[1:])
