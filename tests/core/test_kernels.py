import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as coco_mask
from scipy.optimize import linear_sum_assignment

import deteval
from deteval.kernels import threads
from deteval.kernels.assignment import assign_by_frame, assign_sparse
from deteval.kernels.ordering import order_by_score
from deteval.kernels.overlap import overlapping_pairs
from deteval.kernels.pairs import Pairs, starts_of
from deteval.kernels.tracks import row_totals
from support.scenes import Detectors, score_mot, walker

close_together = st.integers(0, 5).map(lambda step: 0.5 + step * 2**-53)
matrices = arrays(
    float,
    array_shapes(min_dims=2, max_dims=2, max_side=9),
    elements=st.sampled_from([0, 0, 0.1, 0.2, 0.3, 0.5, 1]),
    fill=st.nothing(),
)


@given(st.lists(st.tuples(st.integers(0, 3), close_together | st.floats(allow_nan=False, allow_infinity=False))))
def test_ordering_by_score_is_exact_and_stable(rows):
    group, scores = np.array([row[0] for row in rows], np.int32), np.array([row[1] for row in rows], float)
    order, ranked = order_by_score(scores, group, 4)
    assert order.tolist() == np.lexsort((-scores, group)).tolist()
    assert ranked.tolist() == scores[order].tolist()


def as_pairs(matrix):
    rows, columns = np.nonzero(matrix)
    return Pairs(starts_of((matrix > 0).sum(axis=1)), columns.astype(np.int32), matrix[rows, columns])


@given(matrices)
def test_assignment_breaks_ties_as_scipy_does_on_the_whole_matrix(matrix):
    pairs = as_pairs(matrix)
    chosen = assign_by_frame(
        pairs, pairs.overlap, *(np.array([0, side], np.int64) for side in matrix.shape), break_ties=True
    )
    expected = {
        (row, column) for row, column in zip(*linear_sum_assignment(-matrix), strict=True) if matrix[row, column]
    }
    assert {(row, pairs.column[entry]) for row, entry in enumerate(chosen) if entry >= 0} == expected


@given(matrices)
def test_sparse_assignment_reaches_the_optimum(matrix):
    pairs = as_pairs(matrix)
    chosen = assign_sparse(pairs, pairs.overlap, matrix.shape[1])
    entries = chosen[chosen >= 0]
    assert len(set(pairs.column[entries])) == len(entries)
    assert pairs.overlap[entries].sum() == pytest.approx(matrix[linear_sum_assignment(-matrix)].sum())


@pytest.mark.parametrize("width", [1, 7, 8, 23, 128, 129, 700])
def test_row_totals_have_the_bits_of_numpy(width):
    random = np.random.default_rng(width)
    matrix = random.random((50, width)) * (random.random((50, width)) < 0.4)
    totals = row_totals(as_pairs(matrix), *(np.array([0, side], np.int64) for side in matrix.shape))
    assert totals.tolist() == matrix.sum(axis=1).tolist()


def test_any_number_of_threads_gives_the_same_bits(monkeypatch):
    def run(count):
        monkeypatch.setenv("DETEVAL_THREADS", str(count))
        detectors = Detectors(60, 7, seed=0)
        first, second = detectors.run(), detectors.run()
        frames = range(1, 7001)
        tracks = score_mot(
            {name: (7000, walker(1, frames), walker(1, frames, x=shift)) for shift, name in enumerate("abcdef")}
        )
        return first, deteval.compare(first, second, resamples=20)["AP"], tracks

    monkeypatch.setattr(threads, "ROWS_WORTH_A_THREAD", 1)
    assert run(1) == run(2) == run(5)


@pytest.mark.parametrize("floor", [0, 0.1, 0.5])
def test_a_sweep_of_many_boxes_finds_the_pairs_of_pycocotools_in_order(floor):
    random = np.random.default_rng(0)
    rows, columns = (np.hstack([random.uniform(0, 300, (n, 2)), random.uniform(1, 200, (n, 2))]) for n in (60, 900))
    crowd = random.random(900) < 0.05
    overlap = coco_mask.iou(rows, columns, crowd)
    expected = as_pairs(overlap * (overlap >= floor))
    pairs = overlapping_pairs(
        rows, np.zeros(60, np.int32), columns, np.zeros(900, np.int32), 1, floor=floor, crowd=crowd
    )
    assert (pairs.starts.tolist(), pairs.column.tolist()) == (expected.starts.tolist(), expected.column.tolist())
    assert pairs.overlap == pytest.approx(expected.overlap, abs=1e-12)


@pytest.mark.parametrize("stretch", [1, 7, 100])
def test_a_ranking_that_is_settled_in_stretches(stretch, monkeypatch):
    monkeypatch.setattr("deteval.kernels.ordering.ROWS_PER_STRETCH", stretch)
    generator = np.random.default_rng(0)
    # Many tie, and many others differ only in bits that no key has room for.
    scores = generator.integers(-3, 4, 500) + generator.integers(3, size=500) * 2.0**-50
    group = generator.integers(3, size=500, dtype=np.int32)
    order, ranked = order_by_score(scores, group, 3)
    assert order.tolist() == np.lexsort((-scores, group)).tolist()
    assert ranked.tolist() == scores[order].tolist()
