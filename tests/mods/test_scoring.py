import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import deteval
from deteval import InputError, InputWarning
from support.mods import FAR, LAND, NEAR, both, box, counts, frame, opening, random_frames, sequence, write
from support.oracles import assert_agrees, defined_mean, run_pycocotools

CLASSES = ["ship", "person", "other"]


def by_pycocotools(frames, setup, first_id):
    def rows(field):
        return [
            {"image_id": index, "category_id": CLASSES.index(own["type"]) * (setup == 1), "score": 1, **own}
            for index, each in enumerate(frames)
            for own in each[field]
        ]

    truth = {
        "images": [{"id": index} for index in range(len(frames))],
        "categories": [{"id": index} for index in range(3)],
        "annotations": [row | {"id": number, "iscrowd": 0} for number, row in enumerate(rows("obstacles"), first_id)],
    }
    found = run_pycocotools(truth, rows("detections"), iouThrs=np.array([0.3])).eval
    expected = {}
    for band, size in enumerate(["", "/small", "/medium", "/large"]):
        p, r = (defined_mean(found[name][..., band, -1]) for name in ("precision", "recall"))
        expected[f"F_s{setup}{size}"] = 2 * p * r / (p + r) if r else 0
    return expected


@given(seed=st.integers(0, 10_000))
def test_without_masks_both_protocols_are_coco_at_one_threshold(tmp_path_factory, seed):
    frames = random_frames(seed, 5, rows=(600, 700))
    mods, challenge = both(tmp_path_factory.mktemp("mods"), sequence(*frames[:2]), sequence(*frames[2:]))
    for setup in (1, 2):
        assert_agrees(mods, by_pycocotools(frames, setup, first_id=1))
        from_zero = by_pycocotools(frames, setup, first_id=0)
        assert_agrees(challenge, {name: np.nan_to_num(value) for name, value in from_zero.items()})


def test_the_order_of_detections_stands_in_for_confidence(tmp_path):
    true, false = box(100, NEAR), box(300, NEAR)
    first, last = (both(tmp_path, sequence(frame([true], order)))[0] for order in ([true, false], [false, true]))
    assert (first["F_s1"], last["F_s1"]) == pytest.approx((1, 2 / 3))
    assert first["F1_s1"] == last["F1_s1"] == 2 / 3


@pytest.mark.parametrize(("width", "found"), [(30, 1), (29, 0)])
def test_an_overlap_of_exactly_the_threshold_matches(tmp_path, width, found):
    mods, _ = both(tmp_path, sequence(frame([box(100, NEAR, 100)], [box(100, NEAR, width)])))
    assert mods["TP_s1"] == found


def test_the_challenge_keeps_a_distant_pair_only_above_the_threshold(tmp_path):
    pairs = frame([box(100, FAR, 100), box(400, FAR, 100)], [box(100, FAR, 30), box(400, FAR, 31)])
    _, challenge = both(tmp_path, sequence(opening(), pairs))
    assert (challenge["TP_s2"], challenge["TP_s3"]) == (2, 1)


def test_only_set_up_1_has_classes(tmp_path):
    mods, _ = both(tmp_path, sequence(frame([box(100, NEAR)], [box(100, NEAR, type=1)])))
    assert [counts(mods, setup) for setup in (1, 2, 3)] == [(0, 1, 1), (1, 0, 0), (1, 0, 0)]
    assert mods["F_avg"] == pytest.approx(2 / 3)


def test_a_class_without_obstacles_lowers_f1_and_not_f(tmp_path):
    mods, _ = both(tmp_path, sequence(frame([box(100, NEAR)], [box(300, NEAR, type="person"), box(100, NEAR)])))
    assert (mods["F_s1"], mods["F1_s1"]) == pytest.approx((1, 2 / 3))


def test_the_given_area_decides_the_size_and_both_ends_count(tmp_path):
    mods, challenge = both(tmp_path, sequence(frame([box(100, NEAR, area=1024)], [box(100, NEAR)])))
    assert (mods["F_s1/small"], mods["F_s1/medium"]) == pytest.approx((1, 1))
    assert math.isnan(mods["F_s1/large"])
    assert challenge["F_s1/large"] == 0


@pytest.mark.parametrize(("top", "false"), [(391, 1), (390, 0)])
def test_a_box_is_masked_when_more_than_half_of_it_is(tmp_path, top, false):
    # Row 400, the water edge itself, is land.
    mods, _ = both(tmp_path, sequence(frame([], [box(100, top)])))
    assert mods["FP_s1"] == false


def test_a_box_of_no_width_can_be_masked_but_masks_nothing(tmp_path):
    specks = [box(100, NEAR, 0.2), box(100, LAND, 0.2), box(-50, NEAR)]
    mods, _ = both(tmp_path, sequence(frame([box(100, NEAR, 0.2, type="negative")], specks)))
    assert mods["FP_s1"] == 1


def test_a_masked_detection_may_still_match(tmp_path):
    mods, _ = both(tmp_path, sequence(frame([box(100, 392)], [box(100, 388)])))
    assert counts(mods, 1) == (1, 0, 0)


def test_a_detection_of_an_ignored_obstacle_is_neither_true_nor_false(tmp_path):
    mods, _ = both(tmp_path, sequence(frame([box(100, 388)], [box(100, 392)])))
    assert counts(mods, 1) == (0, 0, 0)
    assert math.isnan(mods["F_avg"])


def test_only_the_first_hundred_of_a_frame_and_class_count(tmp_path):
    crowded = frame([box(100, NEAR)], [box(place, LAND, type="other") for place in range(100)] + [box(100, NEAR)])
    with pytest.warns(InputWarning, match="1 detection left out"):
        mods, challenge = both(tmp_path, sequence(opening(), crowded))
    assert [mods[f"TP_s{setup}"] for setup in (1, 2, 3)] == [1, 0, 0]
    assert [challenge[f"TP_s{setup}"] for setup in (1, 2, 3)] == [1, 0, 1]


def test_an_unknown_class_number_is_an_error_except_in_the_challenge(tmp_path):
    paths = write(tmp_path, sequence(opening(), frame([box(100, NEAR)], [box(100, NEAR, type=7)])))
    with pytest.raises(InputError, match=r"frame 1, detections\[0\]: the class number 7 is unknown"):
        deteval.evaluate("mods", *paths)
    with pytest.warns(InputWarning, match="no part in set-up 1"):
        challenge = deteval.evaluate("mods-challenge", *paths)
    assert [counts(challenge, setup) for setup in (1, 2)] == [(0, 0, 2), (1, 0, 1)]


@pytest.mark.parametrize("protocol", ["mods", "mods-challenge"])
def test_an_unknown_class_name_is_an_error(tmp_path, protocol):
    with pytest.raises(InputError, match="the class name 'vessel' is unknown"):
        deteval.evaluate(protocol, *write(tmp_path, sequence(frame([], [box(1, 1, type="vessel")]))))


def test_curves_show_each_set_up_and_class(tmp_path):
    boxes = [box(100, NEAR), box(200, NEAR)]
    mods, _ = both(tmp_path, sequence(frame(boxes, [boxes[0], box(400, NEAR), boxes[1]])))
    curves = mods.curves()
    assert [curve.title for curve in curves] == ["Set-up 1, ship", "Set-up 2, all classes", "Set-up 3, all classes"]
    assert (curves[0].x.tolist(), curves[0].y.tolist()) == ([0.5, 1], [1, 2 / 3])
