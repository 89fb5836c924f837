import gc
import weakref

import numpy as np
import pytest

import deteval
from deteval import Evaluator, GroundTruth, InputError, Predictions
from deteval.data.drawing import drawing_of
from deteval.sharding import streaming
from support import mods
from support.parts import assert_same_bits, run_of

BOX = [10, 10, 50, 50]
TRUTH = GroundTruth.from_arrays(
    image_ids=[1, 2, 3],
    boxes=[BOX] * 3,
    box_format="xywh",
    labels=[1] * 3,
    attributes={image: {"file_name": f"{image}.jpg"} for image in (1, 2, 3)},
)


def hits(*images, **changes):
    scores = [image / 10 + 0.5 for image in images]
    columns = {"boxes": [BOX] * len(images), "labels": [1] * len(images), "scores": scores}
    return Predictions.from_arrays(image_ids=images, box_format="xywh", **columns | changes)


@pytest.fixture
def evaluator():
    return Evaluator("coco", TRUTH)


@pytest.mark.parametrize("units", [[2, 3], np.array([2, 3]), {2, 3}, range(2, 4), ["2.jpg", "3"]], ids=str)
def test_units_name_an_image_without_detections(evaluator, units):
    evaluator.add(hits(1))
    evaluator.add(hits(2), units=units)
    assert evaluator.result()["Recall"] == 2 / 3


def test_a_list_of_outputs_names_its_own_images(evaluator):
    found = {"boxes": [BOX], "labels": [1], "scores": [0.9]}
    evaluator.add(Predictions.from_images([None], image_ids=[3]))
    evaluator.add(Predictions.from_images([None, found], image_ids=[2, 1], box_format="xywh"))
    assert evaluator.result()["Recall"] == 1 / 3


def test_mods_frames_without_detections(tmp_path):
    truth, _ = mods.write(tmp_path, mods.sequence(*[mods.frame([mods.box(100, mods.NEAR)])] * 2))
    found = {"boxes": [[100, mods.NEAR, 20, 20]], "labels": ["ship"]}
    evaluator = Evaluator("mods", truth)
    evaluator.add(Predictions.from_images([None, found], sequences="boat-0", frames=[0, 1], box_format="xywh"))
    assert mods.counts(evaluator.result(), 1) == (1, 0, 1)


def test_an_image_that_never_came(evaluator):
    evaluator.add(hits(1, 3))
    assert evaluator.missing == [2]
    with pytest.raises(InputError, match=r"1 of 3 images were in no batch: 2\."):
        evaluator.result()
    evaluator.add(hits(2))
    assert_same_bits(evaluator.result(), deteval.evaluate("coco", TRUTH, hits(1, 2, 3)))


def test_no_batch_at_all(evaluator):
    with pytest.raises(InputError, match="3 of 3 images"):
        evaluator.result()


@pytest.mark.parametrize(("batch", "units"), [(hits(1, 2), None), (hits(), [1]), (hits(2), [2, 2])])
def test_an_image_that_comes_twice_is_refused_and_changes_nothing(evaluator, batch, units):
    evaluator.add(hits(1))
    with pytest.raises(InputError, match=r"batch 1 repeats 1 image: [12], first seen in batch [01]"):
        evaluator.add(batch, units=units)
    evaluator.add(hits(2, 3))
    assert_same_bits(evaluator.result(), deteval.evaluate("coco", TRUTH, hits(1, 2, 3)))


def test_a_sequence_in_two_batches():
    run = run_of("mot")
    with pytest.raises(InputError, match="Add each sequence whole"):
        run.evaluator(run.units[:1], run.units[:1])


@pytest.mark.parametrize(
    ("batch", "units", "message"),
    [
        (hits(7), None, "does not list the image 7"),
        (Predictions.from_images([None], image_ids=[7]), None, "does not list the image 7"),
        (hits(1), [1, 7], "`units` lists 7, which is no image"),
        (hits(1, 2), [1], "`units` leaves out '2.jpg'"),
        (hits(1, labels=[5]), None, "batch 0, Predictions.from_arrays, row 0: .* the class 5"),
        (Predictions.from_images([None]), None, "Pass image_ids="),
        ([{"boxes": [BOX]}], None, "See Predictions.from_images"),
    ],
)
def test_a_bad_first_batch_is_refused_at_once(evaluator, batch, units, message):
    with pytest.raises(InputError, match=message):
        evaluator.add(batch, units=units)
    assert evaluator.missing == [1, 2, 3]


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"labels": [1, 5]}, "batch 1, Predictions.from_arrays, row 1"), ({"scores": None}, "differ in their 'scores'")],
)
def test_a_bad_later_batch_never_becomes_a_result(evaluator, changes, message):
    evaluator.add(hits(1))
    evaluator.add(hits(2, 3, **changes))
    with pytest.raises(InputError, match=message):
        evaluator.result()
    with pytest.raises(InputError, match="were in no batch"):
        evaluator.result()


def test_reset_starts_another_epoch(evaluator):
    evaluator.add(hits(1, 2, 3))
    first = evaluator.result()
    evaluator.reset()
    evaluator.add(hits(1), units=[1, 2, 3])
    assert (first["Recall"], evaluator.result()["Recall"], evaluator.result()["Recall"]) == (1, 1 / 3, 1 / 3)


def test_a_batch_is_let_go_once_it_is_matched(evaluator, monkeypatch):
    monkeypatch.setattr(streaming, "ROWS_PER_MATCH", 1)
    batch = hits(1, 2, 3)
    boxes = weakref.ref(batch.boxes)
    evaluator.add(batch)
    del batch
    gc.collect()
    assert boxes() is None
    assert drawing_of(evaluator.result().evidence).tables


def test_without_drawing():
    run = run_of("coco")
    result = run.evaluator(run.units, draw=False).result()
    assert result == run.evaluate()
    assert not drawing_of(result.evidence).tables


def test_a_class_map_applies_to_every_batch():
    evaluator = Evaluator("coco", TRUTH, class_map={0: 1})
    for image in (3, 1, 2):
        evaluator.add(hits(image, labels=[0]))
    assert evaluator.result()["Recall"] == 1


def test_warnings_are_given_once(evaluator):
    for image in (1, 2, 3):
        evaluator.add(hits(image, boxes=[[0.1, 0.1, 0.5, 0.5]]))
    with pytest.warns(deteval.InputWarning, match="normalised") as given:
        assert len(evaluator.result().warnings) == len(given) == 1


def test_a_metric_of_the_whole_data_set_is_refused():
    from support.own_metrics import any_detection

    with pytest.raises(InputError, match="cannot be evaluated in parts"):
        Evaluator(any_detection.__name__, TRUTH)


@pytest.mark.parametrize("changes", [{}, {"scores": None}], ids=["scored", "unscored"])
def test_an_empty_shard_does_not_decide_whether_there_are_scores(changes):
    full, empty = Evaluator("localization", TRUTH), Evaluator("localization", TRUTH)
    full.add(hits(1, 2, **changes))
    empty.add(Predictions.from_images([None], image_ids=[3]))
    single = deteval.evaluate("localization", TRUTH, hits(1, 2, **changes))
    assert deteval.merge([empty.shard(), full.shard()]) == single


def test_shards_with_and_without_scores():
    scored, unscored = Evaluator("localization", TRUTH), Evaluator("localization", TRUTH)
    scored.add(hits(1, 2))
    unscored.add(hits(3, scores=None))
    with pytest.raises(InputError, match="Give scores for all or none"):
        deteval.merge([scored.shard(), unscored.shard()])
