"""Matches videos in batches, and lays out what became of every box.

`detections` stand by class and falling score. All are kept, whatever `min_score` is: matching goes from the best
down, so a threshold changes nothing above it. `objects` stand by video, track and frame.
"""

import numpy as np

from deteval.data.arrays import Array
from deteval.data.drawing import Drawing, DrawnEvidence, Tables
from deteval.data.evidence import Evidence
from deteval.kernels.ordering import order_by_group, order_by_score
from deteval.kernels.pairs import group_starts
from deteval.kernels.threads import run_each, spans
from deteval.protocols.shared.drawing import Boxes, drawing_tables
from deteval.protocols.video.columns import Inputs
from deteval.protocols.video.marks import KEY_FRAME_STEP
from deteval.protocols.video.matching import Columns, match

ROWS_PER_BATCH = 100_000


def gather_evidence(inputs: Inputs, iou_threshold: float) -> Evidence:
    objects, units = inputs.objects, len(inputs.units)
    by_video, starts = order_by_group(inputs.detections.unit, units)
    true_starts = group_starts(objects.unit, units)

    def by_frame(first: int, stop: int) -> Array:
        rows = by_video[starts[first] : starts[stop]]
        return rows[np.lexsort((inputs.detections.frame[rows], inputs.detections.unit[rows]))]

    def match_batch(videos: tuple[int, int]) -> tuple[Columns, Columns, Columns]:
        first, stop = videos
        detections = inputs.detections.take(by_frame(first, stop))
        true = objects.take(np.arange(true_starts[first], true_starts[stop]))
        found, boxes, tracks = match(true, detections, iou_threshold)
        place: Columns = {"unit": detections.unit, "label": detections.label, "score": detections.scores}
        return place | {"frame": detections.frame + inputs.first_frame} | found, boxes, tracks

    both = starts + true_starts
    batches = run_each(match_batch, spans(both, ROWS_PER_BATCH), int(both[-1]))
    detections, boxes, tracks = map(_joined, zip(*batches, strict=True))
    order, _ = order_by_score(detections["score"], detections["label"], len(inputs.classes))
    for name, column in detections.items():
        detections[name] = column.take(order)

    opens = objects.opens_track
    boxes |= {"unit": objects.unit, "label": objects.label, "frame": objects.frame + inputs.first_frame}
    boxes |= {"opens_set": objects.opens_set, "key_frame": objects.frame % KEY_FRAME_STEP == 0}
    ids = np.array(inputs.track_ids, str)[objects.track[opens]]
    tracks |= {"unit": objects.unit[opens], "label": objects.label[opens], "id": ids}
    tables = {"detections": detections, "objects": boxes, "tracks": tracks}
    if inputs.class_floors is not None:
        # Every table is by video, so that a slice can take any of them.
        floors: Array = np.broadcast_to(inputs.class_floors, (units, len(inputs.classes)))
        tables["floors"] = {"unit": np.arange(units, dtype=np.int32), "min_score": floors}

    def draw() -> Tables:
        return drawing_tables(
            Boxes.matched(objects.boxes, np.arange(len(objects)), boxes),
            Boxes.none(),
            Boxes.ranked(inputs.detections.boxes, by_frame(0, units).take(order), detections),
        )

    return DrawnEvidence(inputs.units, inputs.classes, tables, Drawing(draw))


def _joined(parts: tuple[Columns, ...]) -> Columns:
    """Empties the parts as it goes, so that no column is held twice."""
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
