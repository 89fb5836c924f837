import math

import pytest

import deteval
from support.scenes import score_mot, walker

FOUR = range(1, 5)


def test_one_switch_halfway():
    result = score_mot({"a": (4, walker(1, FOUR), walker(7, [1, 2]) + walker(8, [3, 4]))})
    expected = {
        "DetA": 1,
        "AssA": 1 / 2,
        "HOTA": math.sqrt(1 / 2),
        "IDSW": 1,
        "MOTA": 3 / 4,
        "IDF1": 1 / 2,
        "ATA": 1 / 3,
    }
    assert {name: result[name] for name in expected} == pytest.approx(expected)


def test_sequences_are_pooled_and_not_averaged():
    result = score_mot({"a": (4, walker(1, FOUR), walker(1, FOUR)), "b": (4, walker(1, [1]), walker(1, [2]))})
    assert (result["MOTA/a"], result["MOTA/b"], result["MOTA"]) == (1, -1, 3 / 5)


@pytest.mark.parametrize(
    ("options", "label", "false_positives"),
    [({}, 7, 0), ({}, 3, 4), ({}, 6, 4), ({"benchmark": "MOT20"}, 6, 0), ({"preprocess": False}, 7, 4)],
)
def test_a_prediction_on_a_distractor_is_left_out(options, label, false_positives):
    truth = walker(1, FOUR) + [(*row, 0, label) for row in walker(2, FOUR, x=200)]
    result = score_mot({"a": (4, truth, walker(1, FOUR) + walker(2, FOUR, x=200))}, **options)
    assert (result["GT_Dets"], result["CLR_FP"]) == (4, false_positives)


def test_a_sequence_without_objects_scores_zero_and_lowers_the_total():
    with pytest.warns(deteval.InputWarning, match="nothing to track in 'b'"):
        result = score_mot({"a": (4, walker(1, FOUR), walker(1, FOUR)), "b": (4, [], walker(1, [1]))})
    assert (result["MOTA/b"], result["MOTA"], result["FP_per_frame"]) == (0, 3 / 4, 1 / 4)


def test_vace_is_undefined_on_a_sequence_that_is_empty_on_both_sides():
    assert math.isnan(score_mot({"a": (4, [], [])})["ATA"])


def test_own_classes_are_scored_one_at_a_time():
    place = {"sequences": "road", "frames": [1, 1], "track_ids": ["x", "y"], "box_format": "xyxy"}
    boxes = [[0, 0, 10, 10], [50, 0, 60, 10]]
    truth = deteval.GroundTruth.from_arrays(**place, boxes=boxes, labels=["bus", "van"])
    predictions = deteval.Predictions.from_arrays(**place, boxes=boxes, labels=["bus", "bus"])
    with pytest.raises(deteval.InputError, match="benchmark to 'custom'"):
        deteval.evaluate("mot", truth, predictions)
    assert deteval.evaluate("mot", truth, predictions, benchmark="custom", classes=["bus"])["CLR_FP"] == 1
    assert deteval.evaluate("mot", truth, predictions, benchmark="custom", classes=["van"])["CLR_FN"] == 1


def on_a_road(true_labels, predicted_labels, **options):
    place = {"sequences": "road", "frames": [1, 1], "track_ids": [1, 2], "box_format": "xyxy"}
    place["boxes"] = [[0, 0, 10, 10], [50, 0, 60, 10]]
    truth = deteval.GroundTruth.from_arrays(**place, labels=true_labels)
    predictions = deteval.Predictions.from_arrays(**place, labels=predicted_labels)
    return deteval.evaluate("mot", truth, predictions, benchmark="custom", classes=["bus"], **options)


def test_a_row_without_a_class_cannot_stand_in_for_a_wrong_one():
    assert on_a_road(["bus", "bus"], ["bus", "van"])["MOTA"] == 0.5
    with pytest.raises(deteval.InputError, match="row 1: the class is -1, while other rows"):
        on_a_road(["bus", "bus"], ["bus", -1])
    assert on_a_road(["bus", "bus"], ["bus", -1], class_map={-1: None})["MOTA"] == 0.5
    assert on_a_road(["bus", "van"], [-1, -1])["CLR_FP"] == 1


def test_a_tracker_that_never_keeps_an_id():
    frames = range(1, 2001)
    truth = walker(1, frames) + walker(2, frames, x=10)
    result = score_mot({"a": (2000, truth, [(row[0], number, *row[2:]) for number, row in enumerate(truth)])})
    assert (result["IDTP"], result["IDSW"], result["IDs"]) == (2, 3998, 4000)
