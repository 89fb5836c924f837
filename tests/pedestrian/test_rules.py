"""Scenes that can be worked on paper."""

import pytest

from deteval import InputError, InputWarning
from support.pedestrian import AMBIGUOUS, BEHIND_CAR, CLEAR, IN_CROWD, box, person, score
from support.pedestrian_oracle import FALSE, MISSES


def category_of(annotation, **options):
    result = score([annotation], [], **options)
    (name,) = [name for name in MISSES if result[f"FLAMR_{name}"] > 0]
    return name


def test_lamr_is_the_geometric_mean_of_nine_miss_rates():
    people = [person(100 * n) for n in range(4)]
    result = score(people, [box(0, 0.9), box(900, 0.8), box(100, 0.7), box(950, 0.6)], images=10)
    # The first false positive makes 0.1 per image, which the fifth sampled rate allows.
    assert result["LAMR"] == pytest.approx((0.75**4 * 0.5**5) ** (1 / 9))
    assert (result["minMR"], result["FPPI"], result["CatFPPI_ghostDetections"]) == (0.5, 0.1, 0.1)
    assert result["FLAMR_scaleErrors"] == 0.5
    assert len(result.metrics) == 19
    assert {result.declaration(name).better for name in result} == {"lower"}


def test_a_category_runs_from_a_millionth_to_just_above_one():
    result = score([person(0, 200), person(100)], [box(0, 0.9, 200)])
    assert result["FLAMR_clearForeground"] == 1e-6
    assert result["FLAMR_clearBackground"] == result.declaration("FLAMR_clearBackground").high == 1 + 1e-6


@pytest.mark.parametrize(
    ("ratios", "height", "options", "expected"),
    [
        (CLEAR, 190, {}, "clearForeground"),
        (CLEAR, 189, {}, "clearBackground"),
        (CLEAR, 189, {"foreground_height": 189}, "clearForeground"),
        ((0.6, 0.9, 0.9), 100, {}, "clearBackground"),
        ((0.6, 0.9, 0.9), 100, {"visible_threshold": 0.61}, "ambiguousOcclusion"),
        ((0.1, 0.7, 0), 200, {}, "clearForeground"),
        ((0.1, 0.7, 0), 200, {"env_threshold": 0.69}, "envOcclusion"),
        ((0.1, 0, 0.5), 100, {}, "clearBackground"),
        ((0.1, 0, 0.5), 100, {"crowd_threshold": 0.49}, "crowdOcclusion"),
        (BEHIND_CAR, 200, {}, "envOcclusion"),
        (IN_CROWD, 200, {}, "crowdOcclusion"),
        (AMBIGUOUS, 200, {}, "ambiguousOcclusion"),
    ],
)
def test_categories_of_pedestrians(ratios, height, options, expected):
    assert category_of(person(0, height, ratios=ratios), **options) == expected


@pytest.mark.parametrize(
    ("bbox", "options", "expected"),
    [
        ([0, 0, 40, 100], {}, "scaleErrors"),
        ([19, 40, 10, 40], {}, "scaleErrors"),
        ([24, 40, 0, 40], {}, "scaleErrors"),
        ([19.5, 40, 10, 40], {}, "ghostDetections"),
        ([19.5, 40, 10, 40], {"center_offset": 0.3}, "scaleErrors"),
        ([23, 0, 40, 100], {}, "localizationErrors"),
        ([24, 0, 40, 100], {}, "ghostDetections"),
        ([24, 0, 40, 100], {"localization_iou": 0.2}, "localizationErrors"),
    ],
)
def test_categories_of_false_positives(bbox, options, expected):
    result = score([person(0), person(500)], [box(0, 0.9), box(0, 0.8, bbox=bbox), box(500, 0.7)], **options)
    assert {name: result[f"CatFPPI_{name}"] for name in FALSE} == {name: name == expected for name in FALSE}


