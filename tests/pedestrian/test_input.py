import codecs
import gzip
import json

import pytest

from deteval import GroundTruth, InputError, InputWarning, Predictions, evaluate
from support.pedestrian import box, dataset, from_files, person, score, street, write

BOXES = {"image_ids": [1, 1], "boxes": [[0, 0, 40, 100], [100, 0, 40, 100]], "box_format": "xywh"}


def test_files_and_arrays_in_any_order_agree(tmp_path):
    people, found = street()
    from_file, from_arrays = from_files(tmp_path, people, found[3:], 10), score(people[::-1], found[:2:-1], 10)
    assert from_file == from_arrays
    assert (from_file.evidence.tables["objects"]["score"] == from_arrays.evidence.tables["objects"]["score"]).all()


def test_a_zipped_file_with_a_byte_order_mark_and_only_the_needed_keys(tmp_path):
    annotation = {"image_id": 1, "bbox": [0, 0, 40, 100], "height": 100, "vis_ratio": 1, "iscrowd": 1}
    content = json.dumps({"images": [{"id": 1}], "annotations": [annotation]}).encode()
    (tmp_path / "gt.json.gz").write_bytes(gzip.compress(codecs.BOM_UTF8 + content))
    result = evaluate("pedestrian", tmp_path / "gt.json.gz", write(tmp_path / "dt.json", [box(0, 0.9)]))
    assert result == score([person(0, ratios=None)], [box(0, 0.9)])


@pytest.mark.parametrize("change", [{"height": 101}, {"vis_ratio": 0.9}, {"env_occl_ratio": 0.1}, {"ignore": 1}])
def test_every_measure_is_part_of_the_signature(change):
    assert score([person(0) | change], []).signature != score([person(0)], []).signature


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"height": None}, r"annotations\[1\]: `height` is missing"),
        ({"vis_ratio": -1}, r"annotations\[1\]: `vis_ratio` is negative"),
        ({"crowd_occl_ratio": None}, r"annotations\[1\]: `crowd_occl_ratio` is missing"),
        ({"vis_ratio": float("nan")}, r"annotations\[1\].vis_ratio: NaN"),
        ({"category_id": 7}, "does not list the class 7"),
        ({"image_id": 7}, "does not list the image 7"),
    ],
)
def test_a_bad_annotation_is_named(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        from_files(tmp_path, [person(0), person(100) | change], [])


def test_only_counted_pedestrians_need_the_ratios(tmp_path):
    assert from_files(tmp_path, [person(0), person(100, 30, ratios=None)], [box(0, 0.9)])["LAMR"] == 0


@pytest.mark.parametrize(
    ("detections", "message"),
    [
        ([box(0, 0.9, image=7)], "does not list the image 7"),
        ([box(0, 0.9, category_id=7)], "does not list the class 7"),
        ([box(0, 0.9), box(50, 0.8)] * 2, "more than once"),
        (dataset([]), "swapped"),
    ],
)
def test_bad_detections_are_refused(tmp_path, detections, message):
    with pytest.raises(InputError, match=message):
        from_files(tmp_path, [person(0)], detections)


@pytest.mark.parametrize(
    ("annotation", "detection", "message"),
    [
        (person(0, vis_ratio=80), box(0, 0.9), "not a percentage"),
        (person(0), box(0, 0.9, category_id=0), "class ids shifted"),
        (person(0), box(0, 0.9, bbox=[0, 0, 0.02, 0.1]), "normalised"),
    ],
)
def test_doubtful_input_gets_a_warning(annotation, detection, message):
    with pytest.warns(InputWarning, match=message):
        score([annotation], [detection])


def test_arrays_need_no_labels_heights_or_visibility():
    result = evaluate("pedestrian", GroundTruth.from_arrays(**BOXES), Predictions.from_arrays(**BOXES, scores=[2, 1]))
    assert result == score([person(0, ratios=None), person(100, ratios=None)], [box(0, 2), box(100, 1)])


def test_in_a_list_of_names_the_pedestrian_is_found_by_name():
    truth = GroundTruth.from_arrays(**BOXES, labels=[0, 1], classes=["Pedestrian", "rider"])
    assert evaluate("pedestrian", truth, Predictions.from_arrays(**BOXES, labels=[0, 0], scores=[1, 2]))["FPPI"] == 1


def test_arrays_that_cannot_be_scored():
    predictions = Predictions.from_arrays(**BOXES, scores=[2, 1])
    with pytest.raises(InputError, match=r"none of the classes 'bus', 'car' is the pedestrian"):
        evaluate("pedestrian", GroundTruth.from_arrays(**BOXES, labels=["car", "bus"]), predictions)
    with pytest.raises(InputError, match="`env_occl_ratio` is missing"):
        evaluate("pedestrian", GroundTruth.from_arrays(**BOXES, inst_vis_ratios=[1, 1]), predictions)
    with pytest.raises(InputError, match="pass scores="):
        evaluate("pedestrian", GroundTruth.from_arrays(**BOXES), Predictions.from_arrays(**BOXES))
    with pytest.warns(InputWarning, match="`crowd` is set on 1 annotation"):
        evaluate("pedestrian", GroundTruth.from_arrays(**BOXES, crowd=[0, 1]), predictions)
