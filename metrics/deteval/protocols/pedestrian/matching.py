"""CityPersons' matching, and the sharing of matches that the error categories add to it.

The evidence has two tables. `detections` holds the points of the curves, in their order: `kind` is the category of
a false positive, and `credits` has bit 0 set for a true positive and a further bit for each category that it finds.
`objects` holds the counted pedestrians, with the score at which each is found and, if the ground truth is enriched,
its `category`.
"""

from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Bytes, Flags, Floats, Integers
from deteval.data.drawing import DrawnEvidence
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.kernels.ordering import order_by_score
from deteval.kernels.overlap import overlapping_pairs
from deteval.kernels.pairs import Pairs
from deteval.protocols.pedestrian.categories import BACKGROUND, CROWD, FOREGROUND, false_categories
from deteval.protocols.pedestrian.drawing import drawing
from deteval.protocols.pedestrian.inputs import Annotations, Detections, is_enriched
from deteval.protocols.pedestrian.options import PedestrianOptions
from deteval.protocols.shared.greedy import take_in_turn

# As an index it picks the entry that is appended to a column to stand for "none".
UNMATCHED = -1


@dataclass(frozen=True, eq=False)
class Matching:
    """What became of every box. Indices are positions in `annotations` and `detections`."""

    annotations: Annotations
    detections: Detections
    pairs: Pairs
    finder: Integers  # for each annotation its detection, which may be shared, or UNMATCHED
    target: Integers  # for each true positive the pedestrian that it took; UNMATCHED for the others
    absorbed: Flags  # lying on an ignored annotation, and so neither true nor false
    kind: Bytes


def match(truth: GroundTruth, predictions: Predictions, options: PedestrianOptions, warnings: list[str]) -> Matching:
    annotations, detections = Annotations.of(truth, options), Detections.of(truth, predictions, options, warnings)
    sides = (detections.boxes, detections.unit, annotations.boxes, annotations.unit, len(truth.units))
    # The benchmark lowers a threshold of 1 a little, so that equal boxes match despite rounding.
    threshold = min(options.iou_threshold, 1 - 1e-10)
    ignored = ~annotations.counted
    pairs = overlapping_pairs(*sides, floor=min(threshold, options.localization_iou), crowd=ignored)
    turns = np.arange(len(detections.rows), dtype=np.int32)
    labels = np.zeros_like(detections.unit), np.zeros_like(annotations.unit)
    taken = take_in_turn(pairs, turns, *labels, threshold, ignored=ignored, reuse_ignored=True)

    absorbed = np.zeros(len(turns), bool)
    absorbed[taken.absorbed] = True
    target, finder = np.full(len(turns), UNMATCHED), np.full(len(ignored), UNMATCHED)
    target[taken.rows] = pairs.column[taken.entries]
    finder[target[taken.rows]] = taken.rows
    if options.share_matches:
        _share(pairs.where(pairs.overlap >= threshold), annotations.category, detections.scores, finder, target)
    kind = false_categories((target == UNMATCHED) & ~absorbed, *sides, pairs, options)
    return Matching(annotations, detections, pairs, finder, target, absorbed, kind)


def _share(close: Pairs, category: Bytes, scores: Floats, finder: Integers, target: Integers) -> None:
    """Lets a box that went to someone hidden in a crowd also find a clearly visible pedestrian that it covers.

    That pedestrian's own, weaker match becomes a false positive. It is harsh, but defines the published FLAMR.
    """
    row, column = close.rows(), close.column
    offers = (
        (target[row] != UNMATCHED)
        & (category[target[row]] == CROWD)
        & np.isin(category[column], (FOREGROUND, BACKGROUND))
        & (scores[row] > _score_of(finder[column], scores))
    )
    # Entries stand by falling score within an image, so a pedestrian's first offer is the best.
    pedestrians, first = np.unique(column[offers], return_index=True)
    displaced = finder[pedestrians]
    target[displaced[displaced != UNMATCHED]] = UNMATCHED
    finder[pedestrians] = row[offers][first]


def as_evidence(matching: Matching, truth: GroundTruth) -> Evidence:
    annotations, detections = matching.annotations, matching.detections
    found = matching.finder != UNMATCHED
    # Bits, not counts: as in the original, a box that finds two pedestrians of one category is credited once.
    credits = np.zeros(len(detections.rows), np.uint8)
    np.bitwise_or.at(credits, matching.finder[found], np.uint8(1) << annotations.category[found] | np.uint8(1))
    points = np.flatnonzero(~matching.absorbed)
    order, falling = order_by_score(detections.scores[points])
    points = points[order]

    rows = np.flatnonzero(annotations.counted)
    rows = rows[np.lexsort((annotations.hashes[rows], annotations.unit[rows]))]
    objects: dict[str, Array] = {
        "unit": annotations.unit[rows],
        "score": _score_of(matching.finder[rows], detections.scores),
    }
    if is_enriched(truth):
        objects["category"] = annotations.category[rows]
    curve: dict[str, Array] = {
        "unit": detections.unit[points],
        "score": falling,
        "kind": matching.kind[points],
        "credits": credits[points],
    }
    drawn = drawing(annotations, rows, objects, detections, matching.kind, matching.absorbed)
    return DrawnEvidence(truth.units, ["pedestrian"], {"objects": objects, "detections": curve}, drawn)


def _score_of(finder: Integers, scores: Floats) -> Floats:
    return np.append(scores, -np.inf)[finder]