@pytest.mark.parametrize(
    ("options", "counted"),
    [
        ({}, 2),
        ({"setting": "reasonable_small"}, 1),
        ({"setting": "heavy"}, 2),
        ({"setting": "all"}, 4),
        ({"setting": "all_50"}, 4),
        ({"setting": "all_50_visible"}, 3),
        ({"visibility_range": [0.9, None]}, 1),
        ({"setting": "all", "height_range": (20, 49)}, 1),
    ],
)
def test_both_ends_of_a_setting_count(options, counted):
    measures = [(75, 0.65), (76, 1), (50, 0.2), (50, 0), (20, 1), (19, 1)]
    people = [person(100 * n, height, vis_ratio=visible) for n, (height, visible) in enumerate(measures)]
    assert score(people, [], score_threshold=0, **options)["Missed"] == counted


def test_the_stated_height_decides_and_not_the_box():
    assert category_of(person(0) | {"height": 200}) == "clearForeground"


@pytest.mark.parametrize("region", [{"ignore": 1}, {"vis_ratio": 0.1}])
def test_an_ignored_box_absorbs_whatever_lies_half_within_it(region):
    people = [person(0), person(0, bbox=[500, 0, 400, 400], **region)]
    result = score(people, [box(480, 0.9), box(600, 0.8), box(479, 0.7), box(0, 0.6)])
    assert (result["minMR"], result["FPPI"]) == (0, 1)


@pytest.mark.parametrize(("height", "false"), [(39.9, 0), (40, 1), (93.7, 1), (93.75, 0)])
def test_detections_far_from_the_settings_heights_take_no_part(height, false):
    detections = [box(500, 0.9, height), box(0, 0.5, 60)]
    assert score([person(0, 60)], detections, setting="reasonable_small")["FPPI"] == false


def test_the_cap_comes_before_the_height_filter():
    tiny = [box(500 + n, 0.9, 10) for n in range(1000)]
    assert score([person(0)], [*tiny[1:], box(0, 0.5)])["minMR"] == 0
    with pytest.warns(InputWarning, match="1 detection left out"):
        assert score([person(0)], [*tiny, box(0, 0.5)])["minMR"] == 1


def test_on_equal_overlap_the_later_pedestrian_is_taken():
    result = score([person(0), person(10, ratios=BEHIND_CAR)], [box(5, 0.9)], score_threshold=0)
    assert (result["Missed_clearBackground"], result["Missed_envOcclusion"]) == (1, 0)


def test_other_classes_are_dropped_on_both_sides():
    people = [person(0), person(100, category_id=2)]
    result = score(people, [box(100, 0.9), box(500, 0.8, category_id=2), box(0, 0.7)])
    assert (result["minMR"], result["FPPI"], result["CatFPPI_ghostDetections"]) == (0, 1, 1)


def test_plain_ground_truth_gives_nine_metrics_and_the_benchmarks_lamr():
    result = score([person(0, ratios=None)], [box(0, 0.9)])
    assert len(result.metrics) == 9
    assert result.title.endswith("(reasonable: height >= 50, visibility >= 0.65; the benchmark's LAMR)")


def test_a_custom_range_is_shown_and_has_one_signature():
    scene = [person(0)], [box(0, 0.9)]
    assert "custom: height 60 to 120, visibility >= 0.65" in str(score(*scene, height_range=[60, 120]))
    assert score(*scene, height_range=(50, float("inf"))).signature == score(*scene).signature


@pytest.mark.parametrize(
    "options",
    [
        {"height_range": [75, 50]},
        {"height_range": [float("nan"), None]},
        {"visibility_range": [65, None]},
        {"visibility_range": [0, 65]},
        {"ambiguity_factor": 1.1},
        {"iou_threshold": 0},
        {"env_threshold": float("nan")},
        {"score_threshold": float("nan")},
    ],
    ids=str,
)
def test_senseless_options_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        score([person(0)], [], **options)
