import pytest

from deteval import InputError, Result, compare
from pytest_deteval import assert_lamr_at_most, assert_metric, assert_no_regression
from support.pedestrian import box, dataset, from_files, person, score, street, write

PEOPLE, FOUND = street()
# The rows of the foreground and the background pedestrian in image 4.
FOREGROUND, BACKGROUND = 9, 10


def without(*rows):
    return [each for row, each in enumerate(FOUND) if row not in rows]


def failure(*arguments, **keywords):
    with pytest.raises(AssertionError) as raised:
        assert_no_regression(*arguments, **keywords)
    return " ".join(str(raised.value).split())


def test_no_more_foreground_pedestrians_missed_than_before(pytester):
    write(pytester.path / "gt.json", dataset(PEOPLE, 10))
    pytester.makepyfile("""
        import deteval
        from pytest_deteval import assert_no_regression

        def test_foreground(deteval_baseline):
            result = deteval.evaluate("pedestrian", "gt.json", "detections.json", score_threshold=0.3)
            assert_no_regression(result, deteval_baseline, metrics="Missed_clearForeground")
    """)

    def run(detections, *arguments):
        write(pytester.path / "detections.json", detections)
        return pytester.runpytest(*arguments)

    run(FOUND, "--deteval-update").assert_outcomes(passed=1)
    run(without(BACKGROUND)).assert_outcomes(passed=1)
    faint = run([*without(FOREGROUND, 1), FOUND[FOREGROUND] | {"score": 0.2}])
    faint.assert_outcomes(failed=1)
    faint.stdout.fnmatch_lines(
        ["*Missed_clearForeground regressed: 0 -> 1*", "*1 lost (1 clearForeground)*", "*street_4.png (1 lost)"]
    )


def test_a_stored_baseline_explains_by_category_and_image(tmp_path):
    from_files(tmp_path, PEOPLE, FOUND, 10).save(tmp_path / "baseline.json")
    worse = from_files(tmp_path, PEOPLE, without(FOREGROUND, 1, 4), 10)
    assert "3 lost (2 clearBackground, 1 clearForeground)" in failure(worse, tmp_path / "baseline.json")
    text = failure(worse, tmp_path / "baseline.json", "FLAMR_clearForeground")
    assert "images street_4.png (1 lost) counted" in text
    assert "reasonable: height >= 50, visibility >= 0.65; LAMR with shared matches" in text
    assert_no_regression(Result.load(tmp_path / "baseline.json"), worse)


def test_new_ghosts_are_traced_to_their_image(tmp_path):
    before = from_files(tmp_path, PEOPLE, without(0), 10)
    now = from_files(tmp_path, PEOPLE, [*without(0), box(900, 0.99, image=7), box(990, 0.98, image=7)], 10)
    assert "0 -> 2 (+2 ghostDetections) images street_7.png (+2 false alarms) counted" in failure(now, before)


def test_a_pedestrian_who_falls_behind_the_false_positives_is_lost_at_any_scale_of_scores():
    people, ghosts = [person(0, ratios=None), person(100, ratios=None)], [box(900, 50), box(990, 40)]
    before, now = (score(people, [*ghosts, box(0, value)]) for value in (60, 30))
    assert "1 lost (1 missed)" in failure(now, before)


def test_ceilings():
    result = score(PEOPLE, without(0, 3, 6), 10)
    assert_lamr_at_most(result, 0.1)
    assert_lamr_at_most(result, 0.001, part="crowdOcclusion")
    with pytest.raises(AssertionError, match=r"LAMR is 0\.100, above the ceiling"):
        assert_lamr_at_most(result, 0.09)
    with pytest.raises(AssertionError, match=r"FLAMR_clearForeground is 0\.300"):
        assert_lamr_at_most(result, 0.1, part="clearForeground")
    with pytest.raises(InputError, match="fractions"):
        assert_lamr_at_most(result, 10)
    assert_metric(score(PEOPLE, [], 10), "FLAMR_clearForeground", at_most=1.000001)


def test_another_setting_is_not_comparable():
    assert 'setting was "reasonable"' in failure(score(PEOPLE, FOUND, 10, setting="all"), score(PEOPLE, FOUND, 10))


def test_noise_is_judged_on_the_images_that_hold_the_category():
    people = [each for row, each in enumerate(PEOPLE) if row % 3 or row == 0]
    before, now = score(people, FOUND[:3], 10), score(people, FOUND[1:3], 10)
    changes = compare(before, now)
    assert (changes["LAMR"].units, changes["FLAMR_clearForeground"].units) == (10, 1)
    assert changes["LAMR"].low <= changes["LAMR"].delta < changes["LAMR"].high
    assert_no_regression(now, before, noise_limit=0.5)
    assert "rests on 1 image" in failure(now, before, "FLAMR_clearForeground", noise_limit=1)
