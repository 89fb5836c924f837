"""EvalLocalization's matching: greedy with scores, and as many pairs as can be made without.

The evidence has three tables: `objects`; `detections`, by falling score, with the false ones first among equal
scores; and `images`, which says whether there were scores even where there is no detection.
"""

from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Bytes, Flags, Floats, Indices, Integers, Words
from deteval.data.digest import row_hashes
from deteval.data.drawing import Drawing, DrawnEvidence, Tables
from deteval.data.evidence import Evidence, Table
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import NEARBY, Cause
from deteval.data.predictions import Predictions
from deteval.errors import counted
from deteval.formats.localization import CascadePredictions
from deteval.kernels import neighbours
from deteval.kernels.assignment import assign_by_frame
from deteval.kernels.ordering import order_by_group, order_by_score
from deteval.kernels.overlap import overlapping_pairs
from deteval.kernels.pairs import Pairs, starts_of
from deteval.protocols.localization.options import LocalizationOptions
from deteval.protocols.shared import box_errors, plausibility
from deteval.protocols.shared.drawing import Boxes, drawing_tables
from deteval.protocols.shared.greedy import take_in_turn
from deteval.protocols.shared.rankings import by_score


@dataclass(frozen=True, eq=False)
class Matches:
    evidence: Evidence
    # For each row of the predictions. One whose score is too low is neither.
    true: Flags
    false: Flags


def object_hashes(truth: GroundTruth) -> Words:
    return row_hashes(truth.boxes.T, len(truth))


def match(truth: GroundTruth, predictions: Predictions, options: LocalizationOptions, warnings: list[str]) -> Matches:
    scored, images, least = predictions.scores is not None, len(truth.units), options.least_overlap
    scores = np.zeros(len(predictions)) if predictions.scores is None else predictions.scores
    unit = truth.units.index(predictions.unit, predictions.source)
    _check(truth, predictions, unit, scores, warnings)

    true_order, true_starts = order_by_group(truth.unit, images)
    true_unit, true_boxes = truth.unit.take(true_order), truth.boxes.take(true_order, axis=0)
    pairs = overlapping_pairs(predictions.boxes, unit, true_boxes, true_unit, images, floor=min(NEARBY, least))
    label, true_label = np.zeros(len(unit), np.int32), np.zeros(len(true_unit), np.int32)
    surveyed = neighbours.survey_rows(pairs, label, true_label, least, least)
    if scored:
        # Of equal scores the later goes first. Taking the images one by one changes nothing, and spares the cache.
        backwards = np.flatnonzero(surveyed >= neighbours.CONTENDER)[::-1].astype(np.int32)
        turns = backwards.take(order_by_score(scores.take(backwards), unit.take(backwards), images)[0])
        rows, entries, _ = take_in_turn(pairs, turns, label, true_label, least, first_on_ties=True)
    else:
        rows, entries = _most_pairs(pairs, unit, true_starts, least)

    cause = box_errors.alarm_causes(surveyed)
    cause[rows] = Cause.NONE
    matched = cause == Cause.NONE
    fates = box_errors.object_columns(pairs, scores, label, true_label, least, rows, entries)
    in_line = box_errors.lined_up(true_unit, object_hashes(truth).take(true_order), images)
    tables: dict[str, Table] = {
        "objects": {name: column.take(in_line) for name, column in {"unit": true_unit, **fates}.items()},
        "detections": _ranked(unit, scores, cause, images),
        "images": {"unit": np.arange(images, dtype=np.int32), "scored": np.full(images, scored)},
    }
    counts = scores >= options.least_score(scored)
    boxes = predictions.boxes

    def draw() -> Tables:
        objects = tables["objects"]
        return drawing_tables(
            Boxes(true_boxes, in_line, objects["unit"], score=objects["score"] if scored else None),
            Boxes.none(),
            Boxes(boxes, np.arange(len(boxes)), unit, score=scores if scored else None, cause=cause),
        )

    return Matches(DrawnEvidence(truth.units, [], tables, Drawing(draw)), matched & counts, ~matched & counts)


def _ranked(unit: Indices, scores: Floats, cause: Bytes, images: int) -> Table:
    among_ties = order_by_group(unit + np.int32(images) * (cause == Cause.NONE), 2 * images)[0].astype(np.intp)
    order, falling = order_by_score(scores.take(among_ties))
    rows = among_ties.take(order)
    return {"unit": unit.take(rows), "score": falling, "cause": cause.take(rows)}


def ranking(detections: Table, rows: Indices) -> Indices:
    """As `_ranked`, for evidence that was matched in parts."""
    true = detections["cause"].take(rows) == Cause.NONE
    return by_score(detections, np.concatenate([rows[~true], rows[true]]))


def _check(truth: GroundTruth, predictions: Predictions, unit: Indices, scores: Floats, warnings: list[str]) -> None:
    # A cascade file gives an image one line, so there a repeated box is the detector's own doing.
    if not isinstance(predictions, CascadePredictions):
        labels = [] if predictions.label is None else [predictions.label.codes]
        plausibility.refuse_images_added_twice(truth, predictions, unit, scores, *labels)
    warnings += plausibility.box_warnings(truth, predictions, unit)
    if predictions.scores is not None and len(scores) > 1 and scores.min() == scores.max():
        warnings.append(f"{predictions.source.name}: every score is {scores[0]:g}, so the curve has a single point.")
    if flagged := int((truth.flags("crowd") | truth.flags("difficult") | truth.flags("ignore")).sum()):
        warnings.append(
            f"{truth.source.name}: localization knows no crowds, difficult or ignored objects, so it counts "
            f"{counted(flagged, 'such object')} like any other."
        )


def _most_pairs(pairs: Pairs, unit: Indices, true_starts: Integers, least: float) -> tuple[Indices, Integers]:
    """The rows and entries of the pairing with the most pairs, then the greatest sum of IoU, then the earliest rows."""
    images = len(true_starts) - 1
    rows, starts = order_by_group(unit, images)
    entries = order_by_group(unit.take(pairs.rows()), images)[0].astype(np.int64)
    by_image = Pairs(starts_of(np.diff(pairs.starts)[rows]), pairs.column[entries], pairs.overlap[entries])
    place = by_image.rows()
    image = unit[rows[place]]
    # One more pair outweighs all the IoU that an image can hold, and a place in the line is just above rounding.
    bonus = np.minimum(np.diff(starts), np.diff(true_starts)).astype(float)[image]
    lateness = (place - starts[image]) * 16 * np.spacing(bonus + 1)
    weights = np.where(by_image.overlap >= least, bonus + by_image.overlap - lateness, 0.0)
    chosen = assign_by_frame(by_image, weights, starts, true_starts, break_ties=False)
    return rows[chosen >= 0], entries[chosen[chosen >= 0]]
