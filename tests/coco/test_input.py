import gzip
import json
import math

import numpy as np
import pytest

import deteval
from deteval import InputError, InputWarning, Predictions
from support.scenes import coco_results, coco_truth, score_coco, truth_from_arrays, write_coco

OBJECTS = [(1, 1, (10, 10, 300, 300)), (1, 2, (400, 20, 40, 40)), (2, 1, (300, 200, 200, 250))]
DETECTIONS = [(1, 1, (10, 10, 300, 280), 0.75), (1, 2, (100, 20, 40, 40), 0.5), (2, 1, (310, 200, 200, 250), 0.25)]


@pytest.fixture
def truth():
    return coco_truth(OBJECTS)


@pytest.fixture
def results():
    return coco_results(DETECTIONS)


@pytest.fixture
def clean():
    return score_coco(coco_truth(OBJECTS), coco_results(DETECTIONS))


@pytest.fixture
def from_files(tmp_path, truth, results):
    return lambda **options: deteval.evaluate("coco", *write_coco(tmp_path, truth, results), **options)


@pytest.fixture
def from_arrays(truth):
    def evaluate(**changes):
        image_ids, labels, boxes, scores = map(np.array, zip(*DETECTIONS, strict=True))
        arguments = {"image_ids": image_ids, "labels": labels, "boxes": boxes, "scores": scores, "box_format": "xywh"}
        return deteval.evaluate("coco", truth_from_arrays(truth), Predictions.from_arrays(**arguments | changes))

    return evaluate


BOXES = np.array([box for _, _, box, _ in DETECTIONS], float)


@pytest.mark.parametrize(("ids", "warning"), [([0, 1, 2], "has the id 0"), ([7, 7, 8], "another's id")])
def test_annotation_ids_affect_no_number(truth, from_files, clean, ids, warning):
    for annotation, number in zip(truth["annotations"], ids, strict=True):
        annotation["id"] = number
    with pytest.warns(InputWarning, match=warning):
        assert from_files() == clean


@pytest.mark.parametrize("listing", ["images", "categories"])
def test_a_repeated_image_or_category_id_is_refused(truth, from_files, listing):
    truth[listing].append(truth[listing][0])
    with pytest.raises(InputError, match=r"truth\.json.* id 1 more than once"):
        from_files()


def test_optional_keys_may_be_absent(truth, from_files, clean):
    for annotation in truth["annotations"]:
        del annotation["area"], annotation["iscrowd"], annotation["id"]
    assert from_files() == clean


def test_a_missing_area_is_that_of_the_mask(truth, from_files):
    del truth["annotations"][0]["area"]
    truth["annotations"][0]["segmentation"] = [[10, 10, 30, 10, 30, 30, 10, 30]]
    assert from_files()["ARs"] == pytest.approx(0.9)


def test_the_ignore_flag_does_nothing_and_says_so(truth, from_files, clean):
    truth["annotations"][1]["ignore"] = 1
    with pytest.warns(InputWarning, match="`ignore` is set on 1 annotation"):
        assert from_files() == clean


@pytest.mark.parametrize("spell", [str, float])
def test_ids_may_be_spelt_otherwise_on_both_sides(truth, results, from_files, clean, spell):
    for record, key in [(image, "id") for image in truth["images"]] + [
        (row, "image_id") for row in truth["annotations"] + results
    ]:
        record[key] = spell(record[key])
    assert from_files() == clean


def test_the_signature_follows_content_and_not_order(truth, from_files, clean):
    for listing in truth.values():
        listing.reverse()
    assert from_files().signature == clean.signature
    truth["annotations"][0]["bbox"][0] += 0.01
    assert from_files().signature != clean.signature


def test_gzip_a_byte_order_mark_and_nan_in_an_unread_field(tmp_path, truth, results, clean):
    truth["info"] = {"loss": math.nan}
    paths = tmp_path / "truth.JSON.GZ", tmp_path / "results.json"
    paths[0].write_bytes(gzip.compress(json.dumps(truth).encode()))
    paths[1].write_text(json.dumps(results, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert deteval.evaluate("coco", *paths) == clean


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image_id": 99}, r"\[1\]: the ground truth does not list the image 99"),
        ({"image_id": "1"}, "Only the type differs"),
        ({"image_id": 1.5}, r"\[1\]: the image_id is 1.5"),
        ({"category_id": 3}, r"\[1\].* class 3.* Listed: 1, 2, 5"),
        ({"score": math.nan}, r"\[1\].score: NaN is not a finite number"),
        ({"score": "high"}, r"\[1\].score: Expected `float`"),
        ({"bbox": [1, 2, math.inf, 4]}, r"\[1\].bbox\[2\]: Infinity"),
        ({"bbox": [50, 50, -10, 4]}, r"\[1\]: read as xywh.* negative size"),
        ({"bbox": None}, r"\[1\]: .*no `bbox`"),
    ],
)
def test_a_bad_result_is_named(results, from_files, change, message):
    results[1] |= change
    with pytest.raises(InputError, match=rf"results\.json.*{message}"):
        from_files()


