"""Turns rows of a drawing into the boxes, outlines and poses of the page."""

import math
from collections.abc import Sequence

import numpy as np

from deteval.data.arrays import Array
from deteval.data.drawing import BOX, ROW, Outlines
from deteval.data.evidence import Table
from deteval.data.masks import Masks
from deteval.data.outcomes import Cause
from deteval.errors import printable
from pytest_deteval.report.html.model import Mark, Numbers


def marks(table: Table, rows: Array, outlines: Outlines, tracks: Sequence[object] | None = None) -> list[Mark]:
    """`tracks` has an id for each of `rows`."""
    none = [None] * len(rows)
    boxes = np.column_stack([table[name][rows] for name in BOX]).astype(float).round(5).tolist()
    labels = table["label"][rows].tolist() if "label" in table else none
    causes = table["cause"][rows].tolist() if "cause" in table else [int(Cause.LOW_SCORE)] * len(rows)
    ids = none if tracks is None else [printable(str(key)) for key in tracks]
    found = list(map(Mark, boxes, labels, causes, scores(table, rows), ids))
    for mark, row in zip(found, table[ROW][rows].tolist() if ROW in table else (), strict=False):
        if outlines.masks is not None:
            mark.outline = _rings(outlines.masks, row)
        if outlines.keypoints is not None:
            mark.pose = flat(_labelled(outlines.keypoints[row]))
    return found


def scores(table: Table, rows: Array) -> list[float | None]:
    return [three_digits(score) for score in table["score"][rows].tolist()] if "score" in table else [None] * len(rows)


def three_digits(score: float) -> float | None:
    return float(f"{score:.3g}") if math.isfinite(score) else None


def flat(points: Array) -> Numbers:
    numbers: Numbers = points.round(1).ravel().tolist()
    return numbers


def _labelled(pose: Array) -> Array:
    """COCO puts a keypoint that is not labelled at the origin."""
    return pose[pose[:, :2].any(axis=1), :2]


def _rings(masks: Masks, row: int) -> list[Numbers]:
    import cv2

    if not masks.areas[row]:
        return []
    # Only the columns that the mask touches: a whole frame for each of thousands of masks would take seconds.
    height, (left, top, columns, rows) = int(masks.sizes[row, 0]), masks.boxes[row].astype(int).tolist()
    edges = masks.take(np.array([row])).edges - left * height
    runs = np.diff(edges, prepend=0, append=columns * height)
    pixels = np.repeat((np.arange(len(runs)) % 2).astype(np.uint8), runs).reshape(columns, height)[:, top : top + rows]
    contours, _ = cv2.findContours(pixels.T.copy(), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top))
    return [flat(cv2.approxPolyDP(contour, 0.8, True)) for contour in contours]
