"""A result's boxes and false positives along one axis of frames, as plain numbers for a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Flags, Integers
from deteval.data.evidence import Evidence
from deteval.kernels.pairs import group_starts, starts_of
from deteval.protocols.video.marks import Mark, marked
from deteval.protocols.video.options import VideoOptions
from deteval.protocols.video.outcomes import track_of_box
from deteval.protocols.video.summary import class_floors


@dataclass(frozen=True, eq=False)
class Timeline:
    """The first four have an entry for each true box, by video, track and frame."""

    x: Integers
    row: Integers  # the track's place in its video
    hit: Flags
    opens_set: Flags
    alarm_x: Integers
    starts: Integers  # where each video begins, and the last one ends
    track_names: Sequence[str]

    @classmethod
    def of(cls, evidence: Evidence, options: VideoOptions) -> "Timeline":
        objects, detections, tracks = (evidence.tables[name] for name in ("objects", "detections", "tracks"))
        lengths = np.nan_to_num(evidence.units.numbers("length"), nan=1).astype(np.int64)
        for table in (objects, detections):
            np.maximum.at(lengths, table["unit"], table["frame"] + 1)
        starts, floors = starts_of(lengths), class_floors(evidence, options)
        false = ~marked(detections, Mark.SET_HIT) & (detections["score"] >= floors[detections["label"]])
        # As in the metrics, a class without objects has no false positives.
        false &= np.isin(detections["label"], tracks["label"])
        return cls(
            x=starts[objects["unit"]] + objects["frame"],
            row=track_of_box(evidence) - group_starts(tracks["unit"], len(lengths))[objects["unit"]],
            hit=np.isfinite(objects["score"]) & (objects["score"] >= floors[objects["label"]]),
            opens_set=objects["opens_set"],
            alarm_x=starts[detections["unit"][false]] + detections["frame"][false],
            starts=starts,
            track_names=[
                f"{evidence.classes[label]} {key}" for label, key in zip(tracks["label"], tracks["id"], strict=True)
            ],
        )
