"""The real supervision."""

import numpy as np
import pytest

from deteval import GroundTruth, Predictions, evaluate
from support.perfect_runs import BOXES, PLACE, PROTOCOLS, perfect_run

sv = pytest.importorskip("supervision")


def named(names, class_id, **more):
    boxes = np.array([[50.0 * len(name), 0, 50 * len(name) + 40, 40] for name in names])
    return sv.Detections(boxes, class_id=np.array(class_id), data={"class_name": np.array(names)}, **more)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_detections_give_what_arrays_give_and_are_left_alone(protocol, tmp_path):
    run = perfect_run(protocol, tmp_path)
    entries, places = run.per_image()
    corners = np.hstack([BOXES[:, :2], BOXES[:, :2] + BOXES[:, 2:]])
    detections = [
        sv.Detections(
            sv.mask_to_xyxy(entry["masks"]) if "masks" in entry else corners[place == PLACE],
            mask=entry.get("masks"),
            confidence=entry["scores"],
            tracker_id=entry.get("track_ids"),
            **({"data": {"class_name": entry["labels"]}} if "mods" in protocol else {"class_id": entry["labels"]}),
        )
        for place, entry in enumerate(entries, 1)
    ]
    before = detections[0].xyxy.copy()
    assert run.score(Predictions.from_images(detections, **places | {"box_format": None})) == run.score()
    assert (detections[0].xyxy == before).all()


def test_classes_are_paired_by_name_where_both_sides_have_names():
    truth = GroundTruth.from_images([named(["cat", "horse"], [0, 1]), sv.Detections.empty()])
    found = named(["cat", "horse"], [1, 0], confidence=np.array([0.9, 0.8]))
    assert evaluate("coco", truth, Predictions.from_images([found, sv.Detections.empty()]))["AP"] == pytest.approx(1)


def test_a_tracker_that_gives_empty_detections():
    place = {"sequences": "a", "frames": [1, 2]}
    seen = sv.Detections(np.array([[0.0, 0, 9, 9]]), tracker_id=np.array([5]))
    truth = GroundTruth.from_images([seen, seen], **place)
    assert evaluate("mot", truth, Predictions.from_images([sv.Detections.empty(), seen], **place))["MOTA"] == 0.5
