"""COCO's matching.

The evidence has two tables. `detections` stands in the order of the curves: by class, falling score, image and
row. Its `hit` and `absorbed` hold one word of lanes for each 16 thresholds, of which the first is F1's.
`objects` holds those that have to be found.
"""

from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Floats, Indices, Words
from deteval.data.digest import key_hashes, row_hashes
from deteval.data.drawing import DrawnEvidence, Tables
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import NEARBY, Cause
from deteval.data.predictions import Predictions
from deteval.errors import counted
from deteval.kernels import neighbours
from deteval.kernels.greedy import match_greedily
from deteval.kernels.lanes import LANES_PER_BAND, lanes_of
from deteval.kernels.ordering import order_by_group, order_by_score, rank_within
from deteval.kernels.pairs import Pairs
from deteval.kernels.threads import run_both
from deteval.protocols.coco import geometry
from deteval.protocols.coco.drawing import drawing
from deteval.protocols.coco.options import CocoOptions, size_bands
from deteval.protocols.shared import box_errors, plausibility
from deteval.protocols.shared.labels import LEFT_OUT, Labels, align_labels, labels_of
from deteval.protocols.shared.requirements import required_scores


def object_hashes(truth: GroundTruth, options: CocoOptions) -> Words:
    names = key_hashes(truth.classes.names, labels_of(truth))
    return row_hashes(
        [names, *geometry.shape_columns(truth, options), geometry.areas(truth), truth.flags("crowd")], len(truth)
    )


def match(truth: GroundTruth, predictions: Predictions, options: CocoOptions, warnings: list[str]) -> Evidence:
    scores = required_scores("coco", predictions)
    unit = truth.units.index(predictions.unit, predictions.source)
    labels = _labels(truth, predictions, options)
    true_rows = np.flatnonzero(labels.truth != LEFT_OUT)
    if options.class_agnostic:
        # pycocotools joins an image's objects class by class, which decides ties.
        true_rows = true_rows[np.argsort(labels.truth[true_rows], kind="stable")]
    objects = _Objects.of(truth, true_rows, labels, options)
    label = (
        np.where(labels.predicted == LEFT_OUT, LEFT_OUT, 0).astype(np.int32)
        if options.class_agnostic
        else labels.predicted
    )
    # pycocotools lowers a threshold of 1 a little, so that equal boxes match despite rounding.
    thresholds = np.minimum([options.f1_iou_threshold, *options.thresholds], 1 - 1e-10)

    def rank() -> tuple[Indices, dict[str, Array]]:
        plausibility.refuse_images_added_twice(truth, predictions, unit, scores, labels.predicted)
        return _ranked_detections(truth, predictions, scores, unit, label, labels, options, warnings)

    def overlap(wanted: Indices) -> tuple[Pairs, Array]:
        pairs = geometry.overlaps(truth, true_rows, predictions, wanted, min(NEARBY, thresholds.min()), options)
        return pairs, neighbours.survey_rows(pairs, label, objects.label, thresholds[0], thresholds.min())

    def line_up() -> Array:
        rows = np.flatnonzero(objects.bands)
        hashes = object_hashes(truth, options)[true_rows[rows]]
        return rows[box_errors.lined_up(objects.unit[rows], hashes, len(truth.units))]

    if options.classes is None and np.bincount(unit).max(initial=0) <= options.caps[-1]:
        # Every detection counts, so its overlaps need not wait for its rank.
        ((order, detections), counted_objects), (pairs, surveyed) = run_both(
            lambda: (rank(), line_up()), lambda: overlap(unit), len(predictions)
        )
    else:
        order, detections = rank()
        wanted = np.full_like(unit, -1)
        wanted[order] = detections["unit"]
        counted_objects, (pairs, surveyed) = run_both(line_up, lambda: overlap(wanted), len(predictions))
    surveyed = surveyed.take(order)
    contenders = np.flatnonzero(surveyed >= neighbours.CONTENDER)
    # Only the order within an image matters, and an image's pairs lie together in memory.
    contenders = contenders.take(order_by_group(detections["unit"].take(contenders), len(truth.units))[0])
    turns = order.take(contenders)

    chunks = range(0, len(thresholds), LANES_PER_BAND)
    matches = [
        match_greedily(
            pairs,
            turns,
            label,
            objects.label,
            thresholds[first : first + LANES_PER_BAND],
            objects.ignored,
            objects.crowd,
        )
        for first in chunks
    ]
    hit, absorbed = (np.zeros((len(order), len(chunks)), np.uint64) for _ in range(2))
    for word, (hits, absorptions, _) in enumerate(matches):
        hit[contenders, word], absorbed[contenders, word] = hits, absorptions
    _, absorptions, entries = matches[0]
    found = entries >= 0
    cause = box_errors.alarm_causes(surveyed)
    cause[detections["bands"] & 1 == 0] = cause[contenders[absorptions & np.uint64(1) > 0]] = box_errors.EXCUSED
    cause[contenders[found]] = Cause.NONE
    fates = box_errors.object_columns(pairs, scores, label, objects.label, thresholds[0], turns[found], entries[found])

    warnings += plausibility.box_warnings(truth, predictions, unit) + plausibility.score_warnings(predictions, scores)
    if flagged := int((truth.flags("ignore") & ~truth.flags("crowd")).sum()):
        warnings.append(
            f"{truth.source.name}: `ignore` is set on {counted(flagged, 'annotation')}. As in pycocotools it has no "
            "effect; `iscrowd` is what leaves an object out."
        )
    object_table = {"unit": objects.unit, "label": objects.label, "bands": objects.bands, **fates}
    tables: Tables = {
        "objects": {name: column[counted_objects] for name, column in object_table.items()},
        "detections": detections | {"hit": hit, "absorbed": absorbed, "cause": cause},
    }
    drawn = drawing(
        tables, truth, predictions, options, scored=true_rows, label=objects.label, counted=counted_objects, order=order
    )
    return DrawnEvidence(truth.units, ["all"] if options.class_agnostic else labels.names, tables, drawn)


