"""The average precisions, and the counts and rates at the end of their curves."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Indices
from deteval.data.evidence import Table
from deteval.kernels.areas import all_point_precision
from deteval.kernels.sums import weighted_sums
from deteval.kernels.threads import run_each
from deteval.kernels.video_thresholds import scores_of_best_f1
from deteval.protocols.shared.ratios import ratio_or_zero
from deteval.protocols.video.groups import Groups
from deteval.protocols.video.marks import SHARE_MARKS, Mark, marked

HIGHEST_TUNED_SCORE = 0.99
BOXES, SETS, KEY_BOXES = range(3)


@dataclass(frozen=True)
class Rule:
    """A detection without the mark `hit` is false. One with it is true if it also has `gains`, and else neither."""

    total: int  # what recall is a share of
    hit: int
    gains: int
    by_length: bool = False  # a hit gains its share of its set

    def true_and_false(self, detections: Table) -> tuple[Flags, Flags]:
        true, false = marked(detections, self.gains), ~marked(detections, self.hit)
        if self.total == KEY_BOXES:
            key = marked(detections, Mark.KEY_FRAME)
            return true & key, false & key
        return true, false


RULES = {
    "VmAP": Rule(SETS, Mark.SET_HIT, Mark.FIRST_IN_SET),
    "mAP": Rule(BOXES, Mark.FRAME_HIT, Mark.FRAME_HIT),
    "mAP_VID": Rule(BOXES, Mark.VID_HIT, Mark.VID_HIT),
    **{f"VmAP_{percent}": Rule(SETS, Mark.SET_HIT, mark) for percent, mark in SHARE_MARKS.items()},
    "KFmAP": Rule(KEY_BOXES, Mark.FRAME_HIT, Mark.FRAME_HIT),
    "LNmAP": Rule(SETS, Mark.SET_HIT, Mark.SET_HIT, by_length=True),
}
COUNTS = {"mAP": ("TP", "FP", "FN", "Recall", "Precision", "F1"), "VmAP": ("VTP", "VFP", "VFN", "VR", "VP", "VF1")}
TUNED_ON = {"max_f1": "mAP", "max_vf1": "VmAP"}


def totals_of(groups: Groups, weights: Indices) -> Floats:
    """The boxes, the sets and the boxes of key frames, each by weighting and group."""
    objects = groups.objects
    counts = np.column_stack([np.ones(len(objects["unit"])), objects["opens_set"], objects["key_frame"]])
    sums = weighted_sums(weights, objects["unit"], counts, objects["label"], len(groups.label))
    return np.ascontiguousarray(sums.transpose(2, 0, 1))


def tuned_score(groups: Groups, totals: Floats, weights: Indices, tuning: str) -> Floats:
    """By weighting and group, the threshold that gives the best F1. NaN for a group without objects."""
    rule, detections = RULES[TUNED_ON[tuning]], groups.detections
    columns = groups.starts, detections["unit"], detections["score"], *rule.true_and_false(detections)
    best = scores_of_best_f1(weights, totals[rule.total], *columns)
    capped = np.where(np.isnan(best), 1.0, np.minimum(best, HIGHEST_TUNED_SCORE))
    return np.where(totals[BOXES] > 0, capped, np.nan)


def figures(groups: Groups, totals: Floats, floors: Floats, weights: Indices) -> Mapping[str, Floats]:
    """By weighting and group, of the detections that reach their group's floor."""
    if (floors == floors[0]).all():
        return _figures(groups, totals, floors[0], weights)
    rows = [_figures(groups, totals[:, [row]], floors[row], weights[[row]]) for row in range(len(weights))]
    return {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}


def _figures(groups: Groups, totals: Floats, floor: Floats, weights: Indices) -> dict[str, Floats]:
    detections = groups.detections
    unit, label, scores = detections["unit"], detections["label"], detections["score"]
    kept = scores >= np.repeat(floor, np.diff(groups.starts))

    def weigh(rows: Flags) -> Floats:
        return weighted_sums(weights, unit[rows], np.ones((rows.sum(), 1)), label[rows], len(floor))[..., 0]

    def score(name: str) -> dict[str, Floats]:
        rule = RULES[name]
        true, false = (rows & kept for rows in rule.true_and_false(detections))
        gain, total = true.astype(float), totals[rule.total]
        if rule.by_length:
            gain[true] /= detections["set_length"][true]
        # Gains that are fractions can add up to a last bit more than their total.
        area = np.minimum(all_point_precision(weights, total, groups.starts, unit, scores, gain, false), 1)
        return {name: area} | (_counts(COUNTS[name], weigh(true), weigh(false), total) if name in COUNTS else {})

    # Each thread holds a gain for every detection, which only resampling is slow enough to be worth.
    parts = run_each(score, RULES, len(unit) * (len(weights) - 1))
    return {name: values for part in parts for name, values in part.items()}


def _counts(names: tuple[str, ...], true: Floats, false: Floats, total: Floats) -> dict[str, Array]:
    rates = ratio_or_zero(true, total), ratio_or_zero(true, true + false), ratio_or_zero(2 * true, true + false + total)
    values = true, false, total - true, *rates
    return {name: np.where(total > 0, value, np.nan) for name, value in zip(names, values, strict=True)}