def test_a_bad_annotation_is_named(truth, from_files):
    del truth["annotations"][2]["bbox"]
    with pytest.raises(InputError, match=r"truth\.json, annotations\[2\].*bbox"):
        from_files()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b'[{"image_id": 1, "cate', "cut off"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("[]".encode("utf-16"), "not UTF-8"),
        (b"[" * 100_000, "nested too deeply|cut off"),
    ],
    ids=["empty", "cut", "lfs", "utf-16", "deep"],
)
def test_a_file_that_is_not_json(tmp_path, truth, content, message):
    (tmp_path / "results.json").write_bytes(content)
    with pytest.raises(InputError, match=rf"results\.json.*({message})"):
        deteval.evaluate("coco", truth_from_arrays(truth), tmp_path / "results.json")


def test_swapped_arguments(tmp_path, truth, results):
    with pytest.raises(InputError, match="swapped"):
        deteval.evaluate("coco", *write_coco(tmp_path, truth, results)[::-1])


@pytest.mark.parametrize("box_format", ["xywh", "xyxy", "cxcywh"])
@pytest.mark.parametrize("shape", [(0,), (0, 4)])
def test_empty_arrays(from_arrays, box_format, shape):
    assert from_arrays(image_ids=[], labels=[], scores=[], boxes=np.zeros(shape), box_format=box_format)["AP"] == 0


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int16, np.uint16, np.int32])
def test_every_format_and_type_gives_the_same(from_arrays, clean, dtype):
    corner, size = BOXES[:, :2], BOXES[:, 2:]
    forms = {"xywh": BOXES, "xyxy": np.hstack([corner, corner + size]), "cxcywh": np.hstack([corner + size / 2, size])}
    for box_format, boxes in forms.items():
        assert from_arrays(boxes=boxes.astype(dtype), box_format=box_format) == clean


def test_labels_may_be_names(from_arrays, clean):
    assert from_arrays(labels=["cat", "dog", "cat"]) == clean


def test_the_callers_arrays_are_neither_changed_nor_kept():
    corners = np.array([[1.0, 2, 30, 40]])
    predictions = Predictions.from_arrays(image_ids=[1], boxes=corners, box_format="xyxy")
    assert corners.tolist() == [[1, 2, 30, 40]]
    corners[:] = 0
    assert predictions.boxes.tolist() == [[1, 2, 29, 38]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"labels": [0, 1, 0]}, r"class 0.*shifted by \+1"),
        ({"labels": ["cat", "cow", "cat"]}, "row 1.*'cow'.*Listed: 'cat', 'dog', 'fox'"),
        ({"box_format": "xyxy"}, "read as xyxy"),
        ({"box_format": "ltrb"}, "unknown box_format"),
        ({"boxes": BOXES * [1, 1, np.nan, 1]}, "row 0: the box is"),
        ({"boxes": BOXES.T}, r"shape \(4, 3\)"),
        ({"scores": [0.5, np.inf, 0.1]}, "row 1: the score is inf"),
        ({"scores": [0.5]}, "boxes has 3.*scores has 1"),
        ({"scores": None}, "pass scores="),
        ({"labels": None}, "pass labels="),
        ({"image_ids": [1, None, 2]}, "row 1: the image id is None"),
    ],
)
def test_bad_arrays(from_arrays, changes, message):
    with pytest.raises(InputError, match=message):
        from_arrays(**changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"boxes": BOXES / 640}, "look normalised"),
        ({"boxes": np.hstack([BOXES[:, :2], BOXES[:, :2] + BOXES[:, 2:]])}, "overrun the image"),
        ({"scores": [1, 1, 1]}, "every score is 1"),
    ],
)
def test_suspect_arrays_warn(from_arrays, changes, message):
    with pytest.warns(InputWarning, match=message):
        assert len(from_arrays(**changes).warnings) == 1


def test_unlisted_classes_are_passed_over_only_on_request(results, from_files):
    results[1]["category_id"] = 77
    assert from_files(classes=["cat"])["AP"] == from_files(classes=[1])["AP/cat"] > 0


def test_an_image_added_twice_is_refused(results, from_files):
    results += results[:2]
    with pytest.raises(InputError, match="more than once for 1 image: 1"):
        from_files()
