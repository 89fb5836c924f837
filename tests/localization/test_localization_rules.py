import math
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deteval import InputError, InputWarning, Result, compare, evaluate
from deteval.protocols.localization import matching
from deteval.protocols.localization.options import LocalizationOptions
from pytest_deteval import assert_fscore_at_least, assert_map_at_least, assert_metric, assert_no_regression
from support.box_files import IMAGES, copies, crowded_detections, crowded_objects, predictions_of, resampled, truth_of

implausible = pytest.mark.filterwarnings("ignore::deteval.InputWarning")


def span(left, width=100):
    return (left, 0, width, 100)


def scene(objects, detections, scores=None):
    rows = [("a", "cat", box, scores and scores[index]) for index, box in enumerate(detections)]
    return truth_of([("a", "cat", box) for box in objects]), predictions_of(rows, scores is not None)


def score(*inputs, **options):
    return evaluate("localization", *scene(*inputs), **options)


def counts(result):
    return result["TP"], result["FP"], result["FN"]


def true_rows(truth, predictions, **options):
    return np.flatnonzero(matching.match(truth, predictions, LocalizationOptions(**options), []).true).tolist()


@pytest.mark.parametrize("scores", [None, [0.9]])
@pytest.mark.parametrize(
    ("box", "threshold", "true"),
    [(span(0, 50), 0.5, 0), (span(0, 51), 0.5, 1), (span(0, 70), 0.7, 0), (span(100), 0, 0), (span(99), 0, 1)],
)
def test_the_overlap_must_exceed_the_threshold(box, threshold, true, scores):
    assert score([span(0)], [box], scores, overlap_threshold=threshold)["TP"] == true


def test_the_score_must_exceed_the_threshold_but_ap_uses_all():
    result = score([span(0), span(200)], [span(0), span(200), span(400)], [0.6, 0.5, 0.1])
    assert (*counts(result), result["AP"], result["F1"]) == pytest.approx((1, 0, 1, 1, 2 / 3))


def test_without_scores_there_is_no_ap_and_no_score_threshold():
    result = score([span(0)], [span(0)], score_threshold=2)
    assert counts(result) == (1, 0, 0)
    assert math.isnan(result["AP"])


def test_of_two_identical_detections_the_first_is_true():
    assert true_rows(*scene([span(0)], [span(300), span(0), span(0)])) == [1]


def test_three_loose_pairs_beat_two_exact_ones():
    assert counts(score([span(0), span(30), span(60)], [span(30), span(60), span(90)])) == (3, 0, 0)


def test_with_equal_scores_the_later_detection_goes_first_however_many_there_are():
    assert true_rows(*scene([span(0)], [span(index) for index in range(20)], [0.9] * 20)) == [19]


def test_with_equal_overlaps_the_earlier_object_is_taken():
    detections = [span(20), span(0)], [0.9, 0.8]
    assert score([span(0), span(40)], *detections)["TP"] == 1
    assert score([span(40), span(0)], *detections)["TP"] == 2


@pytest.mark.parametrize(("found", "levels"), [(0, 0), (1, 2), (3, 4), (7, 8), (10, 11)])
def test_ap_is_a_mean_over_all_eleven_levels_reached_exactly(found, levels):
    boxes = [span(200 * index) for index in range(10)]
    assert score(boxes, boxes[:found], [1 - index / 20 for index in range(found)])["AP"] == pytest.approx(levels / 11)


def test_ap_follows_an_overlap_threshold_below_one_half():
    assert score([span(0)], [span(0, 40)], [0.9], overlap_threshold=0.3)["AP"] == pytest.approx(1)


def test_equal_scores_make_one_point():
    with pytest.warns(InputWarning, match="single point"):
        result = score([span(0)], [span(0), span(300)], [0.9, 0.9])
    (curve,) = result.curves()
    assert (result["AP"], curve.x.tolist(), curve.y.tolist()) == (0.5, [1], [0.5])


def test_without_objects_ap_is_undefined_and_no_gate_passes():
    result = score([], [span(0)], [0.9])
    assert counts(result) == (0, 1, 0)
    assert math.isnan(result["AP"])
    with pytest.raises(AssertionError, match="no object to score"):
        assert_metric(result, "FN", at_most=0)


def test_difficult_objects_count_like_others_with_a_warning():
    with pytest.warns(InputWarning, match="1 such object"):
        assert evaluate("localization", truth_of([("a", "cat", span(0), True)]), predictions_of([]))["FN"] == 1


@pytest.mark.parametrize("options", [{"overlap_threshold": 50}, {"score_threshold": math.nan}, {"scores": "s.txt"}])
def test_options_that_make_no_sense_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        score([span(0)], [span(0)], **options)


