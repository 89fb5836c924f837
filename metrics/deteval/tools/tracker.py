"""STP, the "simplest tracker possible" that is RobMOTS's baseline."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from deteval.data.arrays import Floats, Integers
from deteval.data.keys import KeyColumn
from deteval.data.predictions import Predictions
from deteval.data.selection import predicted_rows
from deteval.errors import InputError
from deteval.tools.detections import Detections

MIN_CONFIDENCE = 0.5
MAX_GAP = 7
MIN_IOU = 1e-10


def stp(detections: Predictions, min_confidence: float = MIN_CONFIDENCE, max_gap: int = MAX_GAP) -> Predictions:
    """Links the masks above `min_confidence` into tracks, class by class, by the IoU of their boxes.

    A track bridges up to `max_gap` frames without a mask, and its claim falls tenfold with each. Ids count from 1 in
    each sequence. The masks stay as they are, so they must not overlap if the result is to be scored.
    """
    if max_gap < 0:
        raise InputError(f"`max_gap` is {max_gap!r}; give a number of frames from 0.")
    kept = predicted_rows(detections, Detections.of(detections).above(min_confidence))
    found = Detections.of(kept)
    new_sequence = np.diff(found.sequence, prepend=-1) != 0
    starts = np.flatnonzero(new_sequence | (np.diff(found.label, prepend=-1) != 0))
    ids, used = np.zeros(len(kept), np.int64), 0
    for first, stop in pairwise([*starts.tolist(), len(kept)]):
        own = _link(found.frame[first:stop], found.masks.boxes[first:stop], max_gap)
        ids[first:stop] = own + (0 if new_sequence[first] else used)
        used = int(ids[first:stop].max())
    return replace(kept, track=KeyColumn.of(ids, "track id", kept.source))


def _link(frame: Integers, boxes: Floats, max_gap: int) -> Integers:
    """Ids from 1, for the boxes of one class by ascending frame."""
    from pycocotools.mask import iou
    from scipy.optimize import linear_sum_assignment

    ids, used = np.zeros(len(frame), np.int64), 0
    latest = np.zeros(0, np.int64)  # the last row of each track, the most recent first
    for rows in np.split(np.arange(len(frame)), np.flatnonzero(np.diff(frame)) + 1):
        latest = latest[frame[rows[0]] - frame[latest] - 1 <= max_gap]
        if len(latest):
            overlap = iou(boxes[latest], boxes[rows], [0] * len(rows))
            gap = frame[rows[0]] - frame[latest] - 1
            track, column = linear_sum_assignment(-overlap * 10.0 ** -gap[:, None])
            linked = overlap[track, column] > MIN_IOU
            ids[rows[column[linked]]] = ids[latest[track[linked]]]
            latest = np.delete(latest, track[linked])
        new = rows[ids[rows] == 0]
        ids[new] = used + 1 + np.arange(len(new))
        latest, used = np.concatenate([rows, latest]), used + len(new)
    return ids
