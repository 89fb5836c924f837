"""Lists with an entry for each image. Ultralytics' Results and the GPU are stand-ins here."""

from types import SimpleNamespace

import numpy as np
import pytest

from deteval import GroundTruth, InputError, InputWarning, Predictions, evaluate
from support.mask_tracks import LEFT, RIGHT, SIZE, corners
from support.perfect_runs import PROTOCOLS, perfect_run

CAT = {"boxes": [[10, 10, 60, 90]], "labels": [1]}
DOG = {"boxes": [[100, 40, 180, 120]], "labels": [2]}
NOTHING = {"boxes": np.zeros((0, 4)), "labels": np.zeros(0, int), "scores": np.zeros(0)}


def found(target, score=0.9):
    return target | {"scores": [score]}


def recall(targets, outputs, **arguments):
    truth = GroundTruth.from_images(targets, box_format="xyxy")
    return evaluate("coco", truth, Predictions.from_images(outputs, box_format="xyxy", **arguments))["Recall"]


def ultralytics(rows, path="runs/a.jpg", masks=None, names=None):
    """As `ultralytics.engine.results`: a row is corners, perhaps a track id, the score and the class, all floats."""
    data = np.array(rows, np.float32).reshape(len(rows), -1 if rows else 6)
    ids = data[:, -3] if data.shape[1] == 7 else None
    return SimpleNamespace(
        boxes=SimpleNamespace(xyxy=data[:, :4], conf=data[:, -2], cls=data[:, -1], id=ids),
        masks=None if masks is None else SimpleNamespace(data=np.array(masks, np.uint8)),
        keypoints=None,
        orig_shape=SIZE,
        path=path,
        names=names or {0: "dog", 1: "cat"},
    )


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_dicts_give_what_arrays_give_and_are_left_alone(protocol, tmp_path):
    run = perfect_run(protocol, tmp_path)
    entries, places = run.per_image()
    for entry in entries:
        for values in entry.values():
            values.flags.writeable = False
    predictions = Predictions.from_images(iter(entries), **places)
    assert run.score(predictions) == run.score()
    assert not any(np.shares_memory(predictions.scores, entry["scores"]) for entry in entries)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_image_added_twice_is_refused(protocol, tmp_path):
    run = perfect_run(protocol, tmp_path)
    entries, places = run.per_image()
    padded = {name: values if name == "box_format" else [*values, values[1]] for name, values in places.items()}
    with pytest.raises(InputError, match=r"1 (image|frame) more than once: (2|\(.*, 2\))\. A distributed sampler"):
        Predictions.from_images([*entries, entries[1]], **padded)
    with pytest.raises(InputError, match=r"more than once for 1 (image|frame): .*2|frame 2"):
        run.score(run.changed(**run.rows([*range(18), 3, 4, 5])))


def test_a_buffer_that_a_generator_reuses_is_copied_in_time():
    def outputs():
        buffer = {"boxes": np.zeros((1, 4)), "labels": np.zeros(1, int), "scores": np.zeros(1)}
        for entry in (found(CAT), found(DOG, 0.8)):
            for name, values in entry.items():
                buffer[name][:] = values
            yield buffer

    assert recall([CAT, DOG], outputs()) == 1


def test_lists_without_ids_are_paired_by_position():
    assert recall([CAT, DOG], [found(CAT), NOTHING]) == recall([CAT, DOG], [None, found(DOG)]) == 0.5
    assert recall([CAT, DOG], [NOTHING, NOTHING]) == 0
    assert recall([CAT | {"image_id": np.array([9])}, DOG | {"image_id": 4}], [found(CAT), found(DOG, 0.8)]) == 1
    with pytest.raises(InputError, match=r"has 1 image, and that of GroundTruth.from_images has 2"):
        recall([CAT, DOG], [found(CAT)])


def test_ids_that_could_be_positions_or_not_are_refused():
    with pytest.raises(InputError, match=r"ids 1, 0.*Pass image_ids= to both"):
        recall([CAT, DOG], [found(DOG), found(CAT, 0.8)], image_ids=[1, 0])


def test_ids_on_both_sides_pair_in_any_order():
    assert recall({"a": CAT, "b": DOG}, {"b": found(DOG), "a": found(CAT, 0.8)}) == 1


def test_an_image_without_objects_counts_its_false_positives():
    truth = GroundTruth.from_images([CAT, NOTHING], box_format="xyxy")
    predictions = Predictions.from_images([found(CAT, 0.8), found(CAT)], box_format="xyxy")
    assert evaluate("coco", truth, predictions)["AP"] == pytest.approx(0.5)


def test_crowds_go_by_torchvisions_name():
    assert recall([CAT, DOG | {"iscrowd": [1]}], [found(CAT), NOTHING]) == 1


