import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import deteval
from support.oracles import assert_agrees, defined_mean, pycocotools_metrics, run_pycocotools
from support.scenes import coco_results, coco_scenes, coco_truth, score_coco, write_coco

pytestmark = pytest.mark.filterwarnings("ignore::deteval.InputWarning")


@given(coco_scenes())
def test_default_options(scene):
    assert_agrees(score_coco(*scene), pycocotools_metrics(*scene), 1e-12)


@given(coco_scenes())
def test_files_give_what_arrays_give(tmp_path_factory, scene):
    assert deteval.evaluate("coco", *write_coco(tmp_path_factory.mktemp("coco"), *scene)) == score_coco(*scene)


@given(coco_scenes())
def test_class_agnostic(scene):
    assert_agrees(score_coco(*scene, class_agnostic=True), pycocotools_metrics(*scene, useCats=0))


@given(coco_scenes())
def test_some_classes(scene):
    assert_agrees(score_coco(*scene, classes=["cat", 5]), pycocotools_metrics(*scene, catIds=[1, 5]))


@given(coco_scenes(), st.sampled_from([[0.05], [0.5, 1.0], np.linspace(0.05, 0.95, 19).tolist()]), st.integers(2, 3))
def test_other_thresholds_and_caps(scene, thresholds, cap):
    result = score_coco(*scene, iou_thresholds=thresholds, max_detections=[1, cap])
    theirs = run_pycocotools(*scene, iouThrs=np.array(thresholds), maxDets=[1, cap]).eval
    expected = {
        "AP": defined_mean(theirs["precision"][..., 0, 1]),
        "APm": defined_mean(theirs["precision"][..., 2, 1]),
        "AR1": defined_mean(theirs["recall"][..., 0, 0]),
        f"AR{cap}": defined_mean(theirs["recall"][..., 0, 1]),
    }
    assert_agrees(result, expected)


@given(coco_scenes())
def test_f1_counts_the_matches_of_pycocotools(scene):
    images = [image for image in run_pycocotools(*scene).evalImgs if image and image["aRng"] == [0, 1e10]]
    objects = sum(int((image["gtIgnore"] == 0).sum()) for image in images)
    judged = [
        (score, match > 0)
        for image in images
        for score, match, ignored in zip(image["dtScores"], image["dtMatches"][0], image["dtIgnore"][0], strict=True)
        if not ignored
    ]

    def f1(threshold):
        kept = [true for score, true in judged if score >= threshold]
        return 2 * sum(kept) / (len(kept) + objects) if objects else np.nan

    best = max((f1(score) for score, _ in judged), default=f1(0))
    assert_agrees(score_coco(*scene), {"F1": f1(0.5), "F1_best": best})


def test_an_image_so_crowded_that_boxes_are_swept_and_capped():
    random = np.random.default_rng(0)
    boxes = np.hstack([random.integers(0, 40, (400, 2)) * 10, random.integers(2, 12, (400, 2)) * 10])
    found = boxes + random.integers(-1, 2, boxes.shape) * 5
    truth = coco_truth([(1, 1, box) for box in boxes.tolist()])
    results = coco_results([(1, 1, box, round(random.random(), 2)) for box in found.tolist()])
    assert_agrees(score_coco(truth, results), pycocotools_metrics(truth, results))
