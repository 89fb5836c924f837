"""MODS in memory: boxes like any others, and the geometry that says where they count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Bytes, Flags, Floats, Indices, Integers
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key
from deteval.data.predictions import Predictions
from deteval.formats.mods_camera import Camera, DatasetFolder
from deteval.kernels.coverage import Polygons

CLASSES = ("ship", "person", "other")


def image_id(sequence: Key, frame: Key) -> str:
    return f"{sequence}/{frame}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Recording:
    """One sequence. Its arrays go by frame, in the order of the file."""

    id: Key
    name: str
    frames: Sequence[Key]
    roll: Floats  # in degrees, like the pitch
    pitch: Floats
    exhaustive: Flags
    land: Polygons  # all that is above each water edge
    negatives: Floats  # boxes: frame f has negative_starts[f] to negative_starts[f + 1]
    negative_starts: Integers
    has_static_mask: bool
    folder: DatasetFolder

    @property
    def camera(self) -> Camera:
        return self.folder.camera(self.name)

    @property
    def static_mask(self) -> Bytes | None:
        return self.folder.static_mask(self.name) if self.has_static_mask else None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModsGroundTruth(GroundTruth):
    """The units are the frames of one recording after another, and the rows stand in that order.

    Negative boxes are no rows. The column `negatives_before` says how many of its frame's come before an obstacle.
    """

    recordings: Sequence[Recording]

    def negatives(self) -> tuple[Floats, Indices]:
        """The negative boxes of all recordings, and the unit of each."""
        per_frame = np.concatenate([np.diff(recording.negative_starts) for recording in self.recordings])
        boxes = np.concatenate([recording.negatives for recording in self.recordings])
        return boxes, np.repeat(np.arange(len(per_frame), dtype=np.int32), per_frame)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModsPredictions(Predictions):
    frames_listed: Mapping[Key, Sequence[Key]]  # by sequence, also the frames without detections
