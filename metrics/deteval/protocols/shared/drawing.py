"""Makes the tables of a `Drawing`: small, and the same whatever the order of the input's rows."""

from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Indices
from deteval.data.drawing import BOX, ROW
from deteval.data.evidence import Table
from deteval.data.keys import KeyColumn, factorize
from deteval.data.outcomes import Cause
from deteval.kernels.ordering import order_by_score
from deteval.kernels.pairs import group_starts

# A detector's long tail of faint boxes is most of its output, and shows nothing.
ALWAYS_DRAWN_FROM = 0.5
FAINT_PER_PICTURE = 10
_STEPS_PER_SIDE = 32


@dataclass(frozen=True, eq=False)
class Boxes:
    """Some `rows` of an input's `boxes`. The other columns have an entry for each of those rows."""

    boxes: Floats
    rows: Array
    unit: Indices
    label: Indices | None = None
    frame: Array | None = None
    score: Floats | None = None
    cause: Array | None = None
    switch: Flags | None = None

    @classmethod
    def none(cls) -> "Boxes":
        nothing = np.zeros(0, np.int32)
        return cls(np.zeros((0, 4)), nothing, nothing, frame=nothing)

    @classmethod
    def matched(cls, boxes: Floats, rows: Array, objects: Table) -> "Boxes":
        """The rows of an evidence table that has the `score` of each object's match."""
        return cls(boxes, rows, objects["unit"], objects.get("label"), objects.get("frame"), objects["score"])

    @classmethod
    def ranked(cls, boxes: Floats, rows: Array, detections: Table) -> "Boxes":
        """The rows of an evidence table that has a `score` and a `cause`."""
        place = detections["unit"], detections.get("label"), detections.get("frame")
        return cls(boxes, rows, *place, detections["score"], detections["cause"])

    def table(self, keep: Array | slice = slice(None)) -> dict[str, Array]:
        given = {name: getattr(self, name) for name in ("unit", "label", "frame", "score", "cause", "switch")}
        table: dict[str, Array] = {name: values[keep] for name, values in given.items() if values is not None}
        if "score" in table:
            table["score"] = rounded_scores(table["score"])
        rows = self.rows[keep]
        return table | dict(zip(BOX, _rounded_boxes(self.boxes.take(rows, axis=0)).T, strict=True)) | {ROW: rows}


def drawing_tables(
    objects: Boxes, ignored: Boxes, detections: Boxes, tracks: KeyColumn | None = None
) -> dict[str, dict[str, Array]]:
    """`objects` stand as in the protocol's outcomes. `tracks` has an id for each row of the predictions."""
    drawn = detections.table(_worth_drawing(detections, objects))
    tables = {"objects": objects.table(), "ignored": _in_order(ignored.table())}
    if tracks is None:
        return tables | {"detections": _in_order(drawn)}
    # A track's boxes differ little from one to the next, so they pack best side by side.
    rank = tracks.ranks().take(drawn[ROW])
    order = np.lexsort((drawn["frame"], rank, drawn["unit"]))
    drawn = {name: values[order] for name, values in drawn.items()}
    first = np.flatnonzero(np.diff(rank[order], prepend=-1) | np.diff(drawn["unit"], prepend=-1))
    ids = np.array([str(tracks[row]) for row in drawn[ROW][first].tolist()], str)
    lengths = np.diff(first, append=len(order)).astype(np.int64)
    return tables | {"detections": drawn, "tracks": {"unit": drawn["unit"][first], "id": ids, "length": lengths}}


def rounded_scores(scores: Array) -> Array:
    """To about three digits."""
    most = np.finfo(np.float16).max
    return np.where(np.isinf(scores), scores, np.clip(scores, -most, most)).astype(np.float16)


def _rounded_boxes(boxes: Floats) -> Array:
    """To whole pixels, or finer for a small box. The steps are powers of two, which leaves most bits zero."""
    _, exponent = np.frexp(np.maximum(np.abs(boxes[:, 2]), np.abs(boxes[:, 3])) / _STEPS_PER_SIDE)
    step = np.ldexp(1.0, np.clip(exponent - 1, -30, 0))[:, None]
    # Adding zero makes -0.0 and 0.0 one value.
    rounded: Array = (np.rint(boxes.clip(-1e9, 1e9) / step) * step + 0.0).astype(np.float32)
    return rounded


def _worth_drawing(detections: Boxes, objects: Boxes) -> Array | slice:
    """Matches, confident detections, and each picture's best others: as many as it has objects, and some more."""
    if detections.score is None or not len(detections.rows):
        return slice(None)
    pictures, picture = factorize(np.concatenate([_picture(detections), _picture(objects)]))
    own, room = picture[: len(detections.rows)], np.bincount(picture[len(detections.rows) :], minlength=len(pictures))
    kept: Flags = (detections.cause == Cause.NONE) | (detections.score >= ALWAYS_DRAWN_FROM)
    faint = np.flatnonzero(~kept)
    order, falling = order_by_score(detections.score[faint], own[faint], len(pictures))
    starts = group_starts(own[faint][order], len(pictures))
    last = np.minimum(starts[:-1] + room + FAINT_PER_PICTURE, starts[1:]) - 1
    # By score and not by rank, so that the order of the rows breaks no tie.
    kept[faint] = detections.score[faint] >= falling[last[own[faint]]]
    return np.flatnonzero(kept)


def _picture(boxes: Boxes) -> Array:
    return boxes.unit if boxes.frame is None else (boxes.unit.astype(np.int64) << 32) + boxes.frame


def _in_order(table: dict[str, Array]) -> dict[str, Array]:
    keys = [table[name] for name in ("unit", "frame", "label", *BOX, "score", "cause") if name in table]
    order = np.lexsort(keys[::-1])
    return {name: values[order] for name, values in table.items()}
