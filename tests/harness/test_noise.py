import pytest
from scipy.stats import binom

from pytest_deteval import assert_no_regression
from support.gates import BOX, IMAGES, TRUTH, failure_of, finding
from support.scenes import Detectors, coco_results, coco_truth, score_coco, score_mot, walker

NOISY = {"metrics": "Recall", "tolerance": 0.01, "noise_limit": 0.5}


def finding_in(images):
    return score_coco(TRUTH, coco_results([(image, 1, BOX, 1 - image / 100) for image in images]))


def test_a_fall_that_sampling_explains_passes_up_to_the_limit():
    before, after = finding_in(IMAGES[:15]), finding_in(IMAGES[6:])
    assert_no_regression(after, before, **NOISY)
    assert "Recall regressed" in failure_of(assert_no_regression, after, before, **NOISY | {"noise_limit": 0.04})


def test_a_steady_fall_fails_within_the_limit():
    assert "more than sampling noise" in failure_of(assert_no_regression, finding(12), finding(20), **NOISY)


def test_too_few_units_fail():
    before, after = (finding(found).slice(units=[1, 2, 3, 20]) for found in (20, 19))
    assert "4 images, too few" in failure_of(assert_no_regression, after, before, **NOISY)


def test_one_sequence_or_a_class_in_one_image_is_too_few():
    def tracked(last):
        return score_mot({name: (9, walker(1, range(1, 10)), walker(1, range(1, last))) for name in "abcdef"})

    assert "1 sequence, too few" in failure_of(assert_no_regression, tracked(9), tracked(10), "HOTA/*", noise_limit=1)
    truth = coco_truth([(1, 2, BOX)], IMAGES)
    before, after = (score_coco(truth, coco_results([(1, 2, box, 0.9)])) for box in (BOX, (10, 10, 100, 80)))
    assert "1 image, too few" in failure_of(assert_no_regression, after, before, "AP/*", noise_limit=1)


def test_without_evidence_noise_excuses_nothing(tmp_path):
    path = tmp_path / "baseline.json"
    finding(20).save(path)
    assert_no_regression(finding(19), path, **NOISY)
    next(tmp_path.glob("*.npz")).unlink()
    assert_no_regression(finding(19), path, "Recall", tolerance=0.05)
    assert "noise cannot be judged" in failure_of(assert_no_regression, finding(19), path, **NOISY)


def alarms(trials, images, classes, recall):
    count = 0
    for seed in range(trials):
        detectors = Detectors(images, classes, seed)
        try:
            assert_no_regression(detectors.run(recall), detectors.run(), ["AP", "AP/*"], noise_limit=1)
        except AssertionError:
            count += 1
    return count


@pytest.mark.slow
@pytest.mark.parametrize(("trials", "images", "classes"), [(100, 12, 1), (100, 100, 8), (20, 600, 80)])
def test_equally_good_models_raise_at_most_five_percent_false_alarms(trials, images, classes):
    assert alarms(trials, images, classes, recall=1) <= binom.ppf(0.95, trials, 0.05)


@pytest.mark.slow
def test_a_worse_model_is_caught():
    assert alarms(20, 300, 8, recall=0.85) == 20
