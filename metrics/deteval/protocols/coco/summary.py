"""COCO's figures from its evidence."""

import math

import numpy as np

from deteval.data.arrays import Array, Floats, Indices
from deteval.data.evidence import Evidence, Table
from deteval.kernels.curves import sampled_precision
from deteval.kernels.lanes import BANDS, LANES_PER_BAND, lane_bits
from deteval.kernels.pairs import group_starts
from deteval.kernels.sums import weighted_sums
from deteval.kernels.threads import run_both, run_each, spans, thread_count
from deteval.protocols.coco.options import RECALL_LEVELS, SIZES, CocoOptions
from deteval.protocols.shared import operating_point
from deteval.protocols.shared.ratios import mean_of_defined, ratio


def summarize(evidence: Evidence, options: CocoOptions, weights: Indices) -> dict[str, Array]:
    objects, detections = evidence.tables["objects"], evidence.tables["detections"]
    named = [] if options.class_agnostic else evidence.classes
    in_band = objects["bands"][:, None] >> np.arange(BANDS) & 1
    positives = weighted_sums(weights, objects["unit"], in_band, objects["label"], len(evidence.classes))
    curves, at_threshold = run_both(
        lambda: (_precision(detections, options, weights, positives), _recall(detections, options, weights, positives)),
        lambda: operating_point.summarize(detections, named, positives[..., 0], options.score_threshold, weights),
        len(detections["unit"]) * len(weights),
    )

    precision, recall = curves
    by_class = precision.mean(axis=3)
    metrics = {"AP": mean_of_defined(by_class[..., 0])}
    for percent, lanes in named_lanes(options).items():
        metrics[f"AP{percent}"] = (
            mean_of_defined(precision[:, :, 0, lanes[0]]) if lanes else np.full(len(weights), np.nan)
        )
    metrics |= {f"AP{size}": mean_of_defined(by_class[..., band]) for band, size in enumerate(SIZES, 1)}
    metrics |= {f"AR{part}": mean_of_defined(recall[..., index]) for index, part in enumerate([*options.caps, *SIZES])}
    if options.iou_type == "keypoints":
        metrics = _for_keypoints(metrics, detections, options, weights, positives)
    return metrics | {f"AP/{name}": by_class[:, index, 0] for index, name in enumerate(named)} | at_threshold


def named_lanes(options: CocoOptions) -> dict[int, list[int]]:
    """Where 0.5 and 0.75 stand among the thresholds, if they do."""
    return {
        percent: [lane for lane, threshold in enumerate(options.thresholds) if math.isclose(threshold, percent / 100)]
        for percent in (50, 75)
    }


def _for_keypoints(
    metrics: dict[str, Array], detections: Table, options: CocoOptions, weights: Indices, positives: Floats
) -> dict[str, Array]:
    """Poses have no small size and one cap, and their recall is also given at single thresholds."""
    recalls = {"AR": metrics[f"AR{options.caps[-1]}"]}
    for percent, lanes in named_lanes(options).items():
        recalls[f"AR{percent}"] = np.full(len(weights), np.nan)
        if lanes:
            word, lane = divmod(1 + lanes[0], LANES_PER_BAND)
            hit = detections["hit"][:, word, None] >> np.uint64(lane) & np.uint64(1)
            found = weighted_sums(weights, detections["unit"], hit, detections["label"], positives.shape[1])
            recalls[f"AR{percent}"] = mean_of_defined(ratio(found[..., 0], positives[..., 0]))
    precisions = {name: metrics[name] for name in ("AP", "AP50", "AP75", "APm", "APl")}
    return precisions | recalls | {name: metrics[name] for name in ("ARm", "ARl")}


def _precision(detections: Table, options: CocoOptions, weights: Indices, positives: Floats) -> Floats:
    """By weighting, class, band and threshold."""
    starts = group_starts(detections["label"], positives.shape[1])
    words = [
        (np.ascontiguousarray(detections["hit"][:, word]), np.ascontiguousarray(detections["absorbed"][:, word]))
        for word in range(math.ceil((1 + len(options.thresholds)) / LANES_PER_BAND))
    ]
    precision = np.empty((*positives.shape, len(options.thresholds)))

    def walk(classes: tuple[int, int]) -> None:
        first, stop = classes
        columns = starts[first : stop + 1], detections["unit"], detections["score"], detections["bands"]
        lanes = [sampled_precision(weights, positives[:, first:stop], RECALL_LEVELS, *columns, *word) for word in words]
        precision[:, first:stop] = np.concatenate(lanes, axis=3)[..., 1 : 1 + len(options.thresholds)]

    pieces = thread_count() * (4 if len(weights) > 1 else 1)
    run_each(walk, spans(starts, starts[-1] / pieces), int(starts[-1]) * len(weights))
    return precision


def _recall(detections: Table, options: CocoOptions, weights: Indices, positives: Floats) -> Floats:
    """By weighting and class: at each cap, and then for each size."""
    rows = np.flatnonzero(detections["hit"].any(axis=1))
    lanes = np.concatenate([lane_bits(word) for word in detections["hit"][rows].T], axis=2)
    found = np.einsum("rbt->rb", lanes[..., 1 : 1 + len(options.thresholds)])
    capped = found[:, :1] * (detections["rank"][rows, None] < np.array(options.caps))
    totals = weighted_sums(
        weights,
        detections["unit"][rows],
        np.hstack([capped, found[:, 1:]]),
        detections["label"][rows],
        positives.shape[1],
    )
    return ratio(totals, len(options.thresholds) * positives[..., [0] * len(options.caps) + [1, 2, 3]])
