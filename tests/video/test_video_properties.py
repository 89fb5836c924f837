import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deteval.protocols.video import evidence
from support import video_oracle
from support.video import crowded_scene, evaluate

seeds = st.integers(0, 10**6)
min_scores = st.sampled_from([None, 0.4, {"car": 0.6}, "max_f1", "max_vf1"])


def scene(seed):
    """One that always knows the three classes."""
    true_rows, rows = crowded_scene(seed)
    return true_rows, rows + [("a", 0, label, 0.0, (900, 900, 910, 910)) for label in ("car", "dog", "fox")]


def assert_agree(result, expected):
    assert {name: result[name] for name in expected} == pytest.approx(expected, abs=1e-12, nan_ok=True)


@settings(max_examples=25)
@given(seeds)
def test_equals_brute_force(seed):
    assert_agree(evaluate(*scene(seed)), video_oracle.metrics(*scene(seed)))


@settings(max_examples=15)
@given(seeds)
def test_min_score_equals_leaving_detections_out(seed):
    true_rows, rows = scene(seed)
    expected = video_oracle.metrics(true_rows, [row for row in rows if row[3] >= 0.5])
    assert_agree(evaluate(true_rows, rows, min_score=0.5), expected)


@settings(max_examples=25)
@given(seeds, min_scores, st.tuples(st.integers(1, 3), st.integers(0, 3), st.integers(0, 2)))
def test_weights_equal_copies_of_videos(seed, min_score, weights):
    sides = scene(seed)
    result = evaluate(*sides, min_score=min_score)
    times = dict(zip("abc", weights, strict=True))
    copies = [[(f"{row[0]}{copy}", *row[1:]) for row in side for copy in range(times[row[0]])] for side in sides]
    weighted = result.protocol.summarize(result.evidence, result.options, np.array([(1, 1, 1), weights], np.int32))
    assert_agree(evaluate(*copies, min_score=min_score), {name: values[1] for name, values in weighted.items()})


@settings(max_examples=20)
@given(seeds, min_scores)
def test_a_videos_metrics_and_its_slice_equal_evaluating_it_alone(seed, min_score):
    result = evaluate(*scene(seed), min_score=min_score)
    alone = evaluate(*scene(seed), min_score=min_score, sequences=["b"])
    assert_agree(result.slice(units=["b"]), alone.metrics)
    assert_agree(result, {f"{name}/b": alone[name] for name in ("VmAP", "mAP", "mAP_VID", "KFmAP", "LNmAP", "AD")})


def test_batches_change_no_bit(monkeypatch):
    whole = evaluate(*scene(1))
    monkeypatch.setattr(evidence, "ROWS_PER_BATCH", 1)
    assert evaluate(*scene(1)) == whole
