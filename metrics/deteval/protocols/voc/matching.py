"""Pascal VOC's matching.

The evidence has three tables. `detections` stands in the order of the curves: by class, falling score and row,
less those on difficult objects. `objects` holds all but the difficult ones. Two runs must list the same classes,
so the classes that only the predictions have share the last label, and `unlisted` keeps their names.
"""

import numpy as np

from deteval.data.arrays import Array, Flags, Indices, Integers, Words
from deteval.data.digest import key_hashes, row_hashes
from deteval.data.drawing import Drawing, DrawnEvidence, Tables
from deteval.data.evidence import PLACE, Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import NEARBY, Cause
from deteval.data.predictions import Predictions
from deteval.errors import InputError
from deteval.kernels import neighbours
from deteval.kernels.ordering import order_by_score
from deteval.kernels.overlap import overlapping_pairs
from deteval.kernels.pairs import Pairs
from deteval.protocols.shared import box_errors, plausibility
from deteval.protocols.shared.drawing import Boxes, drawing_tables
from deteval.protocols.shared.greedy import BOTH_ENDS, take_in_turn
from deteval.protocols.shared.labels import LEFT_OUT, Labels, align_labels, labels_of, predicted_labels
from deteval.protocols.shared.requirements import required_scores
from deteval.protocols.voc.options import VocOptions

UNLISTED = "(not in the ground truth)"


def object_hashes(truth: GroundTruth) -> Words:
    names = key_hashes(truth.classes.names, labels_of(truth))
    return row_hashes([names, *truth.boxes.T, _difficult(truth)], len(truth))


def match(truth: GroundTruth, predictions: Predictions, options: VocOptions, warnings: list[str]) -> Evidence:
    scores = required_scores("voc", predictions)
    unit = truth.units.index(predictions.unit, predictions.source)
    labels = _labels(truth, predictions, options)
    label, threshold = labels.predicted, options.iou_threshold
    plausibility.refuse_images_added_twice(truth, predictions, unit, scores, predicted_labels(predictions).codes)
    true_rows = np.flatnonzero(labels.truth != LEFT_OUT)
    true_unit, true_label, difficult = truth.unit[true_rows], labels.truth[true_rows], _difficult(truth)[true_rows]

    pairs = overlapping_pairs(
        predictions.boxes + BOTH_ENDS,
        np.where(label == LEFT_OUT, np.int32(-1), unit),
        truth.boxes[true_rows] + BOTH_ENDS,
        true_unit,
        len(truth.units),
        floor=min(NEARBY, threshold),
    )
    order = np.flatnonzero(label != LEFT_OUT).astype(np.int32)
    order = order.take(order_by_score(scores.take(order), label.take(order), len(labels.names) + 1)[0])
    surveyed = neighbours.survey_rows(pairs, label, true_label, threshold, threshold)
    turns = order[surveyed.take(order) >= neighbours.CONTENDER]
    rows, entries, excused = _take_best(pairs, turns, label, true_label, difficult, threshold)

    cause = box_errors.alarm_causes(surveyed)
    cause[rows], cause[excused] = Cause.NONE, box_errors.EXCUSED
    order = order[cause.take(order) != box_errors.EXCUSED]
    detections: dict[str, Array] = {"unit": unit, "label": label, "score": scores, "cause": cause}
    if PLACE in predictions.extras:
        detections[PLACE] = predictions.extras[PLACE]
    fates = box_errors.object_columns(pairs, scores, label, true_label, threshold, rows, entries)
    objects = {"unit": true_unit, "label": true_label, **fates}
    in_line = box_errors.lined_up(true_unit, object_hashes(truth)[true_rows], len(truth.units))
    in_line = in_line[~difficult[in_line]]

    warnings += plausibility.box_warnings(truth, predictions, unit) + plausibility.score_warnings(predictions, scores)
    tables = {
        "objects": {name: column.take(in_line) for name, column in objects.items()},
        "detections": {name: column.take(order) for name, column in detections.items()},
        "unlisted": _unlisted(truth, predictions, unit, label == len(labels.names), warnings),
    }
    true_boxes, boxes = truth.boxes, predictions.boxes

    def draw() -> Tables:
        rows = np.r_[order, excused]
        return drawing_tables(
            Boxes.matched(true_boxes, true_rows[in_line], tables["objects"]),
            Boxes(true_boxes, true_rows[difficult], true_unit[difficult], true_label[difficult]),
            Boxes.ranked(boxes, rows, {name: column[rows] for name, column in detections.items()}),
        )

    return DrawnEvidence(truth.units, [*labels.names, UNLISTED], tables, Drawing(draw))


def _take_best(
    pairs: Pairs, turns: Indices, label: Indices, true_label: Indices, difficult: Flags, threshold: float
) -> tuple[Indices, Integers, Indices]:
    """The true positives, their entries in `pairs`, and the detections whose best object is difficult.

    A detection has no second choice: if the object that it overlaps most is taken, it is false.
    """
    row = pairs.rows()
    best = pairs.where((label[row] == true_label[pairs.column]) & (pairs.overlap >= threshold)).best_of_each_row()
    true, chosen, excused = take_in_turn(
        best, turns, label, true_label, threshold, ignored=difficult, reuse_ignored=True
    )
    taken = np.full(len(label), -1, np.int32)
    taken[true] = best.column[chosen]
    entries = np.flatnonzero(pairs.column == taken[row])
    return row[entries], entries, excused


def _difficult(truth: GroundTruth) -> Flags:
    """COCO's crowds are as near to difficult objects as that format has."""
    flags: Flags = truth.flags("difficult") | truth.flags("crowd")
    return flags


def _labels(truth: GroundTruth, predictions: Predictions, options: VocOptions) -> Labels:
    if options.classes is not None:
        return align_labels(truth, predictions, options.classes)
    given, position = predicted_labels(predictions), truth.classes.position
    spellings = {*truth.classes.names, *map(str, truth.classes.ids)}
    if any(key not in position and str(key) in spellings for key in given.keys):
        # 3 against "3" is no class of its own, and gets the usual error.
        return align_labels(truth, predictions, None)
    predicted = given.translate([position.get(key, len(truth.classes)) for key in given.keys])
    return Labels(truth.classes.names, labels_of(truth), predicted)


def _unlisted(
    truth: GroundTruth, predictions: Predictions, unit: Indices, is_unlisted: Flags, warnings: list[str]
) -> dict[str, Array]:
    """One row for each image and class that only the predictions have."""
    given = predicted_labels(predictions)
    kinds = max(len(given.keys), 1)
    present = np.unique(unit[is_unlisted].astype(np.int64) * kinds + given.codes[is_unlisted])
    names = np.array([str(key) for key in given.keys], str)[present % kinds]
    order = np.lexsort((names, present // kinds))
    if len(present):
        mend = "Such a class has no AP. Check its spelling or number, or name the ones to score with `classes`."
        try:
            truth.classes.index(given, predictions.source, mend)
        except InputError as error:
            # What other protocols refuse, VOC gives a number for. The diagnosis still holds.
            warnings.append(str(error))
    return {"unit": (present // kinds).astype(np.int32)[order], "name": names[order]}
