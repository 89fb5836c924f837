import numpy as np
import pytest

import deteval
from deteval import InputError, Result
from pytest_deteval import assert_fscore_at_least, assert_fscore_regression, assert_no_regression
from support.mods import FAR, LAND, NEAR, both, box, frame, opening, random_frames, sequence, write
from support.oracles import assert_agrees

PROTOCOLS = ["mods", "mods-challenge"]


def test_the_f_score_can_name_a_set_up_and_a_size(tmp_path):
    large = box(300, NEAR, 100, 100)
    result, _ = both(tmp_path, sequence(frame([box(100, FAR), large], [large])))
    assert_fscore_at_least(result, 0.6)
    assert_fscore_at_least(result, 1, setup=3)
    assert_fscore_at_least(result, 1, setup=1, size="large")
    for which, name in [({}, "F_avg"), ({"setup": 2}, "F_s2"), ({"setup": 1, "size": "small"}, "F_s1/small")]:
        with pytest.raises(AssertionError, match=f"^{name} is .* below the floor"):
            assert_fscore_at_least(result, 0.9, **which)
    for which in ({"setup": 4}, {"size": "small"}, {"setup": 1, "size": "tiny"}, {"part": "ship"}):
        with pytest.raises(InputError, match=r"setup|size"):
            assert_fscore_at_least(result, 0.1, **which)


def test_no_gate_passes_without_obstacles(tmp_path):
    for result in both(tmp_path, sequence(frame([], [box(100, NEAR)]))):
        with pytest.raises(AssertionError, match="no object to score"):
            assert_fscore_at_least(result, 0)


def test_a_result_says_which_protocol_it_is_and_the_two_do_not_compare(tmp_path):
    mods, challenge = both(tmp_path, sequence(opening()))
    assert "not the challenge's numbers" in str(mods)
    assert "the MaCVi toolkit's numbers" in str(challenge)
    with pytest.raises(AssertionError, match="the protocol was mods-challenge and is mods"):
        assert_no_regression(mods, challenge)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_failure_says_what_was_lost_and_where(tmp_path, protocol):
    obstacles = [box(100, NEAR), box(200, NEAR), box(300, NEAR), box(400, NEAR)]
    worse = [box(100, NEAR, type="person"), box(213, NEAR), box(400, NEAR)]
    before, after = (
        deteval.evaluate(protocol, *write(tmp_path, sequence(opening(), frame(obstacles, detections))))
        for detections in (obstacles, worse)
    )
    with pytest.raises(AssertionError) as failure:
        assert_fscore_regression(after, before)
    text = " ".join(str(failure.value).split())
    assert "3 lost (1 not detected, 1 wrong class, 1 badly placed)" in text
    assert "boat-0/frames/1L.jpg (3 lost, +2 false alarms)" in text
    assert "set-up 3 small -0." in text


def test_a_failure_of_the_danger_zone_counts_only_its_obstacles(tmp_path):
    obstacles = [box(100, LAND), box(100, FAR), box(100, NEAR)]
    before, after = (both(tmp_path, sequence(frame(obstacles, detections)))[0] for detections in (obstacles, []))
    with pytest.raises(AssertionError, match=r"objects +1 lost"):
        assert_no_regression(after, before, "F_s3")


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_weights_equal_an_evaluation_of_the_resampled_frames(tmp_path, protocol):
    frames = [opening(), *random_frames(2, 8)]
    result = deteval.evaluate(protocol, *write(tmp_path, sequence(*frames)))
    weights = np.random.default_rng(0).integers(4, size=(4, len(frames)), dtype=np.int32)
    weights[:, 0] = 1
    summarized = result.protocol.summarize(result.evidence, result.options, weights)
    for row, copies in enumerate(weights):
        resampled = [each for each, count in zip(frames, copies, strict=True) for _ in range(count)]
        plain = deteval.evaluate(protocol, *write(tmp_path, sequence(*resampled)))
        assert_agrees(plain, {name: values[row] for name, values in summarized.items()}, 1e-12)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_bootstrap_tells_a_real_fall_in_stored_results(tmp_path, protocol):
    good, bad = (
        deteval.evaluate(protocol, *write(tmp_path, sequence(*random_frames(3, 60, found=found))))
        for found in (0.9, 0.4)
    )
    good.save(tmp_path / "baseline.json")
    stored = Result.load(tmp_path / "baseline.json")
    assert stored == good
    comparison = deteval.compare(stored, bad, resamples=100)
    assert comparison["F_avg"].low < comparison["F_avg"].delta < comparison["F_avg"].high < 0
    assert comparison["F_s3/large"].units < comparison["F_s2"].units <= 60


def test_a_slice_equals_an_evaluation_of_that_sequence(tmp_path):
    paths = write(tmp_path, sequence(*random_frames(4, 5)), sequence(*random_frames(5, 5)))
    whole, alone = deteval.evaluate("mods", *paths), deteval.evaluate("mods", *paths, sequences=[1])
    assert whole.metrics != alone.metrics
    assert whole.slice(attributes={"sequence": 1}).metrics == alone.metrics
    assert whole.slice(pattern="boat-1/*").metrics == alone.metrics


def test_a_recorded_baseline_stops_a_worse_detector(pytester):
    pytester.makepyfile("""
        import deteval
        from pytest_deteval import assert_no_regression

        def test_obstacles(deteval_baseline):
            assert_no_regression(deteval.evaluate("mods", "mods.json", "results.json"), deteval_baseline)
    """)
    write(pytester.path, sequence(*random_frames(6, 10)))
    pytester.runpytest("--deteval-update").assert_outcomes(passed=1)
    pytester.runpytest().assert_outcomes(passed=1)
    write(pytester.path, sequence(*random_frames(6, 10, found=0.3)))
    run = pytester.runpytest()
    run.assert_outcomes(failed=1)
    run.stdout.fnmatch_lines(["*F_avg regressed*"])
