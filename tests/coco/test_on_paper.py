import math

import pytest

import deteval
from support.scenes import coco_results, coco_truth, score_coco

LEFT, RIGHT, ELSEWHERE = (0, 0, 100, 100), (200, 0, 100, 100), (400, 300, 50, 50)
TWO_CATS = coco_truth([(1, 1, LEFT), (1, 1, RIGHT)])


def test_a_false_alarm_between_two_hits():
    result = score_coco(TWO_CATS, coco_results([(1, 1, LEFT, 0.9), (2, 1, ELSEWHERE, 0.6), (1, 1, RIGHT, 0.4)]))
    assert result["AP"] == pytest.approx((51 + 50 * 2 / 3) / 101)
    assert (result["AR1"], result["AR10"]) == (0.5, 1)
    assert (result["Precision"], result["Recall"], result["F1"]) == (0.5, 0.5, 0.5)
    assert (result["F1_best"], result["F1_best_threshold"]) == (0.8, 0.4)


def test_f1_has_thresholds_of_its_own():
    results = coco_results([(1, 1, LEFT, 0.3), (1, 1, (200, 0, 100, 40), 0.2)])
    assert score_coco(TWO_CATS, results)["F1"] == 0
    assert score_coco(TWO_CATS, results, score_threshold=0.2)["F1"] == 0.5
    assert score_coco(TWO_CATS, results, score_threshold=0.2, f1_iou_threshold=0.4)["F1"] == 1


def test_a_class_without_objects_is_undefined_but_its_false_alarms_lower_precision():
    result = score_coco(TWO_CATS, coco_results([(1, 1, LEFT, 0.9), (1, 2, RIGHT, 0.8)]))
    assert math.isnan(result["AP/dog"])
    assert math.isnan(result["APs"])
    assert result["AP"] == result["AP/cat"] == pytest.approx(51 / 101)
    assert (result["Precision"], result["Precision/cat"]) == (0.5, 1)


def test_no_detections_score_zero():
    result = score_coco(TWO_CATS, [])
    assert (result["AP"], result["AR100"], result["Recall"], result["F1"], result["F1_best"]) == (0, 0, 0, 0, 0)
    assert math.isnan(result["Precision"])


def test_no_objects_leave_everything_undefined():
    result = score_coco(coco_truth([]), coco_results([(1, 1, LEFT, 0.9)]))
    assert all(map(math.isnan, result.metrics.values()))


def test_the_cap_applies_to_every_metric_and_is_announced():
    boxes = [(5 * step, 0, 4, 4) for step in range(120)]
    truth = coco_truth([(1, 1, box) for box in boxes])
    results = coco_results([(1, 1, box, 1 - step / 200) for step, box in enumerate(boxes)])
    with pytest.warns(deteval.InputWarning, match="20 detections left out"):
        assert score_coco(truth, results)["AR100"] == pytest.approx(100 / 120)
    raised = score_coco(truth, results, max_detections=300)
    assert (raised["AP"], raised["AR300"]) == pytest.approx((1, 1))
    assert raised == score_coco(truth, results, max_detections=[1, 10, 300])


def test_classes_that_share_a_name_keep_a_metric_each():
    truth = coco_truth([(1, 1, LEFT), (1, 2, RIGHT)], classes={1: "cell", 2: "cell"})
    result = score_coco(truth, coco_results([(1, 1, LEFT, 0.9)]))
    assert (result["AP/cell#1"], result["AP/cell#2"]) == pytest.approx((1, 0))


def test_scores_that_differ_in_their_last_bit_are_told_apart():
    low, high = 0.5, math.nextafter(0.5, 1)
    truth = coco_truth([(1, 1, LEFT)])
    assert score_coco(truth, coco_results([(1, 1, ELSEWHERE, low), (1, 1, LEFT, high)]))["AP"] == pytest.approx(1)
    assert score_coco(truth, coco_results([(1, 1, LEFT, low), (1, 1, ELSEWHERE, high)]))["AP"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_detection": 5}, "no option 'max_detection'. Did you mean 'max_detections'"),
        ({"iou_thresholds": [50]}, "iou_thresholds.*<= 1"),
        ({"max_detections": 0}, "max_detections.*>= 1"),
        ({"classes": ["cow"]}, "names 'cow'"),
        ({"score_threshold": math.nan}, "not a finite number"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(deteval.InputError, match=message):
        score_coco(TWO_CATS, [], **options)
