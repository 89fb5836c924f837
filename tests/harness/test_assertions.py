import math

import pytest

import deteval
from deteval import InputError
from pytest_deteval import (
    assert_fscore_at_least,
    assert_fscore_regression,
    assert_hota_at_least,
    assert_hota_regression,
    assert_lamr_at_most,
    assert_map_at_least,
    assert_map_regression,
    assert_matches_reference,
    assert_metric,
    assert_no_regression,
)
from support.gates import BOX, IMAGES, TRUTH, failure_of, finding, results_finding
from support.scenes import coco_results, coco_truth, score_coco, score_mot, walker

FRAMES = range(1, 5)


def tracked(*predicted):
    return score_mot({"a": (4, walker(1, FRAMES), [row for rows in predicted for row in rows])})


def test_floors_and_ceilings_include_their_ends():
    assert_metric(finding(16), "Recall", at_least=0.8, at_most=0.8)
    assert_map_at_least(finding(20), 1.0)
    assert "Recall is 0.8000, below the floor of 0.8001" in failure_of(
        assert_metric, finding(16), "Recall", at_least=0.8001
    )
    assert "above the ceiling of 0.7" in failure_of(assert_metric, finding(16), "Recall", at_most=0.7)


@pytest.mark.parametrize("protocol", ["coco", "voc"])
def test_a_glob_passes_over_a_class_without_objects_but_not_one_without_detections(protocol):
    def detecting(*labels):
        place = {"image_ids": [1] * len(labels), "boxes": [BOX] * len(labels), "box_format": "xywh"}
        predictions = deteval.Predictions.from_arrays(**place, labels=labels, scores=[0.9, 0.8][: len(labels)])
        return deteval.evaluate(protocol, truth, predictions)

    truth = deteval.GroundTruth.from_arrays(
        image_ids=[1, 1], boxes=[BOX, BOX], box_format="xywh", labels=[0, 1], classes=["cat", "dog", "yak"]
    )
    assert_metric(detecting(0, 1), "Precision/*", at_least=0.9)
    assert failure_of(assert_metric, detecting(0), "Precision/*", at_least=0.9).startswith("Precision/dog cannot pass")


def test_shorthands_name_each_protocols_metric():
    switched = tracked(walker(1, [1, 2]), walker(2, [3, 4]))
    assert failure_of(assert_fscore_at_least, finding(10), 0.7).startswith("F1 is 0.667")
    assert failure_of(assert_fscore_at_least, finding(10), 0.7, part="cat").startswith("F1/cat is")
    assert failure_of(assert_fscore_at_least, switched, 0.7).startswith("IDF1 is 0.500")
    assert failure_of(assert_hota_at_least, switched, 0.8).startswith("HOTA is 0.707")
    assert failure_of(assert_hota_regression, switched, tracked(walker(1, FRAMES))).startswith("HOTA regressed")
    assert failure_of(assert_map_regression, finding(10), finding(11)).startswith("AP regressed")
    assert failure_of(assert_fscore_regression, finding(10), finding(11)).startswith("F1 regressed")
    with pytest.raises(InputError, match="coco has no lamr"):
        assert_lamr_at_most(finding(10), 0.5)


def test_a_fall_of_exactly_the_tolerance_passes_and_any_more_fails():
    assert_no_regression(finding(15), finding(16), "Recall", tolerance=0.05)
    assert_no_regression(finding(17), finding(16))
    text = failure_of(assert_no_regression, finding(15), finding(16), "Recall", tolerance=0.04999)
    assert "0.80000 -> 0.75000 (-0.05000, allowed -0.04999" in text


def test_each_metric_has_its_own_direction_and_tolerance():
    steady, switched = tracked(walker(1, FRAMES)), tracked(walker(1, [1, 2]), walker(2, [3, 4]))
    assert_no_regression(steady, switched, "IDSW")
    assert_no_regression(switched, steady, tolerance={"IDSW": 1, "HOTA": 0.3})
    assert "IDSW regressed: 0 -> 1 (+1, allowed 0" in failure_of(assert_no_regression, switched, steady, "IDSW")


def test_a_glob_fails_on_a_metric_that_is_gone():
    result = finding(16)
    baseline = deteval.Result(result.signature, result.metrics | {"AP/yak": 0.5, "AP/gnu": None}, result.evidence)
    assert_no_regression(result, baseline, "Recall/*")
    text = failure_of(assert_no_regression, result, baseline, "AP/*", noise_limit=0.9)
    assert text.startswith("AP/yak cannot pass (it was 0.500): it is gone\n ")
    assert "gnu" not in text


def test_a_full_name_goes_before_a_glob():
    assert_no_regression(finding(15), finding(16), tolerance={"Recall/cat": 0.1, "Recall/*": 0})


def test_tolerances_work_below_zero():
    bad, worse = tracked(walker(1, [1], x=500)), tracked(walker(1, [1, 2], x=500))
    assert_no_regression(worse, bad, "MOTA", tolerance=0.25)
    assert "-0.250 -> -0.500" in failure_of(assert_no_regression, worse, bad, "MOTA", tolerance=0.2)


