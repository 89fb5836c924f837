"""The curves of several results, paired up for a plot. Each goes by the name of its result."""

from collections.abc import Mapping, Sequence

import numpy as np

from deteval import Result
from deteval.data.curve import Curve
from deteval.data.outcomes import Cause
from pytest_deteval.report.runs import Run


def curves_by_title(results: Mapping[str, Result]) -> dict[str, dict[str, Curve]]:
    by_title: dict[str, dict[str, Curve]] = {}
    for name, result in results.items():
        for curve in result.curves():
            by_title.setdefault(curve.title, {})[name] = curve
    return by_title


def timeline(runs: Sequence[Run], unit: int) -> dict[str, Curve]:
    """The errors of each drawn run in one sequence, at the frames that have a box."""
    drawn = [run for run in runs if run.is_drawn]
    tables = [run.drawing.tables[name] for run in drawn for name in ("objects", "detections")]
    frames = np.unique(np.concatenate([table["frame"][table["unit"] == unit] for table in tables]))
    curves = {}
    for run in drawn:
        faults = (run.drawing.tables["objects"], run.outcomes.cause != Cause.NONE), (run.detections, run.false)
        faulty = np.concatenate([table["frame"][wrong & (table["unit"] == unit)] for table, wrong in faults])
        curves[run.name] = Curve(
            title=f"Timeline of {run.result.evidence.units.name(unit)}",
            x_label="frame",
            y_label="errors in the frame",
            x=frames.astype(float),
            y=np.bincount(np.searchsorted(frames, faulty), minlength=len(frames)).astype(float),
        )
    return curves
