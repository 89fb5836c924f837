"""The running totals along the curve, and the curves that are drawn from them."""

from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Floats
from deteval.data.curve import Curve
from deteval.data.evidence import Evidence
from deteval.protocols.pedestrian.categories import FALSE_NAMES, MISS_NAMES, NOT_FALSE
from deteval.protocols.pedestrian.summary import SAMPLED_FPPI, members
from deteval.protocols.shared.ratios import ratio, ratio_or_zero


@dataclass(frozen=True, eq=False)
class Series:
    """One value for each detection, best first. Equal scores are not merged."""

    scores: Floats
    false: Floats
    fppi: Floats
    recall: Floats
    miss_rate_of: dict[int, Floats]  # by category; none for plain ground truth, NaN for a category without anyone
    false_of: dict[int, Floats]

    @classmethod
    def of(cls, evidence: Evidence) -> "Series":
        curve = evidence.tables["detections"]
        recalls = {
            bit: ratio(_running(curve["credits"] >> bit & 1), rows.sum(keepdims=True))
            for bit, rows in members(evidence).items()
        }
        false = _running(curve["kind"] != NOT_FALSE)
        return cls(
            scores=curve["score"],
            false=false,
            fppi=false / max(len(evidence.units), 1),
            recall=recalls.pop(0),
            miss_rate_of={category: 1 - recall for category, recall in recalls.items()},
            false_of={kind: _running(curve["kind"] == kind) for kind in FALSE_NAMES},
        )

    def share_of(self, kind: int) -> Floats:
        """Among the false positives so far; 0 before the first."""
        return ratio_or_zero(self.false_of[kind], self.false)


def curves(evidence: Evidence) -> list[Curve]:
    series, groups = Series.of(evidence), members(evidence)
    if not groups[0].any():
        return []
    per_image = "false positives per image"
    missed = 1 - series.recall
    drawn = [_miss_curve("Miss rate", per_image, series.fppi, missed)]
    drawn += [
        _miss_curve(f"Miss rate of {MISS_NAMES[category]}", per_image, series.fppi, rate)
        for category, rate in series.miss_rate_of.items()
        if groups[category].any()
    ]
    drawn += [
        _miss_curve(
            f"Miss rate against {name}", f"{name} per image", series.false_of[kind] / len(evidence.units), missed
        )
        for kind, name in FALSE_NAMES.items()
    ]
    some = series.false > 0
    drawn += [
        Curve(
            title=f"Share of {name}",
            x_label=per_image,
            y_label="share of the false positives",
            x=series.fppi[some],
            y=series.share_of(kind)[some],
            log_x=True,
        )
        for kind, name in FALSE_NAMES.items()
    ]
    counts = {"false positives": series.false} | {name: series.false_of[kind] for kind, name in FALSE_NAMES.items()}
    return drawn + [
        Curve(
            title=f"Count of {name}",
            x_label="score",
            y_label=f"{name} at or above the score",
            x=series.scores[count > 0],
            y=count[count > 0],
            log_y=True,
        )
        for name, count in counts.items()
    ]


def _miss_curve(title: str, x_label: str, rate: Floats, missed: Floats) -> Curve:
    """Held level over the sampled rates past its end, as LAMR reads it. A model with no false positive then shows."""
    beyond = SAMPLED_FPPI[rate.max(initial=0) < SAMPLED_FPPI]
    x, y = np.append(rate, beyond), np.append(missed, np.full(len(beyond), missed.min(initial=1)))
    return Curve(title=title, x_label=x_label, y_label="miss rate", x=x, y=y, log_x=True, log_y=True)


def _running(marks: Array) -> Floats:
    return np.cumsum(marks, dtype=np.float64)