@dataclass(frozen=True, eq=False)
class _Objects:
    unit: Indices
    label: Indices
    crowd: Array
    bands: Array  # in which it is counted
    ignored: Words

    @classmethod
    def of(cls, truth: GroundTruth, rows: Array, labels: Labels, options: CocoOptions) -> "_Objects":
        crowd = truth.flags("crowd")[rows]
        bands = size_bands(geometry.areas(truth)[rows]) * ~geometry.uncounted(truth, options)[rows]
        label = np.zeros(len(rows), np.int32) if options.class_agnostic else labels.truth[rows]
        return cls(truth.unit[rows], label, crowd, bands, ~lanes_of(bands))


def _labels(truth: GroundTruth, predictions: Predictions, options: CocoOptions) -> Labels:
    if options.classes is not None or not options.class_agnostic:
        return align_labels(truth, predictions, options.classes)
    # A class-blind detector may call its boxes anything.
    given, unlisted = predictions.label, len(truth.classes)
    predicted = (
        np.zeros(len(predictions), np.int32)
        if given is None
        else given.translate([truth.classes.position.get(key, unlisted) for key in given.keys])
    )
    return Labels(truth.classes.names, labels_of(truth), predicted)


def _ranked_detections(
    truth: GroundTruth,
    predictions: Predictions,
    scores: Floats,
    unit: Indices,
    label: Indices,
    labels: Labels,
    options: CocoOptions,
    warnings: list[str],
) -> tuple[Indices, dict[str, Array]]:
    """The rows that count, in the order of the curves, and their columns in that order."""
    groups = max(len(labels.names), 1)
    if options.classes is None and not options.class_agnostic and (unit[1:] >= unit[:-1]).all():
        order, falling = order_by_score(scores, label, groups)
    else:
        rows = np.flatnonzero(label != LEFT_OUT).astype(np.int32)
        if options.class_agnostic:
            rows = rows[order_by_group(labels.predicted[rows], groups + 1)[0]]
        rows = rows.take(order_by_group(unit.take(rows), len(truth.units))[0])
        order, falling = order_by_score(scores.take(rows), label.take(rows), groups)
        order = rows.take(order)
    table: dict[str, Array] = {
        "unit": unit.take(order),
        "label": label.take(order),
        "score": falling,
        "bands": size_bands(geometry.areas(predictions)).take(order),
    }
    table["rank"] = rank_within(table["unit"], len(truth.units), table["label"])
    cap = options.caps[-1]
    if table["rank"].max(initial=0) >= cap:
        kept = table["rank"] < cap
        warnings.append(
            f"{predictions.source.name}: {counted(int((~kept).sum()), 'detection')} left out, past the cap of {cap} "
            "per image and class. The option `max_detections` raises it."
        )
        order, table = order[kept], {name: column[kept] for name, column in table.items()}
    return order, table
