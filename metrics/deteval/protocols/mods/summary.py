"""The figures of MODS from its evidence."""

from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Bytes, Floats, Indices, Integers
from deteval.data.curve import Curve
from deteval.data.evidence import Evidence, Table
from deteval.kernels.curves import sampled_precision
from deteval.kernels.lanes import BANDS, lanes_of
from deteval.kernels.ordering import order_by_group
from deteval.kernels.threads import run_each
from deteval.protocols.coco.options import RECALL_LEVELS
from deteval.protocols.mods.options import SETUPS, SIZES, f_name
from deteval.protocols.shared.ratios import detection_rates, interpolated, mean_of_defined, ratio, recall_and_precision

_FIRST_LANES = np.uint64(0x0001_0001_0001_0001)
_BAND_BITS = np.arange(2**BANDS)[:, None] >> np.arange(BANDS) & 1


@dataclass(frozen=True, eq=False)
class _Ranking:
    """One set-up's true and false detections in the order of the curves: by class, frame and row."""

    starts: Integers
    unit: Indices
    true: Bytes
    false: Bytes

    @classmethod
    def of(cls, evidence: Evidence, setup: int) -> "_Ranking":
        detections = evidence.tables["detections"]
        true, false = detections["true"][:, setup - 1], detections["false"][:, setup - 1]
        rows = np.flatnonzero(true | false)
        order, starts = order_by_group(_labels(detections, setup)[rows], len(_classes(evidence, setup)))
        rows = rows[order]
        return cls(starts, detections["unit"][rows], true[rows], false[rows])


def summarize(evidence: Evidence, weights: Indices, without_obstacles: float) -> dict[str, Array]:
    """`without_obstacles` is the F of a set-up or size that has none."""
    work = len(evidence.tables["detections"]["unit"]) * len(weights)
    setups = run_each(lambda setup: _summarize_setup(evidence, setup, weights, without_obstacles), SETUPS, work)
    by_name = {name: values for metrics in setups for name, values in metrics.items()}
    scores = {f_name(setup): by_name[f_name(setup)] for setup in SETUPS}
    return {"F_avg": np.sum(list(scores.values()), axis=0) / len(scores)} | scores | by_name


def _summarize_setup(evidence: Evidence, setup: int, weights: Indices, without_obstacles: float) -> dict[str, Array]:
    objects, detections = evidence.tables["objects"], evidence.tables["detections"]
    positives, true, false = (
        _totals(table, column, setup, len(_classes(evidence, setup)), weights)
        for table, column in ((objects, "counted"), (detections, "true"), (detections, "false"))
    )
    ranking = _Ranking.of(evidence, setup)
    hit = lanes_of(ranking.true) & _FIRST_LANES
    equal_scores, none_absorbed = np.zeros(len(hit)), np.zeros_like(hit)
    by_class = sampled_precision(
        weights, positives, RECALL_LEVELS, ranking.starts, ranking.unit, equal_scores, ranking.false, hit, none_absorbed
    )[..., 0]
    precision, recall = (mean_of_defined(values.swapaxes(1, 2)) for values in (by_class, ratio(true, positives)))
    f = np.where(recall == 0, 0, ratio(2 * precision * recall, precision + recall))
    f[np.isnan(recall)] = without_obstacles

    obstacles, hits, alarms = (totals[..., 0].sum(axis=1) for totals in (positives, true, false))
    return {f_name(setup, size): f[:, band] for band, size in enumerate([None, *SIZES])} | {
        f"F1_s{setup}": detection_rates(hits, hits + alarms, obstacles)["F1"],
        f"TP_s{setup}": hits,
        f"FP_s{setup}": alarms,
        f"FN_s{setup}": obstacles - hits,
    }


def _totals(table: Table, column: str, setup: int, classes: int, weights: Indices) -> Floats:
    """By weighting, class and band. Sums of whole numbers are exact, so the order of adding cannot matter."""
    units = weights.shape[1]
    cell = (table["unit"].astype(np.int64) * classes + _labels(table, setup)) * 2**BANDS + table[column][:, setup - 1]
    by_frame = np.bincount(cell, minlength=units * classes * 2**BANDS).reshape(-1, 2**BANDS) @ _BAND_BITS
    totals: Floats = weights @ by_frame.reshape(units, classes * BANDS).astype(float)
    return totals.reshape(len(weights), classes, BANDS)


def curves(evidence: Evidence) -> list[Curve]:
    """Precision against recall as the frames go by, for each set-up and class that has obstacles."""
    objects, drawn = evidence.tables["objects"], []
    for setup in SETUPS:
        ranking = _Ranking.of(evidence, setup)
        counted = _labels(objects, setup)[objects["counted"][:, setup - 1] & 1 > 0]
        for label, name in enumerate(_classes(evidence, setup)):
            if obstacles := int((counted == label).sum()):
                rows = slice(*ranking.starts[label : label + 2])
                x, y = recall_and_precision(ranking.true[rows] & 1 > 0, ranking.false[rows] & 1 > 0, obstacles)
                title = f"Set-up {setup}, {name}"
                drawn.append(Curve(title=title, x_label="recall", y_label="precision", x=x, y=interpolated(y)))
    return drawn


def _classes(evidence: Evidence, setup: int) -> list[str]:
    return list(evidence.classes) if setup == 1 else ["all classes"]


def _labels(table: Table, setup: int) -> Indices:
    return table["label"] if setup == 1 else np.zeros_like(table["label"])
