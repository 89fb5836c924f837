"""J&F (Perazzi et al., 2016), with tracks paired as in the unsupervised DAVIS challenge.

Every track has a mask in every frame, empty where it is absent, and two empty masks agree fully. So only the frames in
which either track of a pair occurs can lose anything, and no others are visited.
"""

import math
from collections.abc import Mapping

import numpy as np

from deteval.data.arrays import Array, Floats, Indices
from deteval.data.masks import Masks
from deteval.kernels.boundaries import boundary_f
from deteval.kernels.crowding import check_matrices
from deteval.kernels.mask_overlap import common_pixels
from deteval.kernels.pairs import group_starts
from deteval.protocols.base import Metric
from deteval.protocols.shared.ratios import ratio
from deteval.protocols.tracking.timeline import EPSILON, Side, Timeline

TOLERANCE_PER_DIAGONAL = 0.008

METRICS = {
    "J&F": Metric("mean of J-Mean and F-Mean"),
    "J-Mean": Metric("mask IoU of a true track and its partner, averaged over all frames"),
    "J-Recall": Metric("share of the frames in which that IoU is above 0.5"),
    "J-Decay": Metric("that IoU in the first quarter of the frames, less that in the last", "lower", low=-1),
    "F-Mean": Metric("agreement of the boundaries of a true track and its partner, averaged over all frames"),
    "F-Recall": Metric("share of the frames in which that agreement is above 0.5"),
    "F-Decay": Metric("that agreement in the first quarter of the frames, less that in the last", "lower", low=-1),
}
_PARTS = list(METRICS)[1:]


def count(
    timeline: Timeline, masks: tuple[Masks, Masks], elapsed: tuple[Array, Array], lengths: Floats, sizes: Indices
) -> dict[str, Floats]:
    """Sums over the true tracks, by sequence. `elapsed` is each row's frame, counted from 0."""
    true, predicted = timeline.truth, timeline.predicted
    owner = _pair_tracks(timeline, masks, lengths).take(predicted.track)
    paired = np.flatnonzero(owner >= 0)
    frames = max(len(timeline.frame_sequence), 1)
    cells, cell = np.unique(
        np.r_[true.track, owner[paired]].astype(np.int64) * frames + np.r_[true.frame, predicted.frame[paired]],
        return_inverse=True,
    )
    own, other = np.full((2, len(cells)), -1, np.int32)
    own[cell[: len(true)]], other[cell[len(true) :]] = true.rows, predicted.rows[paired]
    time = np.empty(len(cells))
    time[cell] = np.r_[elapsed[0][true.rows], elapsed[1][predicted.rows[paired]]]
    sequence = true.track_sequence[cells // frames]

    starts = group_starts(sequence, timeline.sequences)
    boundary = np.empty(len(cells))
    for index, size in enumerate(sizes):
        part = slice(starts[index], starts[index + 1])
        radius = math.ceil(TOLERANCE_PER_DIAGONAL * math.hypot(*size))
        boundary[part] = boundary_f(masks[0], own[part], masks[1], other[part], size, radius)

    length, tracks = lengths[sequence], timeline.total(true.track_sequence)
    first_end, last_start = (np.round(1 + quarters * (length - 1) / 4 + 1e-10) - 1 for quarters in (1, 3))
    lateness = (time >= last_start) / (length - last_start) - (time <= first_end) / (first_end + 1)
    totals = {"j_and_f_tracks": tracks}
    for name, score in {"J": _region_scores(masks, own, other), "F": boundary}.items():
        totals[f"{name}-Mean"] = tracks - timeline.total(sequence, (1 - score) / length)
        totals[f"{name}-Recall"] = tracks - timeline.total(sequence, (score <= 0.5 + EPSILON) / length)
        totals[f"{name}-Decay"] = timeline.total(sequence, (1 - score) * lateness)
    return totals


def not_counted(sequences: int) -> dict[str, Floats]:
    """For ground truth that has no masks."""
    return {name: np.zeros(sequences) for name in ("j_and_f_tracks", *_PARTS)}


def _region_scores(masks: tuple[Masks, Masks], own: Indices, other: Indices) -> Floats:
    both = (own >= 0) & (other >= 0)
    common = np.zeros(len(own))
    common[both] = common_pixels(masks[0], own[both], masks[1], other[both])
    union = np.r_[masks[0].areas, 0][own] + np.r_[masks[1].areas, 0][other] - common
    return np.nan_to_num(ratio(common, union), nan=1)


def _pair_tracks(timeline: Timeline, masks: tuple[Masks, Masks], lengths: Floats) -> Indices:
    """For each predicted track the true one that it stands for, or -1."""
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse import csr_matrix

    def occurrences(side: Side, own: Masks) -> csr_matrix:
        shape = len(side.track_sequence), len(timeline.frame_sequence)
        return csr_matrix((np.sign(own.areas[side.rows]), (side.track, side.frame)), shape)

    true, predicted, links = timeline.truth, timeline.predicted, timeline.links
    true_starts, predicted_starts = (group_starts(side.track_sequence, len(lengths)) for side in (true, predicted))
    for starts in (true_starts, predicted_starts):
        check_matrices(true_starts, starts, "tracks of one sequence, for J&F,")
    seen, shown = occurrences(true, masks[0]), occurrences(predicted, masks[1])
    overlap = links.total(timeline.pairs.overlap)
    shape = shown.shape[0], seen.shape[0]
    shared = shown @ seen.T + csr_matrix((overlap, (links.predicted_track, links.true_track)), shape)
    true_frames, predicted_frames = seen @ np.ones(seen.shape[1]), shown @ np.ones(shown.shape[1])

    owner = np.full(len(predicted.track_sequence), -1, np.int32)
    for index, length in enumerate(lengths):
        columns, rows = slice(*true_starts[index : index + 2]), slice(*predicted_starts[index : index + 2])
        count = rows.stop - rows.start
        # Rows that stay empty make up for too few predicted tracks.
        total = np.tile(length - true_frames[columns], (max(count, columns.stop - columns.start), 1))
        total[:count] += shared[rows, columns].toarray() - predicted_frames[rows, None]
        row, column = linear_sum_assignment(-total / max(length, 1))
        owner[rows.start + row[row < count]] = columns.start + column[row < count]
    return owner


def figures(totals: Mapping[str, Floats]) -> dict[str, Floats]:
    """None, unless they were counted."""
    if "j_and_f_tracks" not in totals:
        return {}
    means = {name: ratio(totals[name], totals["j_and_f_tracks"]) for name in _PARTS}
    return {"J&F": (means["J-Mean"] + means["F-Mean"]) / 2, **means}
