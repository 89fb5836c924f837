"""Gates, slices, resampling and storage for masks and keypoints."""

import numpy as np
import pytest

import deteval
from deteval import GroundTruth, Predictions, Result
from deteval.protocols import find_protocol
from pytest_deteval import assert_no_regression
from support.masks import rectangle
from support.oracles import assert_agrees

pytestmark = pytest.mark.parametrize("iou_type", ["segm", "keypoints"])
SHIFTS = np.array([0, 2, 5, 9, 14, 30])


def scored(iou_type, shifts):
    """One object of 40 x 40 pixels an image, found `shifts` pixels to its right."""

    def shapes(lefts):
        if iou_type == "segm":
            return {"masks": [rectangle(left, 0, 40, 40, (50, 80)) for left in lefts]}
        return {"keypoints": [[[left / 2 + point, 2 * point] for point in range(17)] for left in lefts]}

    rows = {"image_ids": np.arange(len(shifts)), "labels": ["person"] * len(shifts)}
    boxes = {"boxes": [[0, 0, 40, 40]] * len(shifts), "box_format": "xywh"}
    truth = GroundTruth.from_arrays(**rows, **boxes, **shapes(0 * shifts))
    predictions = Predictions.from_arrays(**rows, scores=0.6 + shifts % 7 / 20, **shapes(shifts))
    return deteval.evaluate("coco", truth, predictions, iou_type=iou_type)


def test_weights_equal_repeating_the_images(iou_type):
    whole, weights = scored(iou_type, SHIFTS), np.int32([[2, 0, 1, 3, 0, 1]])
    coco = find_protocol("coco")
    weighted = coco.summarize(whole.evidence, coco.parse_options({"iou_type": iou_type}), weights)
    assert 0 < weighted["AP"][0] < 1
    assert_agrees(scored(iou_type, SHIFTS.repeat(weights[0])), {name: values[0] for name, values in weighted.items()})


def test_a_slice_equals_its_images_alone(iou_type):
    assert_agrees(scored(iou_type, SHIFTS).slice(pattern="[0-2]"), scored(iou_type, SHIFTS[:3]).metrics)


@pytest.mark.filterwarnings("ignore:.*every score is")
def test_a_saved_baseline_explains_a_regression(iou_type, tmp_path):
    scored(iou_type, 0 * SHIFTS).save(tmp_path / "baseline.json")
    baseline, worse = Result.load(tmp_path / "baseline.json"), scored(iou_type, SHIFTS)
    assert deteval.compare(baseline, worse)["AP"].high < 0
    measure = {"segm": "IoU", "keypoints": "OKS"}[iou_type]
    with pytest.raises(AssertionError, match=f"at {measure} 0.5") as failure:
        assert_no_regression(worse, baseline)
    assert "badly placed" in str(failure.value)
