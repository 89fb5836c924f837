"""What became of each true box, for explanations."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from deteval.data.arrays import Floats, Indices
from deteval.data.evidence import Evidence
from deteval.data.keys import KeyColumn
from deteval.data.outcomes import Cause, Outcomes, track_of_rows
from deteval.protocols.shared.box_errors import detection_outcomes
from deteval.protocols.video.delay import SIZES
from deteval.protocols.video.options import VideoOptions
from deteval.protocols.video.summary import class_floors


def _confident_from(evidence: Evidence, options: VideoOptions, baseline: Mapping[str, float]) -> Floats:
    """A score is low below `min_score` or, without one, below the baseline's working point for its class."""
    if options.min_score is None:
        low = np.array([baseline[f"conf_max_f1/{name}"] for name in evidence.classes], float)
    else:
        low = class_floors(evidence, options)
    return np.where(np.isinf(low), evidence.tables["detections"]["score"].min(initial=0), low)


def outcomes(evidence: Evidence, options: VideoOptions, baseline: Mapping[str, float]) -> Outcomes:
    objects, detections, tracks = (evidence.tables[name] for name in ("objects", "detections", "tracks"))
    floor = "the baseline's conf_max_f1" if options.min_score is None else "min_score"
    # Scores are taken relative to the threshold of their class, which makes 0 the threshold of all.
    low = _confident_from(evidence, options, baseline)
    margins = {name: objects[name] - low[objects["label"]] for name in objects if name.endswith("score")}
    margin = {"score": detections["score"] - low[detections["label"]]}
    track = track_of_box(evidence)
    sizes = {name: tracks["size"][track] == size for size, name in enumerate(SIZES)}
    basis = f"at IoU above {options.iou_threshold:g}; a score below {floor} is low; an object counts once a frame"
    found = detection_outcomes({**objects, **margins}, {**detections, **margin}, 0.0, basis=basis, scopes=sizes)
    return replace(
        found,
        credit=found.credit if options.min_score is None else (found.cause == Cause.NONE).astype(np.int8),
        track=KeyColumn(tracks["id"].tolist(), track),
        frame=objects["frame"],
        confident=low,
    )


def track_of_box(evidence: Evidence) -> Indices:
    """For each row of the table `objects`, its row in the table `tracks`."""
    return track_of_rows(evidence.tables["tracks"]["length"], len(evidence.tables["objects"]["unit"]))
