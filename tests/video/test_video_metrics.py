"""Scenes that can be worked on paper, and the inputs on which the reference tools go wrong."""

import math

import numpy as np
import pytest

import deteval
from support.video import BOX, ELSEWHERE, evaluate, moved, predictions_of, seen, track, truth_of, write_images

PERFECT = track(range(40), speed=3) + track(range(5, 25), ELSEWHERE, id=2, label="dog")


@pytest.mark.parametrize(
    "metric", ["VmAP", "mAP", "mAP_VID", "LNmAP", "KFmAP", "VmAP_5", "VmAP_10", "VmAP_20", "VmAP_50"]
)
def test_a_perfect_detector_scores_one(metric):
    assert evaluate(PERFECT, seen(PERFECT))[metric] == pytest.approx(1)


def test_loaded_inputs_can_be_evaluated_again_and_at_every_threshold():
    truth, predictions = truth_of(PERFECT), predictions_of(seen(PERFECT))
    for threshold in [0.3, 0.3, *np.linspace(0.5, 0.95, 10)]:
        result = deteval.evaluate("video", truth, predictions, iou_threshold=threshold)
        assert (result["VmAP"], result["mAP"], result["AD"]) == (1, 1, 0)


def test_temporal_suppression_is_not_offered():
    with pytest.raises(deteval.InputError, match="no option 'nms_num_frames'"):
        evaluate(PERFECT, seen(PERFECT), nms_num_frames=3)


def test_a_long_still_view_counts_once():
    parked, passing = track(range(90)), track(range(10), ELSEWHERE, id=2)
    result = evaluate(parked + passing, seen(parked))
    assert (result["mAP"], result["VmAP"], result["LNmAP"]) == pytest.approx((0.9, 0.5, 0.5))
    counts = [result[f"{name}/car"] for name in ("TP", "FP", "FN", "VTP", "VFP", "VFN", "VR", "VP", "VF1")]
    assert counts == pytest.approx([90, 0, 10, 1, 0, 1, 0.5, 1, 2 / 3])


def test_a_share_of_the_set_must_be_found():
    result = evaluate(track(range(20)), seen(track(range(2))))
    assert [result[f"VmAP_{share}"] for share in (5, 10, 20, 50)] == [1, 1, 0, 0]


def test_the_first_box_that_fits_is_taken_as_in_the_authors_code():
    boxes = track([0]) + track([0], moved(BOX, 20), id=2)
    result = evaluate(boxes, [("a", 0, "car", 0.9, moved(BOX, 20)), ("a", 0, "car", 0.8, moved(BOX, -10))])
    assert (result["mAP"], result["VmAP"], result["mAP_VID"]) == (0.5, 0.5, 1)


def test_an_overlap_at_the_threshold_is_no_hit():
    found = [("a", 0, "car", 0.9, (10, 10, 34, 59))]
    result = evaluate(track([0]), found, iou_threshold=0.5)
    assert (result["mAP"], result["mAP_VID"]) == (0, 1)


def test_imagenet_forgives_more_of_a_small_box():
    small = (10, 10, 19, 19)
    result = evaluate(track([0], small), [("a", 0, "car", 0.9, moved(small, 6))])
    assert (result["mAP_VID"], result["mAP"]) == (1, 0)


def test_a_false_alarm_in_a_video_without_objects_counts():
    result = evaluate(track([0]), [("b", 0, "car", 0.95, BOX), *seen(track([0]))])
    assert (result["VmAP"], result["VmAP/a"]) == (0.5, 1)
    assert math.isnan(result["VmAP/b"])


@pytest.mark.parametrize(("first", "second", "expected"), [(BOX, ELSEWHERE, 1), (ELSEWHERE, BOX, 0.5)])
def test_equal_scores_keep_the_input_order(first, second, expected):
    result = evaluate(track([0]), [("a", 0, "car", 0.5, first), ("a", 0, "car", 0.5, second)])
    assert (result["mAP_VID"], result["mAP"]) == (expected, expected)


def test_every_score_counts_by_default():
    assert evaluate(PERFECT, seen(PERFECT, score=-3))["VmAP"] == 1


def test_no_detections_score_nothing_and_no_objects_are_undefined():
    result = evaluate(track([1, 2, 3]), [])
    assert (result["VmAP"], result["FN/car"], result["AD"], result["conf_max_f1/car"]) == (0, 3, 2, 1)
    assert math.isnan(result["KFmAP"])
    assert all(map(math.isnan, evaluate([], seen(track([0]))).metrics.values()))


@pytest.mark.parametrize(("found_in", "delay"), [(0, 0), (7, 7), (45, 30)])
def test_delay_without_any_false_alarm(found_in, delay):
    result = evaluate(track(range(50)), seen(track([found_in])))
    assert (result["AD"], result["AD_medium"]) == pytest.approx((delay, delay))
    assert math.isnan(result["AD_small"])


def test_delay_sees_the_last_frame_of_a_video():
    late = track([9], ELSEWHERE, id=2)
    truth = truth_of(track([5, 9]) + track([9], ELSEWHERE, id=2), sequence_lengths={"a": 10})
    # The last frame holds the one false alarm, which shuts out the weak early sighting at the two lowest rates.
    found = [("a", 5, "car", 0.2, BOX), *seen(late), ("a", 9, "car", 0.5, moved(BOX, 200))]
    result = deteval.evaluate("video", truth, predictions_of(found))
    assert result["AD"] == pytest.approx(6 / (2 / 3 + 4) - 1)


