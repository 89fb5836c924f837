import pytest

import deteval
from pytest_deteval import assert_no_regression, assert_vmap_at_least
from support.video import ELSEWHERE, crowded_scene, evaluate, seen, track, write_files

CAR, DOG = track(range(30), speed=10), track(range(30), ELSEWHERE, video="b", id=7, label="dog")
GOOD, LATE = seen(CAR + DOG), seen(CAR + DOG[12:])


def test_vmap_floor():
    result = evaluate(CAR + DOG, seen(CAR))
    assert_vmap_at_least(result, 0.5)
    with pytest.raises(AssertionError, match="VmAP"):
        assert_vmap_at_least(result, 0.51)


def test_a_longer_delay_fails_and_names_the_object_and_frames():
    good, late = evaluate(CAR + DOG, GOOD), evaluate(CAR + DOG, LATE)
    assert_no_regression(good, late, metrics=["AD"])
    with pytest.raises(AssertionError, match=r"b track 7, frames 0-11 \(12 lost: not detected\)"):
        assert_no_regression(late, good, metrics=["AD"])


def test_a_fall_below_min_score_is_named_as_the_cause():
    weak = seen(CAR) + seen(DOG, score=0.2)
    before, after = (evaluate(CAR + DOG, rows, min_score={"dog": 0.5}) for rows in (GOOD, weak))
    with pytest.raises(AssertionError, match=r"frames 0-29 \(30 lost: low score\)"):
        assert_no_regression(after, before)


@pytest.mark.parametrize("min_score", [None, {0: 0.5}, "max_vf1"])
def test_a_stored_result_compares_like_the_original(tmp_path, min_score):
    true_rows, rows = crowded_scene(5, "abcdefgh")
    before, after = (evaluate(true_rows, found, min_score=min_score) for found in (rows, rows[::4]))
    before.save(tmp_path / "baseline.json")
    loaded = deteval.Result.load(tmp_path / "baseline.json")
    change = deteval.compare(loaded, after, resamples=30)["mAP"]
    assert loaded == before
    assert change == deteval.compare(before, after, resamples=30)["mAP"]
    assert change.low < change.high < 0


def test_support_counts_the_videos_of_a_class():
    change = deteval.compare(evaluate(CAR + DOG, GOOD), evaluate(CAR + DOG, LATE), resamples=5)
    assert (change["VmAP"].units, change["VmAP/dog"].units, change["AD_small"].units) == (2, 1, 0)


def test_curves_have_a_point_for_each_true_positive():
    rows = track([0, 1, 5])
    found = [("a", 0, "car", 0.95, ELSEWHERE), *seen(rows)]
    frames, sets = evaluate(rows, found).curves()
    assert (*frames.x, *frames.y) == pytest.approx([1 / 3, 2 / 3, 1, 1 / 2, 2 / 3, 3 / 4])
    assert (*sets.x, *sets.y) == pytest.approx([1 / 2, 1, 1 / 2, 2 / 3])


def test_a_gate_under_pytest(pytester):
    truth, predictions = write_files(pytester.path, CAR + DOG, GOOD)
    pytester.makepyfile(f"""
        import deteval
        from pytest_deteval import assert_no_regression

        def test_detector(deteval_baseline):
            assert_no_regression(deteval.evaluate("video", {str(truth)!r}, {str(predictions)!r}), deteval_baseline)
    """)
    pytester.runpytest("--deteval-update").assert_outcomes(passed=1)
    (predictions / "b.txt").write_text("")
    run = pytester.runpytest()
    run.assert_outcomes(failed=1)
    run.stdout.fnmatch_lines(["*b track 7, frames 0-29*"])