def test_soft_masks_are_cut_at_one_half():
    truth = GroundTruth.from_images([{"masks": [LEFT], "labels": [1]}])
    soft = np.where(LEFT, 0.6, 0.4)[None, None]
    predictions = Predictions.from_images([{"masks": soft, "labels": [1], "scores": [0.9]}])
    assert evaluate("coco", truth, predictions, iou_type="segm")["AP"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("outputs", "arguments", "message"),
    [
        ([found(CAT)], {"box_format": None}, r"Pass box_format="),
        (found(CAT), {}, r"a list with an entry for each image, not a dict"),
        ([[found(CAT)]], {}, r"entry 0: a list is none of.*join batches"),
        ([{"bbox": []}], {}, r"entry 0: the dict has none of.*'bbox'"),
        ([None, found(CAT) | {"labels": [1, 2]}], {}, r"entry 1.*labels"),
        ([found(CAT), DOG], {}, r"entry 1: there are no `scores`"),
        ([None, found(CAT, np.nan)], {"image_ids": [3, 7]}, r"image 7, row 0: the score is nan"),
        ([found(CAT)], {"image_ids": [1, 2]}, r"one for each entry, not for each box"),
        ([ultralytics([[0, 0, 5, 5, 0.9, 0]])], {"box_format": "xywh"}, r"said to be xywh and xyxy"),
        ([SimpleNamespace(boxes=None, orig_shape=SIZE)], {}, r"Oriented boxes"),
    ],
)
def test_refusals(outputs, arguments, message):
    with pytest.raises(InputError, match=message):
        Predictions.from_images(outputs, **{"box_format": "xyxy"} | arguments)


def test_a_ground_truth_from_a_file_needs_image_ids():
    with pytest.raises(InputError, match=r"nothing says which image.*image_ids="):
        perfect_run("coco").score(Predictions.from_images([found(CAT)] * 8, box_format="xyxy"))


def test_an_unknown_image_is_refused_even_without_detections():
    with pytest.raises(InputError, match=r"does not list the image 99"):
        perfect_run("coco").score(Predictions.from_images({99: NOTHING}, box_format="xyxy"))


@pytest.fixture
def named_truth():
    return GroundTruth.from_arrays(
        image_ids=[7, 8],
        masks=[LEFT, RIGHT],
        labels=[17, 18],
        classes={17: "cat", 18: "dog"},
        attributes={7: {"file_name": "a.jpg"}, 8: {"file_name": "b.jpg"}},
    )


def test_ultralytics_pairs_by_file_and_class_name(named_truth):
    results = [
        ultralytics([[*corners(RIGHT), 0.8, 0]], "C:\\data\\b.jpg", [RIGHT]),
        [ultralytics([[*corners(LEFT), 0.9, 1]], "/data/a.jpg", [LEFT])],
    ]
    for iou_type in ("bbox", "segm"):
        assert evaluate("coco", named_truth, Predictions.from_images(results), iou_type=iou_type)["Recall"] == 1


def test_letterboxed_masks_are_refused_only_where_masks_are_scored(named_truth):
    predictions = Predictions.from_images([ultralytics([[*corners(LEFT), 0.9, 1]], masks=[np.ones((32, 32))])])
    assert evaluate("coco", named_truth, predictions)["Recall"] == 0.5
    with pytest.raises(InputError, match=r"retina_masks=True"):
        evaluate("coco", named_truth, predictions, iou_type="segm")


def test_a_frame_in_which_ultralytics_tracks_nothing_has_no_tracks():
    box = [0, 0, 5, 5]
    place = {"sequences": "a", "frames": [1, 2, 3]}
    truth = GroundTruth.from_arrays(**place, track_ids=[1] * 3, boxes=[box] * 3, box_format="xyxy")
    results = [ultralytics([[*box, 4, 0.9, 0]]), ultralytics([[*box, 0.2, 0]]), ultralytics([])]
    with pytest.warns(InputWarning, match=r"frame 2 of 'a'.*left out"):
        result = evaluate("mot", truth, Predictions.from_images(results, **place))
    assert (result["CLR_TP"], result["CLR_FN"], result["CLR_FP"]) == (1, 2, 0)


class CupyArray:
    __cuda_array_interface__ = None

    def __init__(self, values):
        self.get = lambda: np.array(values)

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")


def test_arrays_on_a_gpu_are_fetched():
    assert recall([CAT], [{name: CupyArray(values) for name, values in found(CAT).items()}]) == 1


def test_a_masked_value_is_refused():
    with pytest.raises(InputError, match=r"`scores`.*masked"):
        recall([CAT], [CAT | {"scores": np.ma.masked_array([0.9], [True])}])
