"""AP50 and MOTA as a training loop might have them, and each with one of the mistakes that people make."""

import math

import numpy as np
from scipy.optimize import linear_sum_assignment

from deteval import box_iou


class AP50:
    """COCO's, where there are no crowds."""

    def __call__(self, truth, predictions):
        by_class = [self.of_class(truth, predictions, label) for label in range(len(truth.classes))]
        return self.mean(by_class)

    def of_class(self, truth, predictions, label):
        scores, hits, objects = [], [], 0
        for true, found in self.images(truth[truth.label == label], self.candidates(predictions, label)):
            found = found[self.ranking(found.scores)]
            scores += found.scores.tolist()
            hits += self.hits(self.overlaps(found.boxes, true.boxes))
            objects += len(true)
        return self.area(np.array(hits, int)[self.ranking(np.array(scores))], objects) if objects else math.nan

    def candidates(self, predictions, label):
        return predictions[predictions.label == label]

    def images(self, truth, predictions):
        return zip(truth.by_unit(), predictions.by_unit(), strict=True)

    def ranking(self, scores):
        return np.argsort(-scores, kind="stable")

    def overlaps(self, found, true):
        return box_iou(found, true)

    def hits(self, overlaps):
        taken = []
        for row in overlaps:
            free = [(iou, column) for column, iou in enumerate(row) if self.fits(iou) and self.is_free(column, taken)]
            taken.append(max(free)[1] if free else None)
        return [self.is_match(column) for column in taken]

    def fits(self, iou):
        return iou >= 0.5

    def is_free(self, column, taken):
        return column not in taken

    def is_match(self, column):
        return column is not None

    def precision(self, true):
        return np.maximum.accumulate((true / np.arange(1, len(true) + 1))[::-1])[::-1]

    def area(self, hits, objects):
        true = np.cumsum(hits)
        return np.r_[self.precision(true), 0][np.searchsorted(true / objects, np.linspace(0, 1, 101))].mean()

    def mean(self, values):
        defined = [value for value in values if not math.isnan(value)]
        return np.mean(defined) if defined else math.nan


class UnsortedScores(AP50):
    def ranking(self, scores):
        return np.arange(len(scores))


class AscendingScores(AP50):
    def ranking(self, scores):
        return np.argsort(scores, kind="stable")


class MatchedTwice(AP50):
    def is_free(self, column, taken):
        return True


class ImagesWithoutDetectionsSkipped(AP50):
    def images(self, truth, predictions):
        return [(true, found) for true, found in super().images(truth, predictions) if len(found)]


class ImagesWithoutObjectsSkipped(AP50):
    def images(self, truth, predictions):
        return [(true, found) for true, found in super().images(truth, predictions) if len(true)]


class ZeroAsNoMatch(AP50):
    def is_match(self, column):
        return bool(column)


class NanSwallowed(AP50):
    def mean(self, values):
        return np.nan_to_num(values).mean()


class IntegerDivision(AP50):
    def precision(self, true):
        return true // np.arange(1, len(true) + 1)


class NoInterpolation(AP50):
    def precision(self, true):
        return true / np.arange(1, len(true) + 1)


class StrictThreshold(AP50):
    def fits(self, iou):
        return iou > 0.5


class ClassesIgnored(AP50):
    def candidates(self, predictions, label):
        return predictions


class SizesReadAsCorners(AP50):
    def overlaps(self, found, true):
        return box_iou(*(np.c_[boxes[:, :2], boxes[:, 2:] - boxes[:, :2]] for boxes in (found, true)))


class LowScoresDropped(AP50):
    def candidates(self, predictions, label):
        return predictions[(predictions.label == label) & (predictions.scores > 0.3)]


class Percent(AP50):
    def mean(self, values):
        return 100 * super().mean(values)


class FailsWithoutDetections(AP50):
    def __call__(self, truth, predictions):
        return super().__call__(truth, predictions[predictions.scores >= predictions.scores.max() / 100])


class NeverReset(AP50):
    def __init__(self):
        self.seen = []

    def mean(self, values):
        self.seen += values
        return super().mean(self.seen)


class MOTA:
    """CLEAR's, where there are no distractors."""

    def __call__(self, truth, predictions):
        errors = sum(map(self.errors, truth.by_unit(), predictions.by_unit()))
        return 1 - errors / len(truth) if len(truth) else math.nan

    def errors(self, truth, predictions):
        errors, last, previous = 0, {}, {}
        for frame in self.frames(truth, predictions):
            true, found = truth[truth.frame == frame], predictions[predictions.frame == frame]
            matches = self.matches(true, found, previous)
            switches = sum(self.switched(last.get(own), other) for own, other in matches.items())
            errors += self.cost(len(true) - len(matches), len(found) - len(matches), switches)
            last |= matches
            previous = matches if len(true) and len(found) else previous
        return errors

    def frames(self, truth, predictions):
        return np.union1d(truth.frame, predictions.frame)

    def matches(self, true, found, previous):
        overlaps = box_iou(true.boxes, found.boxes)
        continued = np.array([previous.get(own, -1) for own in true.track])[:, None] == found.track
        gain = np.where(overlaps >= 0.5, overlaps + 1000 * continued, 0)
        pairs = zip(*linear_sum_assignment(-gain), strict=True)
        return {true.track[row]: found.track[column] for row, column in pairs if gain[row, column]}

    def switched(self, before, now):
        return before is not None and before != now

    def cost(self, misses, false, switches):
        return misses + false + switches


class SwitchesSubtracted(MOTA):
    def cost(self, misses, false, switches):
        return misses + false - switches


class TrackZeroAsNoTrack(MOTA):
    def switched(self, before, now):
        return bool(before) and before != now


class FramesWithoutDetectionsSkipped(MOTA):
    def frames(self, truth, predictions):
        return np.unique(predictions.frame)


# Each with the law that catches it, if one does. The agreement check catches all.
WRONG = {
    UnsortedScores: "reordering",
    AscendingScores: None,
    MatchedTwice: "false_positive",
    ImagesWithoutDetectionsSkipped: "lost_match",
    ImagesWithoutObjectsSkipped: None,
    ZeroAsNoMatch: "perfect",
    NanSwallowed: "perfect",
    IntegerDivision: None,
    NoInterpolation: None,
    StrictThreshold: None,
    ClassesIgnored: "perfect",
    SizesReadAsCorners: "translating",
    LowScoresDropped: "rescaling_scores",
    Percent: "range",
    FailsWithoutDetections: "empty",
    NeverReset: "deterministic",
    SwitchesSubtracted: "identity_switch",
    TrackZeroAsNoTrack: "renaming_ids",
    FramesWithoutDetectionsSkipped: "empty",
}
