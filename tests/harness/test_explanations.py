import re

import pytest

from pytest_deteval import assert_no_regression
from support.gates import failure_of
from support.scenes import Detectors, coco_results, coco_truth, score_coco, score_mot, walker

ROW = [(110 * place, 0, 100, 100) for place in range(5)]
SMALL = (0, 300, 20, 20)
TRUTH = coco_truth([(1, 1, box) for box in ROW] + [(2, 2, SMALL), (2, 2, ROW[0]), (3, 1, ROW[0])], images=(1, 2, 3))
BEFORE = [(1, 1, box, 0.9) for box in ROW] + [(2, 2, SMALL, 0.8), (2, 2, ROW[0], 0.8)]
AFTER = [
    (1, 2, ROW[1], 0.9),  # wrong class; ROW[0] is not detected
    (1, 1, (220, 60, 100, 100), 0.9),  # badly placed
    (1, 1, ROW[3], 0.1),  # low score
    (1, 1, (440, 0, 100, 70), 0.9),  # still a match, but a worse one
    (2, 2, ROW[0], 0.8),  # and the small dog is not detected
    (2, 2, (1, 0, 100, 100), 0.7),  # duplicate
    (3, 1, ROW[0], 0.9),  # gained
    (3, 1, (300, 300, 50, 50), 0.95),  # background
]


def lines_of(text):
    """By heading, with wrapped lines joined."""
    rows = [re.split(r"\s{2,}", line.strip(), maxsplit=1) for line in re.sub(r"\n {10,}", " ", text).splitlines()]
    return {row[0]: row[1] for row in rows if len(row) == 2}


@pytest.fixture
def runs():
    return [score_coco(TRUTH, coco_results(detections)) for detections in (AFTER, BEFORE)]


def test_a_detectors_losses_by_cause_class_size_and_image(runs):
    lines = lines_of(failure_of(assert_no_regression, *runs, "AP"))
    assert lines["objects"] == "5 lost (2 not detected, 1 wrong class, 1 badly placed, 1 low score), 1 gained"
    assert lines["placement"] == "worse for 1 match, better for 0"
    assert lines["false alarms"] == "0 -> 4 (+1 wrong class, +1 duplicate, +1 badly placed, +1 background)"
    assert lines["images"] == "1.jpg (4 lost, +2 false alarms), 2.jpg (1 lost, +1 false alarm)"
    assert re.fullmatch(r"dog -0\.\d+, cat -0\.\d+", lines["classes"])
    assert lines["sizes"].startswith("small -1.000, large")


@pytest.mark.parametrize("metric", ["AP/dog", "APs"])
def test_only_the_objects_behind_a_failed_part_are_counted(runs, metric):
    assert lines_of(failure_of(assert_no_regression, *runs, metric))["objects"] == "1 lost (1 not detected), 0 gained"


def test_objects_line_up_whatever_the_order_of_the_ground_truth(runs):
    reordered = score_coco(TRUTH | {"annotations": TRUTH["annotations"][::-1]}, coco_results(AFTER))
    assert failure_of(assert_no_regression, reordered, runs[1]) == failure_of(assert_no_regression, *runs)


def test_without_the_evidence_file_classes_are_still_named(runs, tmp_path):
    runs[1].save(tmp_path / "baseline.json")
    next(tmp_path.glob("*.npz")).unlink()
    lines = lines_of(failure_of(assert_no_regression, runs[0], tmp_path / "baseline.json"))
    assert lines["classes"].startswith("dog")
    assert lines["objects"].startswith("not compared: the evidence file is not at hand")


def test_a_trackers_losses_by_track_and_frame():
    frames = range(1, 21)
    truth = walker(1, frames) + walker(42, frames, x=200)
    broken = walker(1, range(1, 11)) + walker(9, range(11, 21)) + walker(2, [1, 2, 3, 8, *range(10, 21)], x=200)
    before, after = (score_mot({"yard": (20, truth, rows), "lane": (20, truth, truth)}) for rows in (truth, broken))
    text = failure_of(assert_no_regression, after, before, "HOTA")
    assert lines_of(text)["objects"] == "15 lost (10 identity switch, 5 not detected), 0 gained"
    assert re.fullmatch(r"yard -0\.\d+", lines_of(text)["sequences"])
    assert "yard track 1, frames 11-20 (10 lost: identity switch)" in text
    assert "yard track 42, frames 4-7, 9 (5 lost: not detected)" in text


def test_eighty_broken_classes_fit_on_a_screen():
    detectors = Detectors(400, 80, seed=0)
    lines = failure_of(assert_no_regression, detectors.run(0.3), detectors.run(), ["AP", "AP/*"]).splitlines()
    assert len(lines) <= 32
    assert max(map(len, lines)) <= 110


def test_a_name_cannot_steer_the_terminal():
    truth = coco_truth([(1, 1, ROW[0])], classes={1: "\x1b[2Jcat\nPASSED"})
    text = failure_of(assert_no_regression, score_coco(truth, []), score_coco(truth, coco_results(BEFORE[:1])), "AP/*")
    assert "\x1b" not in text
    assert "\nPASSED" not in text
