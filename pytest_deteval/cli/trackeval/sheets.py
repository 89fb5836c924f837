"""One class's results, under TrackEval's names and in its order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from deteval.data.arrays import Array, Floats
from deteval.protocols.shared.ratios import mean_of_defined
from deteval.protocols.tracking import hota, scoring

COMBINED = "COMBINED"

_RATES = "MOTA MOTP MODA CLR_Re CLR_Pr MTR PTR MLR"
_EVENTS = "CLR_TP CLR_FN CLR_FP IDSW MT PT ML Frag"
_LOOSEST = "HOTA(0) LocA(0) HOTALocA(0)"
_BY_THRESHOLD = " ".join([*hota.MAIN_METRICS, "OWTA"])
_IDENTITY = "IDF1 IDR IDP IDTP IDFN IDFP"
_COUNT = "Dets GT_Dets IDs GT_IDs"
_J_AND_F = "J-Mean J-Recall J-Decay F-Mean F-Recall F-Decay J&F"

SUMMARY_FIELDS = {
    "HOTA": f"{_BY_THRESHOLD} {_LOOSEST}",
    "CLEAR": f"{_RATES} {_EVENTS} sMOTA",
    "Identity": _IDENTITY,
    "Count": _COUNT,
    "VACE": "SFDA ATA",
    "JAndF": _J_AND_F,
}
DETAILED_FIELDS = {
    "HOTA": f"{_LOOSEST} {_BY_THRESHOLD} HOTA_TP HOTA_FN HOTA_FP",
    "CLEAR": f"{_RATES} sMOTA CLR_F1 FP_per_frame MOTAL MOTP_sum {_EVENTS} CLR_Frames",
    "Identity": _IDENTITY,
    "VACE": "STDA ATA FDA SFDA VACE_IDs VACE_GT_IDs num_non_empty_timesteps",
    "JAndF": f"{_J_AND_F} num_gt_tracks",
    "Count": _COUNT,
}
_OTHER_COUNTS = "HOTA_TP HOTA_FN HOTA_FP VACE_IDs VACE_GT_IDs num_non_empty_timesteps num_gt_tracks"
COUNTS = {name for name, metric in scoring.METRICS.items() if metric.is_count} | set(_OTHER_COUNTS.split())

Row = Mapping[str, Array]  # a field is one number, or one for each threshold


@dataclass(frozen=True)
class Sheet:
    name: str
    sequences: Sequence[str]
    fields: Mapping[str, Array]  # each with a row for every sequence, and then the combined one

    def row(self, index: int) -> Row:
        return {name: values[index] for name, values in self.fields.items()}

    @cached_property
    def combined(self) -> Row:
        return self.row(-1)


def _fields_of(totals: Mapping[str, Floats], *, single_sequences: bool) -> dict[str, Array]:
    matches = totals["hota_matches"]
    return {
        **scoring.figures(totals, single_sequences=single_sequences),
        **hota.curves(totals),
        "HOTA_TP": matches,
        "HOTA_FN": totals["GT_Dets"][:, None] - matches,
        "HOTA_FP": totals["Dets"][:, None] - matches,
        "MOTP_sum": totals["clear_overlap"],
        "VACE_IDs": totals["IDs"],
        "VACE_GT_IDs": totals["GT_IDs"],
        "num_non_empty_timesteps": totals["frames_with_boxes"],
        "num_gt_tracks": totals["GT_IDs"],
    }


def sheet_of(name: str, sequences: Sequence[str] | None, totals: Mapping[str, Floats]) -> Sheet:
    """`totals` has a row for each of `sequences`. Without their names, only the combined row is made."""
    combined = _fields_of({key: values.sum(0, keepdims=True) for key, values in totals.items()}, single_sequences=False)
    if not sequences:
        return Sheet(name, (), combined)
    order, single = np.argsort(sequences), _fields_of(totals, single_sequences=True)
    fields = {field: np.concatenate([values[order], combined[field]]) for field, values in single.items()}
    return Sheet(name, sorted(sequences), fields)


def class_average(name: str, rows: Sequence[Row]) -> Sheet:
    """Scores are averaged and counts added. An undefined score is left out."""
    combined = {}
    for field in rows[0]:
        values = np.array([row[field] for row in rows])
        combined[field] = values.sum(axis=0) if field in COUNTS else mean_of_defined(values.T)
    return Sheet(name, (), {field: np.array([value]) for field, value in combined.items()})
