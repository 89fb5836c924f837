"""The pedestrians and detections by error category, for a viewer."""

import numpy as np

from deteval.data.arrays import Array, Bytes
from deteval.data.drawing import Drawing, Tables
from deteval.data.evidence import Table
from deteval.protocols.pedestrian.explanation import alarm_causes, miss_causes
from deteval.protocols.pedestrian.inputs import Annotations, Detections
from deteval.protocols.shared.box_errors import EXCUSED
from deteval.protocols.shared.drawing import Boxes, drawing_tables


def drawing(
    annotations: Annotations, counted: Array, objects: Table, detections: Detections, kind: Bytes, absorbed: Array
) -> Drawing:
    """`counted` says which annotations are the rows of `objects`."""

    def make() -> Tables:
        ignored = np.flatnonzero(~annotations.counted)
        cause = np.where(absorbed, np.uint8(EXCUSED), alarm_causes(kind))
        return drawing_tables(
            Boxes(annotations.boxes, counted, objects["unit"], score=objects["score"], cause=miss_causes(objects)),
            Boxes(annotations.boxes, ignored, annotations.unit[ignored]),
            Boxes(detections.boxes, np.arange(len(cause)), detections.unit, score=detections.scores, cause=cause),
        )

    return Drawing(make)
