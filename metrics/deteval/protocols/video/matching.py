"""Matches detections to true boxes, once for each of the rules that the metrics follow."""

import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Indices, Integers
from deteval.data.keys import factorize_frames
from deteval.data.outcomes import NEARBY, Cause
from deteval.kernels.neighbours import survey_rows
from deteval.kernels.ordering import order_by_score, rank_within
from deteval.kernels.overlap import overlapping_pairs
from deteval.kernels.pairs import Pairs
from deteval.protocols.shared.box_errors import alarm_causes, object_columns
from deteval.protocols.shared.greedy import BOTH_ENDS, take_in_turn
from deteval.protocols.video import delay
from deteval.protocols.video.columns import Detections, Objects
from deteval.protocols.video.marks import KEY_FRAME_STEP, SHARE_MARKS, Mark

Columns = dict[str, Array]


def match(objects: Objects, detections: Detections, threshold: float) -> tuple[Columns, Columns, Columns]:
    """The columns of the detections, the true boxes and the tracks. Detections stand by video and frame."""
    matcher = _Matcher(objects, detections)
    marks = np.where(detections.frame % KEY_FRAME_STEP == 0, Mark.KEY_FRAME, 0).astype(np.uint16)
    pairs = matcher.overlaps(detections.boxes + BOTH_ENDS, objects.boxes + BOTH_ENDS)
    own_class = pairs.where(matcher.same_class(pairs))
    marks[matcher.by_imagenet_rule(own_class)] |= np.uint16(Mark.VID_HIT)
    best = own_class.best_of_each_row()
    marks[matcher.take(best, best.overlap >= delay.IOU, best.overlap)[0]] |= np.uint16(Mark.DELAY_HIT)

    # The authors' loader makes a detection of one pixel's width or height two pixels wide or high.
    if (thin := detections.boxes[:, 2:] == 0).any():
        widened = detections.boxes + BOTH_ENDS
        widened[:, 2:] += thin
        pairs = matcher.overlaps(widened, objects.boxes + BOTH_ENDS)
    # They take the first box that fits rather than the best, and "first" differs between their two metrics.
    fitting = matcher.same_class(pairs) & (pairs.overlap > threshold)
    marks[matcher.take(pairs, fitting, np.zeros(len(fitting)))[0]] |= np.uint16(Mark.FRAME_HIT)
    hits, entries = matcher.take(pairs, fitting, -_track_order(objects)[pairs.column])
    set_length = np.zeros(len(detections), np.int32)
    set_length[hits] = objects.set_lengths[pairs.column[entries]]
    marks[hits] |= _set_marks(objects, pairs.column[entries], set_length[hits])

    near = pairs.overlap >= min(NEARBY, threshold)
    nearby, well = pairs.where(near), float(np.nextafter(threshold, 1))
    cause = alarm_causes(survey_rows(nearby, detections.label, objects.label, well, well))
    cause[hits] = Cause.NONE
    entries = (np.cumsum(near) - 1)[entries]
    return (
        {"marks": marks, "set_length": set_length, "cause": cause},
        object_columns(nearby, detections.scores, detections.label, objects.label, well, hits, entries),
        delay.track_columns(objects, matcher.best_sightings(own_class)),
    )


def _track_order(objects: Objects) -> Integers:
    """For each box, its track's place in the order in which tracks first occur."""
    opens = objects.opens_track
    place = np.lexsort((objects.given[opens], objects.frame[opens])).argsort()
    return place.take(np.cumsum(opens) - 1)


def _set_marks(objects: Objects, taken: Indices, lengths: Indices) -> Array:
    """`taken` is the box of each hit, best hit first."""
    set_number = np.cumsum(objects.opens_set, dtype=np.int32) - 1
    place = 1 + rank_within(set_number[taken], len(objects), np.zeros_like(taken))
    marks = Mark.SET_HIT | Mark.FIRST_IN_SET * (place == 1)
    for percent, mark in SHARE_MARKS.items():
        marks |= mark * (place == -(-percent * lengths.astype(np.int64) // 100))
    return np.asarray(marks, np.uint16)


class _Matcher:
    def __init__(self, objects: Objects, detections: Detections) -> None:
        self.objects, self.detections = objects, detections
        self.as_given = np.argsort(objects.given).astype(np.int32)
        _, frames, image = factorize_frames(
            np.r_[objects.unit, detections.unit], np.r_[objects.frame, detections.frame]
        )
        self.true_image, self.image, self.images = image[: len(objects)], image[len(objects) :], len(frames)

    def overlaps(self, boxes: Floats, true_boxes: Floats, wanted: Flags | None = None) -> Pairs:
        """A detection's entries stand in the order in which the true boxes were given, which breaks ties."""
        image = self.image if wanted is None else np.where(wanted, self.image, np.int32(-1))
        given = self.as_given
        pairs = overlapping_pairs(boxes, image, true_boxes[given], self.true_image[given], self.images)
        return Pairs(pairs.starts, given[pairs.column], pairs.overlap)

    def same_class(self, pairs: Pairs) -> Flags:
        return np.equal(self.detections.label[pairs.rows()], self.objects.label[pairs.column])

    def take(self, pairs: Pairs, allowed: Flags, preference: Array) -> tuple[Indices, Integers]:
        """From the best down, each detection takes the allowed free box that it prefers, the earlier one on a tie.

        Returns the detections that took one, best first, and their entries in `pairs`.
        """
        choices = Pairs(pairs.starts, pairs.column, preference.astype(float, copy=False)).where(allowed)
        turns = np.flatnonzero(np.diff(choices.starts)).astype(np.int32)
        turns = turns[order_by_score(self.detections.scores[turns])[0]]
        taken = take_in_turn(choices, turns, self.detections.label, self.objects.label, -np.inf, first_on_ties=True)
        return taken.rows, np.flatnonzero(allowed)[taken.entries]

    def by_imagenet_rule(self, own_class: Pairs) -> Indices:
        """A small box may be missed by five pixels on each side."""
        width, height = self.objects.boxes[:, 2] + 1, self.objects.boxes[:, 3] + 1
        needed = np.minimum(0.5, width * height / ((width + 10) * (height + 10)))
        return self.take(own_class, own_class.overlap >= needed[own_class.column], own_class.overlap)[0]

    def best_sightings(self, own_class: Pairs) -> Floats:
        """For each true box, the best score of a detection that fits it best. Here the last pixel does not count."""
        pairs = self.overlaps(self.detections.boxes, self.objects.boxes, np.diff(own_class.starts) > 0)
        best = pairs.where(self.same_class(pairs) & (pairs.overlap > delay.IOU)).best_of_each_row()
        scores = np.full(len(self.objects), -np.inf)
        np.maximum.at(scores, best.column, self.detections.scores[best.rows()])
        return scores
