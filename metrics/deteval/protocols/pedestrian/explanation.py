"""What became of each pedestrian, with the error categories as causes."""

import numpy as np

from deteval.data.arrays import Bytes, Flags
from deteval.data.evidence import Evidence, Table
from deteval.data.outcomes import Alarms, Outcomes
from deteval.protocols.pedestrian.categories import FALSE_NAMES, MISS_NAMES, NOT_FALSE
from deteval.protocols.pedestrian.options import PedestrianOptions
from deteval.protocols.pedestrian.summary import members

CAUSES = ("none", *MISS_NAMES.values(), *FALSE_NAMES.values(), "missed")
_CONFIDENT = 0.5


def scopes(evidence: Evidence) -> dict[str, Flags]:
    """The pedestrians behind each metric that is about one category."""
    return {
        f"{prefix}_{MISS_NAMES[category]}": rows
        for category, rows in members(evidence).items()
        if category in MISS_NAMES
        for prefix in ("FLAMR", "FLAMRH", "Missed")
    }


def _confident_from(evidence: Evidence, options: PedestrianOptions) -> float:
    """The score of the weakest false alarm that `outcomes` counts, if that is below the usual one."""
    if options.score_threshold is not None:
        return options.score_threshold
    curve = evidence.tables["detections"]
    return float(curve["score"][curve["kind"] != NOT_FALSE][: len(evidence.units)].min(initial=_CONFIDENT))


def miss_causes(objects: Table) -> Bytes:
    return objects.get("category", np.full(len(objects["unit"]), CAUSES.index("missed"), np.uint8))


def alarm_causes(kind: Bytes) -> Bytes:
    return np.where(kind == NOT_FALSE, kind, kind + np.uint8(len(MISS_NAMES)))


def outcomes(evidence: Evidence, options: PedestrianOptions) -> Outcomes:
    objects, curve = evidence.tables["objects"], evidence.tables["detections"]
    score, false = objects["score"], np.flatnonzero(curve["kind"] != NOT_FALSE)
    if options.score_threshold is not None:
        basis = f"from a score of {options.score_threshold:g}"
        steps = [score >= options.score_threshold]
        alarms = false[curve["score"][false] >= options.score_threshold]
    else:
        # Not a step for each sampled rate: a few confident ghosts would then cost pedestrians in every image,
        # and bury the images that hold the ghosts.
        basis = f"lost is no longer matched, now below a score of {_CONFIDENT:g}, or now past 1 false alarm per image"
        images = len(evidence.units)
        last_sampled = curve["score"][false[images]] if len(false) > images else -np.inf
        steps = [np.isfinite(score), score > last_sampled, score >= _CONFIDENT]
        alarms = false[(np.arange(len(false)) < images) | (curve["score"][false] >= _CONFIDENT)]
    return Outcomes(
        basis=f"at IoU {options.iou_threshold:g}; {basis}",
        unit=objects["unit"],
        credit=np.sum(steps, axis=0),
        cause=np.where(np.all(steps, axis=0), 0, miss_causes(objects)).astype(np.uint8),
        alarms=Alarms(unit=curve["unit"][alarms], cause=alarm_causes(curve["kind"][alarms])),
        scopes=scopes(evidence),
        causes=CAUSES,
        confident=_confident_from(evidence, options),
    )
