"""Every figure, from the evidence: overall, for each class and for each video."""

import numpy as np

from deteval.data.arrays import Floats, Indices
from deteval.data.curve import Curve
from deteval.data.evidence import Evidence
from deteval.protocols.shared.ratios import mean_of_defined, ratio, recall_and_precision
from deteval.protocols.video import precision
from deteval.protocols.video.delay import average_delays
from deteval.protocols.video.groups import Groups
from deteval.protocols.video.options import TUNED, VideoOptions

_CURVES = {"mAP": ("Precision and recall", "recall", "precision"), "VmAP": ("VP and VR", "VR", "VP")}


def summarize(evidence: Evidence, options: VideoOptions, weights: Indices) -> dict[str, Floats]:
    groups = Groups.of_classes(evidence)
    totals = precision.totals_of(groups, weights)
    floors = _floors(evidence, options, groups, totals, weights)
    by_class = dict(precision.figures(groups, totals, floors, weights))
    delays, by_class["AD"] = average_delays(groups, floors, weights)
    by_class |= {f"conf_{tuning}": precision.tuned_score(groups, totals, weights, tuning) for tuning in TUNED}
    return (
        {name: mean_of_defined(by_class[name]) for name in precision.RULES}
        | {name: values[:, 0] for name, values in delays.items()}
        | {
            f"{name}/{label}": values[:, index]
            for name, values in by_class.items()
            for index, label in enumerate(evidence.classes)
        }
    )


def per_video(evidence: Evidence, options: VideoOptions) -> dict[str, float]:
    """What each video would score if it were evaluated alone."""
    groups, once = Groups.of_videos(evidence), evidence.once_each
    totals = precision.totals_of(groups, once)
    floors = _floors(evidence, options, groups, totals, once)
    by_group = precision.figures(groups, totals, floors, once)
    by_video = {name: _mean_by_pool(groups, by_group[name][0]) for name in precision.RULES}
    by_video["AD"] = average_delays(groups, floors, once)[0]["AD"][0]
    return {
        f"{name}/{video}": value
        for name, values in by_video.items()
        for video, value in zip(video_parts(evidence), values.tolist(), strict=True)
    }


def video_parts(evidence: Evidence) -> list[str]:
    """What follows the slash in a video's metrics. A class keeps a name that both have, such as 0."""
    taken = set(evidence.classes)
    return [f"video {key}" if str(key) in taken else str(key) for key in evidence.units.ids]


def class_floors(evidence: Evidence, options: VideoOptions) -> Floats:
    """The lowest score that counts, for each class."""
    groups, once = Groups.of_classes(evidence), evidence.once_each
    floors: Floats = _floors(evidence, options, groups, precision.totals_of(groups, once), once)[0]
    return floors


def curves(evidence: Evidence, options: VideoOptions) -> list[Curve]:
    """Two for each class that has objects, with a point at each true positive."""
    groups = Groups.of_classes(evidence)
    detections, totals = groups.detections, precision.totals_of(groups, evidence.once_each)[:, 0]
    kept = detections["score"] >= class_floors(evidence, options)[detections["label"]]
    found = []
    for metric, (title, x_label, y_label) in _CURVES.items():
        rule = precision.RULES[metric]
        true, false = (rows & kept for rows in rule.true_and_false(detections))
        for label in np.flatnonzero(totals[rule.total]).tolist():
            rows = slice(groups.starts[label], groups.starts[label + 1])
            x, y = recall_and_precision(true[rows], false[rows], totals[rule.total, label])
            found.append(Curve(title=f"{title}: {evidence.classes[label]}", x_label=x_label, y_label=y_label, x=x, y=y))
    return found


def _floors(evidence: Evidence, options: VideoOptions, groups: Groups, totals: Floats, weights: Indices) -> Floats:
    """By weighting and group. A tuned threshold is tuned anew on each resample, as a plain evaluation of it would."""
    if isinstance(options.min_score, str):
        return np.nan_to_num(precision.tuned_score(groups, totals, weights, options.min_score))
    floors = np.full((len(weights), len(groups.label)), -np.inf)
    if "floors" in evidence.tables:
        floors[:] = evidence.tables["floors"]["min_score"][0, groups.label]
    elif isinstance(options.min_score, float):
        floors[:] = options.min_score
    return floors


def _mean_by_pool(groups: Groups, values: Floats) -> Floats:
    defined = ~np.isnan(values)
    pool = groups.pool[defined]
    return ratio(np.bincount(pool, values[defined], groups.pools), np.bincount(pool, minlength=groups.pools))
