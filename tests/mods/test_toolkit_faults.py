"""Each fault of the MaCVi toolkit: what `mods-challenge` keeps of it, and what `mods` gives."""

import pytest

import deteval
from deteval import InputError
from support.mods import FAR, LAND, NEAR, both, box, counts, edit, frame, mask, opening, sequence, write

PROTOCOLS = ["mods", "mods-challenge"]


@pytest.mark.parametrize(
    "hidden",
    [
        sequence(frame([box(100, LAND)], [box(300, LAND)])),
        sequence(frame([box(100, NEAR)], [box(300, NEAR)]), mask=mask(slice(690, 730), slice(0, 400))),
        sequence(frame([box(100, NEAR), box(0, 690, 400, 40, "negative")], [box(300, NEAR)])),
    ],
    ids=["land", "static mask", "negative box"],
)
@pytest.mark.parametrize("setup", [1, 2])
def test_masks_work_in_mods_alone(tmp_path, hidden, setup):
    mods, challenge = both(tmp_path, sequence(opening()), hidden)
    assert counts(mods, setup) == (0, 0, 1)
    assert counts(challenge, setup) == (0, 1, 2)


@pytest.mark.parametrize(("of_sequence", "of_frame"), [(0, 1), (1, 0)])
def test_frames_that_are_not_exhaustive_excuse_detections_outside_set_up_3(tmp_path, of_sequence, of_frame):
    partly = frame([box(100, NEAR)], [box(300, NEAR)], exhaustive=of_frame)
    mods, challenge = both(tmp_path, sequence(partly, exhaustive=of_sequence))
    assert [counts(mods, setup) for setup in (1, 2, 3)] == [(0, 0, 1), (0, 0, 1), (0, 1, 1)]
    assert [counts(challenge, setup) for setup in (1, 2, 3)] == [(0, 1, 1)] * 3


def test_distant_hits_count_in_the_challenges_danger_zone_and_distant_misses_do_not(tmp_path):
    distant = [box(50 * place, FAR) for place in range(12)]
    mods, challenge = both(tmp_path, sequence(opening(), frame(distant, distant[:9])))
    assert (counts(mods, 3), mods["F_s3"]) == ((0, 0, 1), 0)
    assert counts(challenge, 3) == (9, 0, 1)
    assert challenge["F_s3"] == pytest.approx(2 * (91 / 101) * 0.9 / (91 / 101 + 0.9))


def test_the_challenge_never_credits_the_first_obstacle(tmp_path):
    boxes = [box(100, NEAR), box(200, NEAR)]
    mods, challenge = both(tmp_path, sequence(frame(boxes, boxes)))
    assert mods["F_avg"] == 1
    precision = 0.5 * 51 / 101
    assert counts(challenge, 1) == (1, 1, 1)
    assert challenge["F_avg"] == pytest.approx(2 * precision * 0.5 / (precision + 0.5))


def test_the_first_obstacle_is_that_of_the_set_up_and_the_selection(tmp_path):
    near = [box(100, NEAR), box(200, NEAR)]
    paths = write(tmp_path, sequence(opening()), sequence(frame([box(100, FAR), *near], near)))
    result = deteval.evaluate("mods-challenge", *paths, sequences=[1])
    assert [counts(result, setup) for setup in (2, 3)] == [(2, 0, 1), (1, 1, 1)]


@pytest.mark.parametrize("corner", [(-5, FAR), (100, -5)])
def test_a_box_that_starts_off_the_image_escapes_the_challenges_mask(tmp_path, corner):
    mods, challenge = both(tmp_path, sequence(frame([], [box(*corner), box(100, FAR)]), opening()))
    assert (mods["FP_s3"], challenge["FP_s3"]) == (0, 1)


def test_a_detection_that_fills_a_negative_box_is_false_in_the_challenge(tmp_path):
    scene = frame([box(100, NEAR, 50, 50, "negative")], [box(100, NEAR, 50, 50), box(100, NEAR, 10, 10)])
    mods, challenge = both(tmp_path, sequence(opening(), scene))
    assert (mods["FP_s3"], challenge["FP_s3"]) == (0, 1)


