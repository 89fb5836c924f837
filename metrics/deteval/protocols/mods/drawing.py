"""MODS's boxes, water edges and danger zones, for a viewer."""

from itertools import pairwise

import numpy as np

from deteval.data.arrays import Array
from deteval.data.drawing import Details, Drawing, Tables
from deteval.data.keys import Key
from deteval.data.outcomes import Cause
from deteval.kernels.coverage import Polygons
from deteval.protocols.mods.danger_zone import danger_zones
from deteval.protocols.mods.inputs import Scene
from deteval.protocols.shared.box_errors import EXCUSED
from deteval.protocols.shared.drawing import Boxes, drawing_tables


def drawing(scene: Scene, tables: Tables) -> Drawing:
    truth, boxes = scene.truth, scene.boxes
    zones: dict[Key, Polygons] = {}

    def make() -> Tables:
        objects, detections = tables["objects"], tables["detections"]
        cause = detections["cause"]
        plays_no_part = (cause == Cause.NONE) & ~(detections["true"] & 1).any(axis=1)
        cause = np.where(plays_no_part, np.uint8(EXCUSED), cause)
        # The outcomes have a row even for an obstacle that no set-up counts.
        uncounted = np.where((objects["counted"] & 1).any(axis=1), Cause.NONE, EXCUSED).astype(np.uint8)
        negatives, negative_unit = truth.negatives()
        return drawing_tables(
            Boxes(truth.boxes, np.arange(len(truth)), truth.unit, objects["label"], cause=uncounted),
            Boxes(negatives, np.arange(len(negatives)), negative_unit),
            Boxes(boxes, np.arange(len(boxes)), detections["unit"], detections["label"], cause=cause),
        )

    def details(image: Key) -> Details:
        frame = truth.units.position[image]
        for recording in truth.recordings:
            if frame < len(recording.frames):
                break
            frame -= len(recording.frames)
        if recording.id not in zones:
            zones[recording.id] = danger_zones(recording, truth.source.name)
        return Details(
            lines={"sea edge": _rims(recording.land, frame), "danger zone": _rims(zones[recording.id], frame)}
        )

    return Drawing(make, details)


def _rims(polygons: Polygons, frame: int) -> list[Array]:
    """Without the first and last vertex, which only close a polygon along the image's border."""
    starts = polygons.starts[polygons.of_frame[frame] : polygons.of_frame[frame + 1] + 1]
    return [polygons.vertices[first + 1 : stop - 1] for first, stop in pairwise(starts)]
