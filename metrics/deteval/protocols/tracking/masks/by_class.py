"""Figures from evidence whose table `sequences` has a row for each class that occurs in a sequence."""

from collections.abc import Mapping

import numpy as np

from deteval.data.arrays import Flags, Floats, Indices
from deteval.data.evidence import Evidence
from deteval.protocols.base import Metric
from deteval.protocols.shared.ratios import mean_of_defined
from deteval.protocols.tracking import scoring, track_map


def figures(evidence: Evidence, weights: Indices) -> dict[str, Floats]:
    """Each metric by weighting and class."""
    flat = scoring.figures(scoring.pooled(evidence, weights), single_sequences=False)
    by_class = {name: values.reshape(len(weights), -1) for name, values in flat.items()}
    return by_class | (track_map.figures(evidence, weights) if "true_tracks" in evidence.tables else {})


def by_sequence(evidence: Evidence, label: int) -> dict[str, Floats]:
    """One class's totals, with a row for every sequence."""
    table = evidence.tables["sequences"]
    rows = np.flatnonzero(table["label"] == label)
    totals = {}
    for name, values in scoring.totals_in(table).items():
        totals[name] = np.zeros((len(evidence.units), *values.shape[1:]))
        totals[name][table["unit"][rows]] = values[rows]
    return totals


def combined(values: Floats, metric: Metric, counted: Flags | bool = True) -> Floats:
    """Along the last axis, counts are added and defined scores averaged."""
    return np.nansum(values, axis=-1) if metric.is_count else mean_of_defined(np.where(counted, values, np.nan))


def sequences_holding(evidence: Evidence) -> Mapping[str, int]:
    """For each class, how many sequences have any of its objects."""
    table = evidence.tables["sequences"]
    counts = np.bincount(table["label"][table["GT_Dets"] > 0], minlength=len(evidence.classes))
    return dict(zip(evidence.classes, counts.tolist(), strict=True))