def test_a_negative_box_hides_only_later_obstacles_in_the_challenge(tmp_path):
    obstacles = [box(100, NEAR), box(0, NEAR, 400, 50, "negative"), box(200, NEAR)]
    mods, challenge = both(tmp_path, sequence(opening(), frame(obstacles)))
    assert (mods["FN_s3"], challenge["FN_s3"]) == (1, 2)


def test_the_static_mask_applies_in_a_frame_that_is_not_exhaustive(tmp_path):
    partly = frame([box(100, NEAR)], [box(300, NEAR), box(600, NEAR)], exhaustive=0)
    for result in both(tmp_path, sequence(opening(), partly, mask=mask(slice(690, 730), slice(0, 400)))):
        assert counts(result, 3) == (0, 1, 1)


def test_no_detections_score_zero(tmp_path):
    for result in both(tmp_path, sequence(opening())):
        assert (result["F_avg"], result["F1_s1"], counts(result, 3)) == (0, 0, (0, 0, 1))


def test_equal_boxes_match_though_their_overlap_rounds_above_one(tmp_path):
    rounded = box(100.1, 700.1, 20.2, 20.2)
    assert (100.1 + 20.2 - 100.1) * (700.1 + 20.2 - 700.1) > 20.2 * 20.2
    for result in both(tmp_path, sequence(opening(), frame([rounded], [rounded]))):
        assert counts(result, 3) == (1, 0, 1)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda listed: listed[1]["frames"].pop(), r"sequence 1 \(boat-1\): it omits 1 frame: 1\."),
        (lambda listed: listed[1]["frames"].append({"id": 9}), "sequence 1 .* does not have 1 frame: 9"),
        (lambda listed: listed[1]["frames"].reverse(), "the frame 1 stands where the data set has 0"),
        (lambda listed: listed.pop(), "it omits 1 sequence: 1"),
        (lambda listed: listed.append({"id": 5, "frames": []}), "does not have 1 sequence: 5"),
    ],
)
def test_results_must_list_exactly_the_frames(tmp_path, protocol, change, message):
    truth, results = write(tmp_path, sequence(opening()), sequence(opening(), opening()))
    edit(results, change)
    with pytest.raises(InputError, match=f"results.json.*{message}"):
        deteval.evaluate(protocol, truth, results)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_negative_width_is_refused(tmp_path, protocol):
    paths = write(tmp_path, sequence(opening(), frame([], [box(1, 1), box(100, NEAR, -20)])))
    with pytest.raises(InputError, match=r"sequence 0, frame 1, detections\[1\]: .* negative size -20"):
        deteval.evaluate(protocol, *paths)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("name", ["calibration/calibration-boat.yaml", "sequences/boat-0/ignore_mask.png"])
def test_a_missing_file_is_named(tmp_path, protocol, name):
    paths = write(tmp_path, sequence(opening(), mask=mask(0, 0)))
    (tmp_path / name).unlink()
    with pytest.raises(InputError, match=f"{name}: the file is missing"):
        deteval.evaluate(protocol, *paths)


def test_a_water_edge_of_bare_numbers_is_skipped(tmp_path):
    edges = [{"x_axis": 110, "y_axis": 400}, {"x_axis": [], "y_axis": []}]
    mods, challenge = both(tmp_path, sequence(frame([box(100, LAND)], water_edges=edges)))
    assert mods["FN_s1"] == challenge["FN_s1"] == 1


@pytest.mark.parametrize(("left", "missed"), [(108.5, 0), (109.5, 1)])
def test_a_negative_box_is_rounded_half_to_even(tmp_path, left, missed):
    # The obstacle has the columns 100 to 117: from 108 on is more than half of them, from 109 on is not.
    obstacles = [box(left, NEAR, 50.2, 50.2, "negative"), box(100, NEAR, 18)]
    for result in both(tmp_path, sequence(frame(obstacles))):
        assert result["FN_s3"] == missed
