"""How many units a metric rests on, which decides whether resampling can judge it."""

from collections.abc import Iterable

import numpy as np

from deteval.data.arrays import Array
from deteval.data.evidence import Evidence


def units_holding(unit: Array) -> int:
    return len(np.unique(unit))


def units_by_class(evidence: Evidence, metrics: Iterable[str]) -> dict[str, int]:
    """For each `METRIC/class`, from the table `objects`."""
    objects, classes = evidence.tables["objects"], len(evidence.classes)
    present = np.unique(objects["unit"].astype(np.int64) * classes + objects["label"])
    counts = np.bincount(present % max(classes, 1), minlength=classes).tolist()
    return {
        f"{metric}/{name}": count for metric in metrics for name, count in zip(evidence.classes, counts, strict=True)
    }