def iou(one, other):
    sides = [max(min(one[k] + one[k + 2], other[k] + other[k + 2]) - max(one[k], other[k]), 0) for k in (0, 1)]
    return Fraction(math.prod(sides), one[2] * one[3] + other[2] * other[3] - math.prod(sides))


def best_pairing(objects, detections):
    """Pairs, sum of IoU and earliness of the best of all pairings, and every set of detections that achieves it."""
    by_merit = {}
    for rows in set(permutations([*range(len(detections)), *[-1] * len(objects)], len(objects))):
        overlaps = {row: iou(detections[row], box) for row, box in zip(rows, objects, strict=True) if row >= 0}
        if all(overlap > 0.5 for overlap in overlaps.values()):
            by_merit.setdefault((len(overlaps), sum(overlaps.values()), -sum(overlaps)), []).append(sorted(overlaps))
    return by_merit[max(by_merit)]


_rivals = st.builds(span, st.sampled_from([0, 10, 20, 30, 40, 50]))


@given(st.lists(_rivals, max_size=3), st.lists(_rivals, max_size=5))
def test_the_pairing_without_scores_is_the_best_of_all(objects, detections):
    # The rows of two images alternate, and the labels keep repeated boxes from looking like a repeated image.
    rows = [(image, index, box) for index, box in enumerate(detections) for image in "ba"]
    truth = truth_of([(image, "cat", box) for box in objects for image in "ab"])
    found = true_rows(truth, predictions_of(rows, scored=False))
    for image in (0, 1):
        assert [row // 2 for row in found if row % 2 == image] in best_pairing(objects, detections)


@implausible
@given(crowded_objects, crowded_detections)
def test_counts_and_ap_with_scores_agree_with_exact_fractions(objects, detections):
    free, marked = list(objects), []
    for image, _, box, confidence in sorted(detections, key=lambda row: row[3])[::-1]:
        rivals = [row for row in free if row[0] == image and iou(box, row[2]) > 0.5]
        if rivals:
            free.remove(max(rivals, key=lambda row: iou(box, row[2])))
        marked.append((confidence, bool(rivals)))
    points = [[true for own, true in marked if own >= least] for least, _ in marked]
    levels = [
        [Fraction(sum(point), len(point)) for point in points if 10 * sum(point) >= j * len(objects)] for j in range(11)
    ]
    kept = [true for confidence, true in marked if confidence > 0.5]

    result = evaluate("localization", truth_of(objects), predictions_of(detections))
    assert counts(result) == (sum(kept), len(kept) - sum(kept), len(objects) - sum(kept))
    assert result["AP"] == pytest.approx(float(sum(max(level, default=0) for level in levels) / 11))


@implausible
@given(crowded_objects, crowded_detections, st.tuples(*[st.integers(0, 3)] * len(IMAGES)), st.booleans())
def test_weights_count_as_copies_of_the_images(objects, detections, weights, scored):
    result = evaluate("localization", truth_of(objects), predictions_of(detections, scored))
    weighted = result.protocol.summarize(result.evidence, result.options, np.array([weights], np.int32))
    truth = truth_of(resampled(objects, weights), images=copies(weights))
    plain = evaluate("localization", truth, predictions_of(resampled(detections, weights), scored))
    assert {name: values[0] for name, values in weighted.items()} == pytest.approx(plain.metrics, nan_ok=True)


@pytest.mark.parametrize("scored", [True, False])
def test_gates_slices_and_the_bootstrap_work_from_a_stored_baseline(tmp_path, scored):
    images = [f"{time}/{index}.jpg" for time in ("day", "night") for index in range(20)]
    truth = truth_of([(image, "cat", span(0)) for image in images], images)

    def run(shift_at_night):
        rows = [(name, "cat", span(shift_at_night * (row >= 20)), 1 - row / 100) for row, name in enumerate(images)]
        return evaluate("localization", truth, predictions_of(rows, scored))

    run(0).save(tmp_path / "baseline.json")
    baseline, worse = Result.load(tmp_path / "baseline.json"), run(50)
    assert_no_regression(run(0), baseline)
    assert_no_regression(worse.slice(pattern="day/*"), baseline.slice(pattern="day/*"))
    assert_fscore_at_least(worse, 0.5)
    with pytest.raises(AssertionError, match=r"(?s)F1 regressed.*20 lost \(20 badly placed\).*night/"):
        assert_no_regression(worse, baseline)
    with pytest.raises(AssertionError, match="0.545" if scored else "undefined"):
        assert_map_at_least(worse, 0.6)
    misses = compare(baseline, worse, resamples=100)["FN"]
    assert 0 < misses.low < misses.delta == 20 < misses.high


def test_a_class_map_that_drops_the_only_class_drops_its_scores_too(deteval_examples):
    result = deteval_examples["localization"].evaluate("steady", class_map={"object": None})
    assert (result["TP"], result["FP"], result["Recall"]) == (0, 0, 0)
