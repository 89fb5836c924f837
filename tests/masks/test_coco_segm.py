"""`coco` with iou_type="segm"."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import deteval
from deteval import GroundTruth, InputError, InputWarning, Predictions
from deteval.data import packed_masks
from deteval.formats import coco_shapes, json_file
from deteval.kernels import mask_overlap, threads
from support.masks import counts_of, dataset, evaluate_files, rectangle, result, rle_of
from support.oracles import assert_agrees, pycocotools_metrics

SQUARE = [[0, 0, 10, 0, 10, 10, 0, 10]]
SIZE = (130, 120)


def random_scene(seed, boxed):
    rng = np.random.default_rng(seed)
    annotations, results = [], []
    for _ in range(rng.integers(1, 12)):
        place = {"image_id": int(rng.integers(1, 4)), "category_id": int(rng.integers(1, 3))}
        (x, y), (width, height) = rng.integers(0, 20, 2).tolist(), rng.choice([8, 32, 40, 100], 2).tolist()
        bitmap = rectangle(x, y, width, height, SIZE)
        ring = [x, y, x + width, y + rng.random(), x + width, y + height, x - rng.random(), y + height]
        forms = [rle_of(bitmap), {"size": SIZE, "counts": counts_of(bitmap)}, [ring], [ring, *SQUARE]]
        shape = {"segmentation": forms[rng.integers(4)], "area": width * height, "iscrowd": int(rng.random() < 0.2)}
        annotations.append(place | shape)
        for _ in range(rng.integers(4)):
            found = np.roll(bitmap, rng.integers(4), rng.integers(2)) & (rng.random(SIZE) >= rng.choice([0, 0.2, 0.6]))
            results.append(place | {"segmentation": rle_of(found), "score": round(rng.random(), 1)})
            results[-1] |= {"bbox": [x, y, width, height + len(results)]} if boxed else {}
    return dataset(annotations, 3, SIZE, 2), results


@pytest.mark.filterwarnings("ignore:.*every score is")
@given(seed=st.integers(0, 2**32), boxed=st.booleans(), agnostic=st.booleans())
def test_random_scenes_agree_with_pycocotools(tmp_path, monkeypatch, seed, boxed, agnostic):
    monkeypatch.setattr(coco_shapes, "RECORDS_PER_TASK", 5)
    monkeypatch.setattr(json_file, "BYTES_PER_PIECE", 500)
    monkeypatch.setattr(packed_masks, "CHARACTERS_PER_TASK", 900)
    monkeypatch.setattr(mask_overlap, "PAIRS_PER_TASK", 5)
    truth, results = random_scene(seed, boxed)
    ours = evaluate_files(tmp_path, truth, results, "segm", class_agnostic=agnostic)
    assert_agrees(ours, pycocotools_metrics(truth, results, "segm", useCats=not agnostic))


@pytest.mark.parametrize("cap", [2, 100])
@pytest.mark.filterwarnings("ignore:.*past the cap")
def test_any_number_of_threads_gives_the_same_bits(tmp_path, monkeypatch, cap):
    def run(count):
        monkeypatch.setenv("DETEVAL_THREADS", str(count))
        return evaluate_files(tmp_path, *random_scene(0, boxed=True), "segm", max_detections=cap)

    monkeypatch.setenv("DETEVAL_CACHE_MB", "0")
    monkeypatch.setattr(threads, "ROWS_WORTH_A_THREAD", 1)
    monkeypatch.setattr(coco_shapes, "RECORDS_PER_TASK", 2)
    monkeypatch.setattr(mask_overlap, "PAIRS_PER_TASK", 2)
    monkeypatch.setattr(packed_masks, "CHARACTERS_PER_TASK", 2)
    assert run(1) == run(2) == run(5)


def test_equal_boxes_do_not_make_equal_masks(tmp_path):
    # A frame two pixels wide has 64 of the square's 100 pixels, so it matches at 0.5, 0.55 and 0.6.
    frame = rectangle(0, 0, 10, 10) & ~rectangle(2, 2, 6, 6)
    scene = dataset([{"segmentation": SQUARE}]), [result(segmentation=rle_of(frame))]
    assert evaluate_files(tmp_path, *scene, "segm")["AP"] == pytest.approx(0.3)
    assert evaluate_files(tmp_path, *scene, "bbox")["AP"] == pytest.approx(1)


def test_arrays_and_files_give_one_result_and_one_signature(tmp_path):
    found = rectangle(1, 0, 10, 10)
    files = evaluate_files(tmp_path, dataset([{"segmentation": SQUARE}]), [result(segmentation=rle_of(found))], "segm")
    truth = GroundTruth.from_arrays(image_ids=[1], labels=[1], classes={1: "class1"}, masks=[rectangle(0, 0, 10, 10)])
    predictions = Predictions.from_arrays(image_ids=[1], labels=[1], scores=[0.9], masks=found[None, None])
    arrays = deteval.evaluate("coco", truth, predictions, iou_type="segm")
    assert_agrees(arrays, files.metrics, tolerance=0)
    assert arrays.signature == files.signature


def test_a_changed_mask_changes_the_digest_of_segm_alone(tmp_path):
    def digest(iou_type, ring):
        return evaluate_files(tmp_path, dataset([{"segmentation": [ring]}]), [], iou_type).signature.ground_truth

    triangle = SQUARE[0][:6]
    assert digest("segm", SQUARE[0]) != digest("segm", triangle)
    assert digest("bbox", SQUARE[0]) == digest("bbox", triangle)


def test_boxes_are_scored_without_a_look_at_the_masks(tmp_path):
    results = [result(bbox=[0, 0, 10, 10], segmentation={"size": [1, 1], "counts": "!"})]
    assert evaluate_files(tmp_path, dataset([{"segmentation": "?"}]), results, "bbox")["AP"] == pytest.approx(1)


def test_a_result_with_a_box_may_have_a_polygon(tmp_path):
    results = [result(bbox=[0, 0, 10, 10], segmentation=SQUARE)]
    assert evaluate_files(tmp_path, dataset([{"segmentation": SQUARE}]), results, "segm")["AP"] == pytest.approx(1)


def test_a_missing_area_is_that_of_the_mask(tmp_path):
    truth = dataset([{"segmentation": SQUARE, "bbox": [0, 0, 50, 50], "area": None}])
    assert evaluate_files(tmp_path, truth, [], "bbox")["APs"] == 0


@pytest.mark.parametrize("polygon", [[], [[1, 1, 5, 5]], [[]]])
def test_an_object_without_a_proper_ring_is_missed_with_a_warning(tmp_path, polygon):
    truth = dataset([{"segmentation": SQUARE}, {"segmentation": polygon}])
    with pytest.warns(InputWarning, match=r"annotations\[1\]: the polygon is empty, or has a ring of fewer"):
        scored = evaluate_files(tmp_path, truth, [result(segmentation=rle_of(rectangle(0, 0, 10, 10)))], "segm")
    assert scored["AR100"] == 0.5


GOOD = {"segmentation": rle_of(rectangle(0, 0, 10, 10))}
TURNED = {"segmentation": rle_of(rectangle(0, 0, 10, 10).T)}
BOX = {"bbox": [0, 0, 10, 10]}


@pytest.mark.parametrize(
    ("annotations", "results", "cause"),
    [
        ([GOOD], [BOX], r"results.json: there are no masks"),
        ([GOOD], [GOOD, BOX], r"results.json, \[1\]: there is no `segmentation`"),
        ([GOOD, BOX], [GOOD], r"annotations\[1\]: there is no `segmentation`"),
        ([{"segmentation": []}], [GOOD], "truth.json: every `segmentation` is empty"),
        ([GOOD], [GOOD, TURNED], r"\[1\]: the mask is 30 x 20 \(height x width\), but its image is 20 x 30"),
        ([TURNED], [GOOD], r"annotations\[0\]: the mask is 30 x 20"),
        ([GOOD, {"segmentation": SQUARE[0]}], [GOOD], r"annotations\[1\]: `segmentation` is neither"),
        ([GOOD], [GOOD, {"segmentation": []}], r"\[1\]: the polygon is empty.* Give the result a `bbox`"),
        ([GOOD], [{"segmentation": SQUARE}], "without the size of its image"),
        ([GOOD], [BOX | GOOD, {"segmentation": {"size": [20, 30], "counts": "0:"}}], r"\[1\]: the RLE .* cut short"),
    ],
)
def test_input_that_cannot_be_scored(tmp_path, annotations, results, cause):
    with pytest.raises(InputError, match=cause):
        evaluate_files(tmp_path, dataset(annotations), [result(**fields) for fields in results], "segm")


def test_masks_of_an_image_without_a_size_must_agree_with_each_other(tmp_path):
    truth = dataset([GOOD]) | {"images": [{"id": 1}]}
    assert evaluate_files(tmp_path, truth, [result(**GOOD)], "segm")["AP"] == pytest.approx(1)
    with pytest.raises(InputError, match="the mask is 30 x 20"):
        evaluate_files(tmp_path, truth, [result(**TURNED)], "segm")
