import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deteval import GroundTruth, InputError, InputWarning, Predictions, evaluate
from support.box_files import (
    CLASSES,
    copies,
    crowded_detections,
    crowded_objects,
    predictions_of,
    resampled,
    truth_of,
)

BOX, ELSEWHERE = (10, 10, 99, 99), (500, 500, 99, 99)
interpolations = pytest.mark.parametrize("interpolation", ["all", "11"])
implausible = pytest.mark.filterwarnings("ignore::deteval.InputWarning")


def score(objects, detections, **options):
    return evaluate("voc", truth_of(objects), predictions_of(detections), **options)


def cats(*rows):
    return [("a", "cat", *row) for row in rows]


def test_both_interpolations_of_true_false_true():
    objects = [("a", "cat", BOX), ("b", "cat", BOX)]
    detections = [*cats((BOX, 0.9), (ELSEWHERE, 0.8)), ("b", "cat", BOX, 0.7)]
    assert score(objects, detections)["mAP"] == pytest.approx((1 + 2 / 3) / 2)
    assert score(objects, detections, interpolation="11")["mAP"] == pytest.approx((6 + 5 * 2 / 3) / 11)


def test_eleven_as_a_number_is_the_same_option():
    assert score(cats([BOX]), [], interpolation=11).signature == score(cats([BOX]), [], interpolation="11").signature
    with pytest.raises(InputError, match="choose 'all'"):
        score(cats([BOX]), [], interpolation=101)


def test_a_recall_of_three_tenths_falls_short_of_its_level():
    boxes = [(200 * index, 0, 99, 99) for index in range(10)]
    detections = cats(*((box, 1 - index / 10) for index, box in enumerate(boxes[:3])))
    assert score(cats(*zip(boxes)), detections, interpolation="11")["mAP"] == pytest.approx(3 / 11)


def test_the_added_pixel_makes_an_overlap_of_exactly_one_half_which_matches():
    assert score(cats([(1, 1, 9, 9)]), cats(((1, 1, 9, 4), 0.9)))["mAP"] == 1
    assert score(cats([(1, 1, 9, 9)]), cats(((1, 1, 9, 4), 0.9)), iou_threshold=0.51)["mAP"] == 0


def test_a_detection_whose_best_object_is_taken_has_no_second_choice():
    result = score(cats([BOX], [(30, 10, 99, 99)]), cats((BOX, 0.9), ((15, 10, 99, 99), 0.8)))
    assert (result["mAP"], result["Precision"]) == (0.5, 0.5)


def test_a_difficult_object_excuses_any_number_of_detections_and_is_never_missed():
    objects = cats((ELSEWHERE, True), ((900, 0, 9, 9), True), [BOX])
    assert score(objects, cats((ELSEWHERE, 0.9), (ELSEWHERE, 0.8), (BOX, 0.7)))["mAP"] == 1


def test_a_better_difficult_object_keeps_a_detection_from_an_ordinary_one():
    assert score(cats((BOX, True), [(15, 10, 99, 99)]), cats((BOX, 0.9)))["mAP"] == 0


@implausible
def test_equal_scores_keep_their_order():
    true, false = ("b", "cat", BOX, 0.5), ("a", "cat", BOX, 0.5)
    assert [score([true[:3]], rows)["mAP"] for rows in ([true, false], [false, true])] == [1, 0.5]


def test_a_class_without_detections_scores_zero_and_one_without_objects_is_undefined():
    result = score([*cats([BOX]), ("a", "traffic light", BOX, True)], [])
    assert (result["mAP"], result["AP/cat"]) == (0, 0)
    assert math.isnan(result["AP/traffic light"])


def test_a_class_that_only_the_predictions_have_is_undefined_but_costs_precision():
    with pytest.warns(InputWarning, match="does not list the class 'Cat'"):
        result = score(cats([BOX]), [*cats((BOX, 0.8)), ("b", "Cat", BOX, 0.9)])
    assert (result["mAP"], result["Precision"]) == (1, 0.5)
    assert math.isnan(result["AP/Cat"])
    assert "AP/Cat" not in result.slice(units=["a"]).metrics


def test_the_option_classes_leaves_the_others_out():
    result = score(
        [*cats([BOX]), ("a", "traffic light", BOX)], [*cats((BOX, 0.8)), ("b", "dog", BOX, 0.9)], classes=["cat"]
    )
    assert {name: value for name, value in result.metrics.items() if "AP" in name} == {"mAP": 1, "AP/cat": 1}


