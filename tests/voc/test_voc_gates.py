import pytest

from deteval import InputWarning, Result, compare, evaluate
from pytest_deteval import assert_fscore_at_least, assert_map_at_least, assert_map_regression
from support.box_files import predictions_of, truth_of

BOX = (10, 10, 50, 50)
IMAGES = [f"{index:02}" for index in range(40)]
OBJECTS = [(image, "cat" if index < 30 else "traffic light", BOX) for index, image in enumerate(IMAGES)]
FOUND = [(*row, 0.99 - index / 100) for index, row in enumerate(OBJECTS)]


def score(detections):
    attributes = {image: {"night": image < "10"} for image in IMAGES}
    return evaluate("voc", truth_of(OBJECTS, IMAGES, attributes=attributes), predictions_of(detections))


def test_shorthands_take_a_class():
    result = score(FOUND[:35])
    assert_map_at_least(result, 0.75)
    assert_map_at_least(result, 1, part="cat")
    with pytest.raises(AssertionError, match="F1/traffic light"):
        assert_fscore_at_least(result, 0.7, part="traffic light")


def test_a_regression_against_a_stored_baseline_says_what_became_of_the_objects(tmp_path):
    score(FOUND).save(tmp_path / "baseline.json")
    assert Result.load(tmp_path / "baseline.json") == score(FOUND)
    renamed = [(image, "lynx", box, confidence) for image, _, box, confidence in FOUND[:6]]
    with pytest.warns(InputWarning, match="lynx"):
        worse = score(renamed + FOUND[9:])
    with pytest.raises(AssertionError) as failure:
        assert_map_regression(worse, tmp_path / "baseline.json")
    for part in ["1.000 -> 0.850", "cat -0.300", "9 lost (6 wrong class, 3 not detected)", "+6 wrong class"]:
        assert part in str(failure.value)
    worse.save(tmp_path / "worse.json")
    assert Result.load(tmp_path / "worse.json").slice(attributes={"night": True})["mAP"] == pytest.approx(0.1)


def test_the_bootstrap_rests_on_the_images_that_hold_a_class():
    comparison = compare(score(FOUND), score(FOUND[15:]), resamples=200)
    assert comparison["AP/cat"].low < -0.5 < comparison["AP/cat"].high < 0
    assert (comparison["AP/cat"].units, comparison["AP/traffic light"].units) == (30, 10)


def test_a_curve_holds_the_interpolated_precision():
    cat, light = score([FOUND[0], ("39", "cat", BOX, 0.985), *FOUND[1:3]]).curves()
    assert (cat.x.tolist(), cat.y.tolist()) == ([1 / 30, 2 / 30, 3 / 30], [1, 0.75, 0.75])
    assert (light.title, len(light.x)) == ("Precision and recall: traffic light", 0)
