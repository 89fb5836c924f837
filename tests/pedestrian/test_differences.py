"""Where the original tools go wrong or surprise. The documentation has the same list."""

import math

import pytest

from deteval import InputError
from pytest_deteval import assert_lamr_at_most, assert_metric, assert_no_regression
from support.pedestrian import AMBIGUOUS, IN_CROWD, box, from_files, person, score, street


def test_a_rate_below_the_first_point_has_a_miss_rate_of_one():
    result = score([person(0), person(100)], [box(900, 0.9), box(0, 0.8)], images=10)
    assert result["LAMR"] == pytest.approx(0.5 ** (5 / 9))


def test_sharing_turns_a_correct_match_false_and_the_result_says_so():
    scene = [person(0), person(8, ratios=IN_CROWD)], [box(8, 0.9), box(0, 0.8)]
    shared, unshared = score(*scene), score(*scene, share_matches=False)
    assert (shared["LAMR"], shared["FLAMR_clearBackground"], unshared["LAMR"]) == (0.5, 1e-6, 0)
    assert "LAMR with shared matches" in shared.title
    assert "the benchmark's LAMR" in unshared.title


def test_a_box_shared_by_two_of_one_category_is_credited_once():
    result = score([person(0), person(16), person(8, ratios=IN_CROWD)], [box(8, 0.9)], score_threshold=0.5)
    assert result["FLAMR_clearBackground"] == pytest.approx(0.500001, abs=1e-12)
    assert result["Missed_clearBackground"] == 0


def test_the_iou_threshold_is_applied():
    scene = [person(0)], [box(10, 0.9)]
    assert (score(*scene, iou_threshold=0.6)["LAMR"], score(*scene, iou_threshold=0.61)["LAMR"]) == (0, 1)


def test_the_ambiguity_factor_is_applied():
    scene = [person(0, ratios=AMBIGUOUS)], [box(0, 0.9)]
    assert score(*scene)["FLAMR_ambiguousOcclusion"] == score(*scene, ambiguity_factor=1)["FLAMR_clearBackground"]


def test_an_empty_category_is_undefined_and_passes_no_gate():
    before, now = (score([person(0)], [box(0, 0.9)], score_threshold=0.5) for _ in range(2))
    for name in ("FLAMR_envOcclusion", "FLAMRH_envOcclusion", "Missed_envOcclusion"):
        with pytest.raises(AssertionError, match="undefined"):
            assert_metric(now, name, at_most=1)
        with pytest.raises(AssertionError, match="undefined"):
            assert_no_regression(now, before, name)


@pytest.mark.parametrize("rescale", [lambda value: 100 * value, lambda value: value - 5])
def test_only_the_order_of_scores_matters(rescale):
    people, detections = [person(0), person(8, ratios=IN_CROWD)], [box(900, 0.95), box(8, 0.9)]
    rescaled = score(people, [each | {"score": rescale(each["score"])} for each in detections], images=100)
    assert rescaled == score(people, detections, images=100)
    assert rescaled["FLAMR_clearBackground"] == 1e-6


def test_detections_need_only_the_documented_keys(tmp_path):
    detection = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 40, 100], "score": 0.9}
    assert from_files(tmp_path, [person(0)], [detection])["LAMR"] == 0


def test_annotation_ids_affect_nothing(tmp_path):
    people, found = street(2)
    assert from_files(tmp_path, [each | {"id": 0} for each in people], found, 2) == score(people, found, 2)


def test_no_detection():
    result = score([person(0)], [])
    assert (result["LAMR"], result["minMR"], result["FPPI"], result["CatFPPI_ghostDetections"]) == (1, 1, 0, 0)


def test_one_detection():
    true, false = (score([person(0), person(100)], [box(x, 0.9)], images=4) for x in (0, 900))
    assert (true["LAMR"], true["FPPI"], false["LAMR"], false["FPPI"]) == (0.5, 0, 1, 0.25)


@pytest.mark.parametrize("people", [[], [person(0, ignore=1)]])
def test_nobody_to_find(people):
    result = score(people, [box(900, 0.9)])
    assert all(map(math.isnan, result.metrics.values()))
    with pytest.raises(AssertionError, match="undefined"):
        assert_lamr_at_most(result, 1)


def test_the_class_named_ignore_holds_ignore_regions(tmp_path):
    detections, region = [box(500, 0.9), box(0, 0.8)], {"image_id": 1, "category_id": 0, "bbox": [400, 0, 300, 300]}
    by_class = from_files(tmp_path, [person(0), region], detections)
    assert by_class["FPPI"] == 0
    assert by_class == score([person(0), person(0, bbox=region["bbox"], ignore=1)], detections)


@pytest.mark.parametrize("setting", [0, 1, 4, "0", "All"])
def test_a_setting_goes_by_name(setting):
    with pytest.raises(InputError, match=r"all_50_visible +height >= 50, visibility >= 0\.2"):
        score([person(0)], [], setting=setting)