def sets(rows, **options):
    return evaluate(rows, [], **options)["VFN/car"]


@pytest.mark.parametrize(
    ("options", "last_joined"),
    [({}, 36), ({"gamma": 0}, 26), ({"set_criterion": "location_paper"}, 59)],
)
def test_how_far_a_box_may_move_in_one_set(options, last_joined):
    assert sets(track([0, 1], speed=last_joined), **options) == 1
    assert sets(track([0, 1], speed=last_joined + 1), **options) == 2


def test_time_frames_and_gaps_end_sets():
    assert [sets(track(range(length)), set_criterion="time") for length in (40, 41, 81)] == [1, 2, 3]
    assert sets(track(range(7)), set_criterion="frame") == 7
    assert sets(track([0, 1, 3])) == 2


@pytest.mark.parametrize(("criterion", "expected"), [("location", 2), ("appearance", 2), ("both", 3)])
def test_appearance_is_read_from_each_boxs_own_frame(tmp_path, criterion, expected):
    large = (0, 0, 150, 150)
    rows = track([0, 1, 2], large) + track([3], moved(large, 200))
    write_images(tmp_path, "a", [np.full((160, 400, 3), shade, np.uint8) for shade in (0, 10, 200, 200)])
    assert sets(rows, set_criterion=criterion, images=tmp_path) == expected


def test_other_images_make_another_ground_truth(tmp_path):
    rows, results = track([0, 1], (0, 0, 150, 150)), []
    for name, shade in {"same": 0, "again": 0, "changed": 200}.items():
        write_images(tmp_path / name, "a", [np.full((160, 160, 3), each, np.uint8) for each in (0, shade)])
        results.append(evaluate(rows, [], set_criterion="appearance", images=tmp_path / name))
    assert results[0].signature == results[1].signature != results[2].signature


def test_appearance_needs_every_image(tmp_path):
    with pytest.raises(deteval.InputError, match="Set `images`"):
        sets(track([0]), set_criterion="both")
    write_images(tmp_path, "a", [np.zeros((9, 9, 3), np.uint8)])
    with pytest.raises(deteval.InputError, match=r"000001\.png"):
        sets(track([0, 1]), set_criterion="both", images=tmp_path)


TWO_CLASSES = track([0]) + track([0], id=2, label="dog")
SCORED = [("a", 0, "car", 0.6, BOX), ("a", 0, "car", 0.3, ELSEWHERE), ("a", 0, "dog", 0.4, BOX)]


@pytest.mark.parametrize(
    ("min_score", "expected"),
    [
        (None, (1, 1, 1)),
        (0.4, (1, 0, 1)),
        ("5e-1", (1, 0, 0)),
        ([0.7, 0.4], (0, 0, 1)),
        ({"dog": 0.5}, (1, 1, 0)),
        ({0: 0.5, 1: 0.5}, (1, 0, 0)),
        ("max_f1", (1, 0, 1)),
        ("max_vf1", (1, 0, 1)),
    ],
)
def test_each_form_of_min_score(min_score, expected):
    result = evaluate(TWO_CLASSES, SCORED, min_score=min_score)
    assert (result["TP/car"], result["FP/car"], result["TP/dog"]) == expected
    assert (result["conf_max_f1/car"], result["conf_max_vf1/dog"]) == (0.6, 0.4)


def test_a_list_of_scores_follows_the_classes_as_named():
    result = evaluate(TWO_CLASSES, SCORED, classes=["dog", "car"], min_score=[0.1, 0.9])
    assert (result["TP/car"], result["TP/dog"]) == (0, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_score": [0.5]}, "1 score for 2 classes"),
        ({"min_score": [0.5, 0.5], "classes": ["car"]}, "2 scores for 1 class"),
        ({"min_score": {"cat": 0.5}}, "names 'cat'"),
        ({"min_score": "best"}, "'max_f1'"),
        ({"min_score": math.nan}, "not a finite"),
        ({"iou_threshold": 30}, "iou_threshold"),
        ({"set_criterion": "place"}, "set_criterion"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(deteval.InputError, match=message):
        evaluate(TWO_CLASSES, SCORED, **options)


def test_classes_leave_out_the_videos_without_them():
    rows = track([0]) + track([0], video="b", label="dog")
    found = [("b", 0, "car", 0.95, BOX), *seen(rows)]
    assert (evaluate(rows, found)["VmAP/car"], evaluate(rows, found, classes=["car"])["VmAP"]) == (0.5, 1)


def test_a_video_named_like_a_class_has_metrics_of_its_own():
    rows = track([0], video="car") + track([0], video="b")
    result = evaluate(rows, seen(rows[:1]))
    assert (result["VmAP/car"], result["VmAP/video car"], result["VmAP/b"]) == (0.5, 1, 0)


def test_a_result_shows_its_threshold_and_criterion():
    assert "IoU above 0.3, sets by location" in str(evaluate(PERFECT, []))
