"""`deteval check` lists at once what an evaluation would refuse one by one."""

import json

import pytest

from deteval.protocols import protocol_names
from support import box_files, mods
from support.mask_tracks import LEFT, RIGHT, track, write_mots
from support.scenes import coco_results, coco_truth, walker, write_coco, write_mot

BOX = (200, 200, 50, 50)
IMAGES = range(1, 9)
TRUTH = coco_truth([(image, 1, BOX) for image in IMAGES], IMAGES)
GOOD = [(image, 1, BOX, image / 10) for image in IMAGES]


@pytest.fixture
def check(cli):
    def run(*arguments):
        run = cli("check", *arguments, "--json")
        return json.loads(run.stdout) | {"status": run.exit_code}

    return run


def assert_lists(messages, *fragments):
    assert [sum(fragment in message for message in messages) for fragment in fragments] == [1] * len(fragments), (
        messages
    )
    assert len(messages) == len(fragments), messages


def test_clean_input(tmp_path, cli):
    run = cli("check", "coco", *write_coco(tmp_path, TRUTH, coco_results(GOOD)))
    assert (run.exit_code, run.output) == (0, "No problem found.\n")


@pytest.mark.parametrize("protocol", ["coco", "voc"])
def test_every_fault_of_a_result_file(protocol, tmp_path, check):
    twice = [(2, 2, BOX, 0.4), (2, 2, (0, 0, 9, 9), 0.3)] * 2
    faults = [(99, 1, BOX, 0.5), (1, 1, (5, 5, -3, 4), 0.5), (1, 1, (float("nan"), 0, 1, 1), 0.5), *twice]
    found = check(protocol, *write_coco(tmp_path, TRUTH, coco_results([*GOOD[2:], *faults])))
    assert_lists(found["errors"], "the image 99", "negative", "NaN is not", "more than once")
    assert (found["status"], found["complete"]) == (2, True)


def test_errors_and_a_misreading_together(tmp_path, cli):
    results = [(image, 1, (200, 200, 250, 250), image / 10) for image in IMAGES] + [(1, 77, BOX, 0.5)]
    run = cli("check", "coco", *write_coco(tmp_path, TRUTH, coco_results(results)))
    assert run.exit_code == 2
    for fragment in ("Error: ", "the class 77", "Warning: ", "two corners", "1 error, 1 warning."):
        assert fragment in run.output


def test_warnings_alone(tmp_path, check):
    found = check("coco", *write_coco(tmp_path, TRUTH, coco_results([(image, 1, BOX, 1) for image in IMAGES])))
    assert (found["status"], found["errors"], len(found["warnings"])) == (1, [], 1)


def test_a_far_better_reading_is_told_even_if_the_score_is_not_near_zero(tmp_path, check):
    true = [(frame, 1, 15 * frame, 0, 50, 100) for frame in range(1, 21)]
    found = check("mot", *write_mot(tmp_path, {"a": (21, true, [(frame + 1, *rest) for frame, *rest in true])}))
    assert_lists(found["warnings"], "the frame numbers are one too high")


def test_both_files_unreadable(tmp_path, cli):
    box_files.write(tmp_path, {"truth.json": '{"images": [', "results.json": "[{"})
    run = cli("check", "coco", tmp_path / "truth.json", tmp_path / "results.json")
    assert "truth.json" in run.output
    assert "results.json" in run.output
    assert "2 errors, 0 warnings. Some checks could not run" in run.output


def test_every_fault_of_a_tracker(tmp_path, check):
    true = walker(1, [1, 2, 3])
    sequences = {"a": (3, true, true + walker(1, [9])), "b": (3, true, true + walker(1, [2], 300)), "c": (3, true, [])}
    inputs = write_mot(tmp_path, sequences | {"d": (3, true, [*true, (1, 5, "nan", 0, 5, 5)])})
    (inputs[1] / "c.txt").unlink()
    found = check("mot", *inputs)
    assert_lists(found["errors"], "a.txt", "b.txt", "'c'", "d.txt")
    assert not found["complete"]


def test_every_fault_of_mask_tracks(tmp_path, check):
    true = track(1, 2, LEFT, [1, 2])
    scenes = {"a": (true, true + track(2, 2, LEFT, [1])), "b": (true, true + track(2, 2, RIGHT, [7]))}
    assert_lists(check("mots", *write_mots(tmp_path, scenes, 2))["errors"], "a.txt", "b.txt")


def test_mods_with_an_unreadable_ground_truth(tmp_path, check):
    truth, results = mods.write(tmp_path, mods.sequence(mods.frame()))
    truth.write_text("{")
    assert_lists(check("mods", truth, results)["errors"], "mods.json")


@pytest.mark.parametrize("protocol", protocol_names())
def test_missing_paths(protocol, tmp_path, check):
    assert_lists(check(protocol, tmp_path / "neither", tmp_path / "nor")["errors"], "neither", "nor:")
