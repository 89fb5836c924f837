"""`coco` with iou_type="keypoints"."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import deteval
from deteval import GroundTruth, InputError, InputWarning, Predictions
from deteval.formats import coco_shapes, json_file
from support.masks import dataset, evaluate_files, result
from support.oracles import assert_agrees, pycocotools_metrics

NAMES = ["AP", "AP50", "AP75", "APm", "APl", "AR", "AR50", "AR75", "ARm", "ARl"]
POSE = {"keypoints": [5, 5, 2] * 17}


def random_scene(seed, points):
    rng = np.random.default_rng(seed)
    annotations, results = [], []
    for _ in range(rng.integers(1, 10)):
        place = {"image_id": int(rng.integers(1, 3)), "category_id": int(rng.integers(1, 3))}
        corner, side = rng.uniform(0, 60, 2), int(rng.choice([20, 32, 60, 96, 120]))
        pose = corner + rng.uniform(0, side, (points, 2))
        flags = rng.integers(0, 3, points) * (rng.random() < 0.8)
        annotations.append(
            place
            | {"keypoints": np.column_stack([pose, flags]).ravel().tolist(), "num_keypoints": int((flags > 0).sum())}
            | {"bbox": [*corner, side, side], "area": side**2, "iscrowd": int(rng.random() < 0.15)}
        )
        for _ in range(rng.choice([0, 1, 2, 3, 22])):
            found = pose + side * rng.choice([0.01, 0.05, 0.1, 1]) * rng.normal(size=pose.shape)
            numbers = np.column_stack([found, rng.random(points)]).round(rng.choice([1, 15])).ravel().tolist()
            results.append(place | {"keypoints": numbers, "score": round(rng.random(), 1)})
    return dataset(annotations, 2, (999, 999), 2), results


@pytest.mark.filterwarnings("ignore:.*(past the cap|every score is)")
@given(seed=st.integers(0, 2**32), sigmas=st.none() | st.lists(st.floats(0.02, 0.2), min_size=1, max_size=5))
def test_random_scenes_agree_with_pycocotools(tmp_path, monkeypatch, seed, sigmas):
    monkeypatch.setattr(coco_shapes, "RECORDS_PER_TASK", 7)
    monkeypatch.setattr(json_file, "BYTES_PER_PIECE", 500)
    truth, results = random_scene(seed, len(sigmas) if sigmas else 17)
    ours = evaluate_files(tmp_path, truth, results, "keypoints", keypoint_sigmas=sigmas, indent=seed % 2 or None)
    parameters = {"kpt_oks_sigmas": np.array(sigmas)} if sigmas else {}
    assert_agrees(ours, pycocotools_metrics(truth, results, "keypoints", NAMES, **parameters))
    assert list(ours.metrics)[: len(NAMES)] == NAMES


def test_a_pose_on_paper_from_arrays_and_files(tmp_path):
    # One point is exact and one is 2 pixels off: (1 + exp(-4 / 0.2**2 / 100 / 2)) / 2. The third is not labelled.
    true, found = [[1, 1, 2], [5, 5, 1], [0, 0, 0]], [[1, 1, 1], [5, 7, 1], [9, 9, 1]]
    similarity = (1 + math.exp(-0.5)) / 2
    options = {"keypoint_sigmas": [0.1] * 3, "iou_thresholds": [similarity - 1e-6, similarity + 1e-6]}
    truth = GroundTruth.from_arrays(
        image_ids=[1], labels=[1], classes={1: "class1"}, boxes=[[0, 0, 10, 10]], box_format="xywh", keypoints=[true]
    )
    predictions = Predictions.from_arrays(image_ids=[1], labels=[1], scores=[0.9], keypoints=np.array([found])[..., :2])
    arrays = deteval.evaluate("coco", truth, predictions, iou_type="keypoints", **options)
    assert arrays["AR"] == 0.5
    assert math.isnan(arrays["AR50"])

    scene = dataset([{"keypoints": np.ravel(true).tolist()}]), [result(keypoints=np.ravel(found).tolist())]
    files = evaluate_files(tmp_path, *scene, "keypoints", **options)
    assert_agrees(files, arrays.metrics, tolerance=0)
    assert files.signature == arrays.signature


def test_the_digest_follows_labelled_keypoints_and_their_order(tmp_path):
    def digest(*numbers):
        truth = dataset([{"keypoints": numbers}])
        return evaluate_files(tmp_path, truth, [], "keypoints", keypoint_sigmas=[0.1] * 3).signature.ground_truth

    assert digest(1, 1, 2, 5, 5, 2, 0, 0, 0) == digest(1, 1, 1, 5, 5, 2, 7, 7, 0)
    assert digest(1, 1, 2, 5, 5, 2, 0, 0, 0) != digest(5, 5, 2, 1, 1, 2, 0, 0, 0)


@pytest.mark.parametrize("unlabelled", [{}, {"keypoints": []}, {"keypoints": [0, 0, 0] * 17}])
def test_an_object_without_keypoints_need_not_be_found(tmp_path, unlabelled):
    assert evaluate_files(tmp_path, dataset([unlabelled, POSE]), [result(**POSE)], "keypoints")["AR"] == 1


def test_num_keypoints_overrules_the_flags_with_a_warning(tmp_path):
    truth = dataset([POSE, POSE | {"num_keypoints": 0}])
    with pytest.warns(InputWarning, match=r"annotations\[1\]: `num_keypoints` is 0, which the flags contradict"):
        assert evaluate_files(tmp_path, truth, [result(**POSE)], "keypoints")["AR"] == 1


@pytest.mark.parametrize(
    ("annotations", "results", "cause"),
    [
        ([POSE], [{"bbox": [0, 0, 9, 9]}], "results.json: there are no keypoints"),
        ([POSE], [POSE, {"bbox": [0, 0, 9, 9]}], r"\[1\]: there are no `keypoints`"),
        ([POSE], [POSE, {"keypoints": []}, POSE], r"\[1\]: there are no `keypoints`"),
        ([{}], [POSE], r"annotations\[0\]: there are no `keypoints`"),
        ([POSE], [POSE, POSE, {"keypoints": [5, 5] * 17}], r"\[2\]: `keypoints` has 34 numbers"),
        ([POSE], [{"keypoints": [5, 5, 1] * 14}], "a pose has 14 keypoints, but there are sigmas for 17"),
        ([POSE], [POSE, {"keypoints": [[5, 5, 1]] * 17}], r"\[1\]: `keypoints` is not one flat list"),
        ([POSE], [POSE, {"keypoints": [5, math.nan, 1] * 17}], r"\[1\]: `keypoints` is not one flat list of finite"),
        ([POSE], [POSE, {"keypoints": [5, None, 1] * 17}], r"\[1\]: `keypoints` is not .* got `null` - at `\$\[1\]"),
    ],
)
def test_input_that_cannot_be_scored(tmp_path, annotations, results, cause):
    with pytest.raises(InputError, match=cause):
        evaluate_files(tmp_path, dataset(annotations), [result(**fields) for fields in results], "keypoints")


def test_sigmas_are_only_for_keypoints(tmp_path):
    with pytest.raises(InputError, match="no effect without iou_type='keypoints'"):
        evaluate_files(tmp_path, dataset([POSE]), [], "bbox", keypoint_sigmas=[0.1])
