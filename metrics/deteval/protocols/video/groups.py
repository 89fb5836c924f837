"""The evidence, cut into what is scored apart: classes, or the classes of each video."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from deteval.data.arrays import Array, Indices, Integers
from deteval.data.evidence import Evidence, Table
from deteval.data.keys import factorize
from deteval.kernels.ordering import order_by_group
from deteval.kernels.pairs import group_starts


@dataclass(frozen=True, eq=False)
class Groups:
    """In these tables `label` is the group. The groups of a pool make one overall figure."""

    detections: Table
    objects: Table
    tracks: Table
    label: Indices  # the class of each group
    pool: Indices  # of each group, ascending
    pools: int

    @cached_property
    def starts(self) -> Integers:
        return group_starts(self.detections["label"], len(self.label))

    @classmethod
    def of_classes(cls, evidence: Evidence) -> "Groups":
        tables, label = evidence.tables, np.arange(len(evidence.classes), dtype=np.int32)
        return cls(tables["detections"], tables["objects"], tables["tracks"], label, np.zeros_like(label), 1)

    @classmethod
    def of_videos(cls, evidence: Evidence) -> "Groups":
        classes = max(len(evidence.classes), 1)
        order, _ = order_by_group(evidence.tables["detections"]["unit"], len(evidence.units))
        needed = ("unit", "label", "score", "marks", "set_length")
        detections = {name: evidence.tables["detections"][name].take(order) for name in needed}
        tables: list[Table] = [detections, evidence.tables["objects"], evidence.tables["tracks"]]
        cells = [table["unit"].astype(np.int64) * classes + table["label"] for table in tables]
        keys, group = factorize(np.concatenate(cells))
        parts: list[Array] = np.split(group, np.cumsum([len(table["unit"]) for table in tables[:-1]]))
        found, objects, tracks = ({**table, "label": part} for table, part in zip(tables, parts, strict=True))
        pool, label = np.divmod(keys, classes)
        return cls(found, objects, tracks, label.astype(np.int32), pool.astype(np.int32), len(evidence.units))