def test_every_broken_metric_is_listed():
    names = ["AP", "AP50", "AP75", "APl", "AR1", "AR10", "Recall", "AP/cat"]
    text = failure_of(assert_no_regression, finding(10), finding(20), names)
    assert all(f"{name} " in text for name in names)


def test_an_undefined_metric_never_passes():
    for bound in ({"at_least": 0}, {"at_most": 1}):
        assert "AP/dog cannot pass: it is undefined" in failure_of(assert_metric, finding(16), "AP/dog", **bound)
    assert "undefined" in failure_of(assert_no_regression, finding(16), finding(16), "AP/dog")
    assert "undefined" in failure_of(assert_no_regression, finding(16), finding(16), "AP/d*")
    assert "(it was 1.000): it is undefined" in failure_of(assert_no_regression, finding(0), finding(16), "Precision*")
    assert_no_regression(finding(16), finding(16), "AP/*")


def test_a_ground_truth_without_objects_passes_no_gate():
    nothing = [score_coco(coco_truth([]), []) for _ in range(2)]
    assert "undefined" in failure_of(assert_no_regression, *nothing)
    assert "undefined" in failure_of(assert_matches_reference, *nothing)
    assert "no object to score" in failure_of(
        assert_hota_regression, *(score_mot({"a": (4, [], [])}) for _ in range(2))
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metrics": "mAP"}, "No metric of coco matches 'mAP'. Did you mean 'AP'"),
        ({"metrics": ["AP", "AP/cow*"]}, "matches 'AP/cow"),
        ({"metrics": []}, "No metric is named"),
        ({"metrics": "F1_best_threshold"}, "neither better"),
        ({"tolerance": 2}, "could never fail"),
        ({"tolerance": -0.01}, "positive size"),
        ({"tolerance": math.nan}, "finite number"),
        ({"tolerance": 0.1, "noise_limit": 0.01}, "below the tolerance"),
        ({"tolerance": 0.002, "noise_limit": 2}, "2 points are 0.02"),
    ],
)
def test_a_mistaken_gate_is_an_error(arguments, message):
    with pytest.raises(InputError, match=message):
        assert_no_regression(finding(16), finding(16), **arguments)


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ({"at_least": 55}, "55% is 0.55"),
        ({"at_most": 55}, "outside the range"),
        ({"at_least": -1}, "outside"),
        ({}, "never fail"),
    ],
)
def test_a_mistaken_threshold_is_an_error(bounds, message):
    with pytest.raises(InputError, match=message):
        assert_metric(finding(16), "AP", **bounds)


@pytest.mark.parametrize("assertion", [assert_no_regression, assert_matches_reference])
def test_the_original_may_be_among_the_runs_that_are_held_to_it(assertion):
    original, export = finding(16), finding(12)
    assertion(original, original)
    assert "AP" in failure_of(assertion, export, original)


@pytest.mark.parametrize("assertion", [assert_no_regression, assert_matches_reference])
def test_another_signature_fails_and_says_which_part(assertion):
    moved = coco_truth([(image, 1, (11, 10, 100, 100)) for image in IMAGES], IMAGES)
    assert "max_detections was [1, 10, 100] and is [1, 5]" in failure_of(
        assertion, finding(20, max_detections=5), finding(20)
    )
    assert "ground truth differs" in failure_of(assertion, score_coco(moved, results_finding(20)), finding(20))
    assert "slice holds other" in failure_of(assertion, finding(20).slice(units=[1]), finding(20))
    assert "protocol was coco and is mot" in failure_of(assertion, tracked(walker(1, FRAMES)), finding(20))


def test_a_baseline_given_as_a_path(tmp_path):
    path = tmp_path / "baseline.json"
    assert "There is no baseline" in failure_of(assert_no_regression, finding(16), path)
    finding(16).save(path)
    assert_no_regression(finding(16), str(path))
    assert "AP regressed" in failure_of(assert_no_regression, finding(15), path)
    path.write_text("{")
    assert "cannot be read" in failure_of(assert_no_regression, finding(16), path)


def test_a_reference_is_locked_in_both_directions():
    assert_matches_reference(finding(16), finding(16))
    assert "AP changed: 0.802 -> 0.851" in failure_of(assert_matches_reference, finding(17), finding(16))
    fuller = finding(16)
    fuller.metrics["AP90"] = 0.5
    assert "AP90 cannot pass (it was 0.500): it is gone" in failure_of(assert_matches_reference, finding(16), fuller)


def test_a_failure_repeats_the_warnings():
    with pytest.warns(deteval.InputWarning):
        result = score_coco(TRUTH, coco_results([(1, 1, [value / 640 for value in BOX], 0.9)]))
    assert "look normalised" in failure_of(assert_map_at_least, result, 0.5)