def test_shifted_and_mistyped_class_ids_are_named():
    truth = truth_of([("a", 1, BOX)], classes=[1, 2])
    with pytest.warns(InputWarning, match=r"shifted by \+1"):
        evaluate("voc", truth, predictions_of([("a", 0, BOX, 0.9)]))
    with pytest.raises(InputError, match="Only the type differs"):
        evaluate("voc", truth, predictions_of([("a", "1", BOX, 0.9)]))


def test_what_cannot_be_scored_is_refused():
    truth, twice = truth_of(cats([BOX])), 2 * cats((BOX, 0.9), (ELSEWHERE, 0.8))
    with pytest.raises(InputError, match="ranks detections by score"):
        evaluate("voc", truth, predictions_of(twice[:1], scored=False))
    with pytest.raises(InputError, match="does not list the image 'z'"):
        evaluate("voc", truth, predictions_of([("z", "cat", BOX, 0.9)]))
    with pytest.raises(InputError, match="more than once"):
        evaluate("voc", truth, predictions_of(twice))
    with pytest.raises(InputError, match="images, not sequences"):
        evaluate("voc", truth, Predictions.from_arrays(sequences="s", frames=[1], boxes=[BOX], box_format="xywh"))


def test_the_digest_knows_difficult_objects_but_not_the_order_of_rows():
    one, other = ("a", "cat", BOX), ("a", "cat", ELSEWHERE)
    digests = [score(rows, []).signature for rows in ([one, other], [other, one], [one, (*other, True)])]
    assert digests[0] == digests[1] != digests[2]


def test_a_ground_truth_without_objects_has_no_map():
    truth = GroundTruth.from_arrays(image_ids=[], boxes=[], box_format="xyxy", images=["a"])
    assert math.isnan(evaluate("voc", truth, predictions_of([]))["mAP"])


def pixels(box):
    return {(x, y) for x in range(box[0], box[0] + box[2] + 1) for y in range(box[1], box[1] + box[3] + 1)}


def plain_average_precision(objects, detections, interpolation):
    """The rules one detection at a time, with overlaps counted pixel by pixel."""
    taken, points, kept = set(), [], 0
    positives = sum(not row[3] for row in objects)
    for image, _, box, _ in sorted(detections, key=lambda row: -row[3]):
        own = pixels(box)
        overlaps = [(row[0] == image) * len(own & pixels(row[2])) / len(own | pixels(row[2])) for row in objects]
        best = overlaps.index(max(overlaps)) if max(overlaps, default=0) >= 0.5 else None
        if best is not None and objects[best][3]:
            continue
        kept += 1
        if best is not None and best not in taken:
            taken.add(best)
            points.append((len(taken) / positives, len(taken) / kept))
    if not positives:
        return math.nan
    levels = [k * 0.1 for k in range(11)] if interpolation == "11" else [(k + 1) / positives for k in range(positives)]
    return np.mean([max((precision for recall, precision in points if recall >= level), default=0) for level in levels])


@implausible
@interpolations
@given(objects=crowded_objects, detections=crowded_detections)
def test_it_agrees_with_a_plain_calculation(interpolation, objects, detections):
    result = score(objects, detections, interpolation=interpolation)
    for name in CLASSES:
        sides = ([row for row in rows if row[1] == name] for rows in (objects, detections))
        assert result[f"AP/{name}"] == pytest.approx(plain_average_precision(*sides, interpolation), nan_ok=True)


@implausible
@interpolations
@given(objects=crowded_objects, detections=crowded_detections, weights=st.tuples(*[st.integers(0, 3)] * 3))
def test_weights_count_as_copies_of_the_images(interpolation, objects, detections, weights):
    result = score(objects, sorted(detections, key=lambda row: row[0]), interpolation=interpolation)
    weighted = result.protocol.summarize(result.evidence, result.options, np.array([weights], np.int32))
    truth = truth_of(resampled(objects, weights), images=copies(weights))
    plain = evaluate("voc", truth, predictions_of(resampled(detections, weights)), interpolation=interpolation)
    assert {name: values[0] for name, values in weighted.items()} == pytest.approx(plain.metrics, nan_ok=True)
