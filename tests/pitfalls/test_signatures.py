"""Ground truths that give different numbers must not share a signature."""

import numpy as np
import pytest

from deteval import GroundTruth, Predictions, evaluate

MASKS = np.zeros((2, 8, 8), bool)
MASKS[0, :4], MASKS[1, 4:] = True, True
BOXES = np.array([[0, 0, 8, 4], [0, 4, 8, 4]])


@pytest.mark.filterwarnings("ignore::deteval.InputWarning")
@pytest.mark.parametrize(("protocol", "options"), [("mot", {"benchmark": "custom"}), ("robmots", {})])
def test_swapping_the_names_of_two_classes_makes_another_ground_truth(protocol, options):
    def rows(count):
        shapes = {"masks": MASKS[:count]} if protocol == "robmots" else {"boxes": BOXES[:count], "box_format": "xywh"}
        numbers = [1, 2][:count]
        return {"sequences": ["a"] * count, "frames": [1] * count, "track_ids": numbers, "labels": numbers, **shapes}

    def scored(classes):
        truth = GroundTruth.from_arrays(**rows(2), classes=classes)
        return evaluate(protocol, truth, Predictions.from_arrays(**rows(1)), classes=["hen"], **options)

    found, missed = scored({1: "hen", 2: "pig"}), scored({1: "pig", 2: "hen"})
    assert found["HOTA"] > missed["HOTA"] == 0
    assert "the ground truth differs" in found.signature.differences(missed.signature)[0]
