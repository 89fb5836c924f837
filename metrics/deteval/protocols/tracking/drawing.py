"""Tracks for a viewer. Scoring keeps nothing of single predictions, so a drawing scores the sequences again."""

import numpy as np

from deteval.data.arrays import Array
from deteval.data.drawing import Tables
from deteval.protocols.shared.box_errors import EXCUSED
from deteval.protocols.shared.drawing import Boxes, drawing_tables
from deteval.protocols.tracking.inputs import Tracks


def drawn_tracks(scored: Tables, true: Tracks, predicted: Tracks, first_unit: int = 0) -> dict[str, dict[str, Array]]:
    """`scored` is what `scoring.score` gives `with_rows`. A row that takes no part in it is drawn as ignored."""
    boxes, fates = scored["boxes"], scored["predicted"]
    ignored = true.sequence >= 0
    ignored[boxes["row"]] = False
    others, rows = np.flatnonzero(ignored), np.flatnonzero(predicted.sequence >= 0)

    def spread(column: str, default: int) -> Array:
        values = np.full(len(predicted.frame), default, fates[column].dtype)
        values[fates["row"]] = fates[column]
        return values[rows]

    return drawing_tables(
        Boxes(true.data.boxes, boxes["row"], boxes["unit"], boxes.get("label"), boxes["frame"]),
        Boxes(true.data.boxes, others, true.sequence[others] + first_unit, frame=true.frame[others]),
        Boxes(
            predicted.data.boxes,
            rows,
            predicted.sequence[rows] + first_unit,
            spread("label", 0) if "label" in fates else None,
            predicted.frame[rows],
            cause=spread("cause", EXCUSED),
            switch=spread("switch", False),
        ),
        predicted.ids,
    )
