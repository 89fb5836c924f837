"""A score near zero says which other reading of the input would score far better, and stays what it is."""

import json
import pickle

import numpy as np
import pytest

from deteval import GroundTruth, InputWarning, Predictions, evaluate
from deteval.trial import Trial
from pytest_deteval import assert_metric, assert_no_regression
from support.gates import failure_of
from support.mask_tracks import block, track, write_mots
from support.perfect_runs import BOX_PROTOCOLS, BOXES, PLACE, PROTOCOLS, SIZE, TRACK, perfect_run
from support.scenes import coco_results, coco_truth, write_coco, write_mot

# The cheap checks that every evaluation makes warn of some of these inputs too.
pytestmark = pytest.mark.filterwarnings("ignore::deteval.InputWarning")

CORNERS = np.hstack([BOXES[:, :2], BOXES[:, :2] + BOXES[:, 2:]])
CENTRES = np.hstack([BOXES[:, :2] + BOXES[:, 2:] / 2, BOXES[:, 2:]])
SCALE = np.tile([SIZE["width"], SIZE["height"]], 2)
MISREAD_BOXES = {
    "are two corners (xyxy), not a corner and a size (xywh):": CORNERS,
    "are a centre and a size (cxcywh), not a corner and a size (xywh):": CENTRES,
    "are fractions of the image:": BOXES / SCALE,
    "are fractions of the image, and are two corners": CORNERS / SCALE,
    "have y before x:": BOXES[:, [1, 0, 3, 2]],
}


def assert_diagnosed(result, claim, perfect):
    headline = result.protocol.headline[0]
    (finding,) = result.diagnosis
    assert claim in finding
    assert f"{headline} {perfect[headline]:.3f} instead of {result[headline]:.3f}" in finding
    assert abs(result[headline] - perfect[headline]) > 0.5


@pytest.mark.parametrize("protocol", BOX_PROTOCOLS)
@pytest.mark.parametrize("claim", MISREAD_BOXES)
def test_boxes(protocol, claim, tmp_path):
    run = perfect_run(protocol, tmp_path)
    assert_diagnosed(run.score(run.changed(boxes=MISREAD_BOXES[claim])), f"the boxes {claim}", run.score())


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(("step", "sense"), [(1, "high"), (-1, "low")])
def test_frames_or_images_shifted_by_one(protocol, step, sense, tmp_path):
    run = perfect_run(protocol, tmp_path)
    column, noun = ("frames", "frame numbers") if "frames" in run.columns else ("image_ids", "image ids")
    # A frame 0 would be refused, with the same advice.
    kept = run.rows(PLACE + step > 0)
    result = run.score(run.changed(**kept | {column: kept[column] + step}))
    assert_diagnosed(result, f"the {noun} are one too {sense}", run.score(run.changed(**kept)))


@pytest.mark.parametrize("protocol", ["coco", "voc", "pedestrian", "video", "mots", "robmots"])
def test_classes_shifted_by_one(protocol):
    run = perfect_run(protocol)
    labels = run.columns["labels"] + (-1 if protocol == "mots" else 1)
    assert_diagnosed(run.score(run.changed(labels=labels)), "the class ids are one too", run.score())


def test_cocos_80_classes_where_all_of_them_are_also_ids():
    place = {"image_ids": PLACE, "boxes": BOXES, "box_format": "xywh"}
    truth = GroundTruth.from_arrays(**place, labels=TRACK + 47, classes=[42, 43, 44, 48, 49, 50])
    result = evaluate("coco", truth, Predictions.from_arrays(**place, labels=TRACK + 41, scores=PLACE))
    assert "set the option class_map to 'coco80-to-91'" in result.diagnosis[0]


def test_the_ground_truth_may_be_what_is_misread():
    truth = GroundTruth.from_arrays(image_ids=PLACE, boxes=CORNERS, box_format="xywh", labels=TRACK)
    (finding,) = evaluate("coco", truth, perfect_run("coco").changed()).diagnosis
    assert finding.startswith("GroundTruth.from_arrays: the score is far better if the boxes are two corners")


@pytest.mark.parametrize("protocol", BOX_PROTOCOLS)
def test_a_model_that_is_just_bad_gets_no_excuse(protocol, tmp_path):
    run = perfect_run(protocol, tmp_path)
    assert run.score(run.changed(boxes=BOXES + np.array([150, 0, 0, 0]))).diagnosis == ()
    assert run.score(run.changed(**run.rows(slice(0)))).diagnosis == ()


def test_other_readings_are_scored_only_for_a_poor_result_and_only_once_asked_for(monkeypatch):
    run, runs, real = perfect_run("coco"), [], Trial.run
    monkeypatch.setattr(Trial, "run", lambda trial: runs.append(trial) or real(trial))
    healthy, poor = run.score(), run.score(run.changed(boxes=CORNERS))
    assert_metric(healthy, "AP", at_least=0.9)
    assert (healthy.diagnosis, len(runs)) == ((), 2)
    assert poor.diagnosis
    asked = len(runs)
    assert "two corners" in failure_of(assert_metric, poor.slice(units=[1, 2]), "AP", at_least=0.5)
    assert len(runs) == asked


def test_a_result_takes_its_diagnosis_to_another_process():
    run = perfect_run("coco")
    part = run.score(run.changed(boxes=CORNERS)).slice(units=[1])
    assert "two corners" in pickle.loads(pickle.dumps(part)).diagnosis[0]


def test_a_gate_that_passes_against_a_misread_baseline_warns():
    run = perfect_run("coco")
    baseline = run.score(run.changed(boxes=CORNERS))
    with pytest.warns(InputWarning, match=r"far better if the boxes are two corners"):
        assert_no_regression(run.score(), baseline)


@pytest.fixture
def coco_files(pytester):
    """The ground truth, results that equal it, and results with corners."""
    truth = coco_truth(zip(PLACE.tolist(), [1] * 18, BOXES.tolist(), strict=True), range(1, 7))
    for name, boxes in {"corners": CORNERS, "results": BOXES}.items():
        results = coco_results(zip(PLACE.tolist(), [1] * 18, boxes.tolist(), range(18), strict=True))
        (pytester.path / f"{name}.json").write_text(json.dumps(results))
    return *write_coco(pytester.path, truth, results), pytester.path / "corners.json"


def test_the_commands(coco_files, cli):
    truth, good, corners = coco_files
    said = "corners.json: the score is far better if the boxes are two corners"
    run = cli("evaluate", "coco", truth, corners, "--json")
    report = json.loads(run.stdout)
    assert (run.exit_code, report["metrics"]["AP"]) == (0, 0)
    assert said in run.stderr
    assert said in report["warnings"][-1]
    failed, passed = cli("compare", "coco", truth, good, corners), cli("compare", "coco", truth, corners, good)
    assert (failed.exit_code, passed.exit_code) == (1, 0)
    assert said in " ".join(failed.stdout.split())
    assert said in passed.stderr


@pytest.mark.parametrize("check", ["floors: {AP: 0.5}", "baseline_predictions: results.json\ntolerances: {AP: 0.1}"])
def test_a_gate_file(coco_files, pytester, check):
    gate = f"protocol: coco\nground_truth: truth.json\npredictions: corners.json\n{check}"
    pytester.makefile(".deteval.yaml", gate=gate)
    run = pytester.runpytest()
    run.assert_outcomes(failed=1)
    assert "AP 1.000 instead of 0.000" in " ".join(run.stdout.str().split())


def test_motchallenge_files(tmp_path):
    true, found = (np.column_stack([PLACE, TRACK, boxes]).astype(int).tolist() for boxes in (BOXES, CORNERS))
    assert "two corners" in evaluate("mot", *write_mot(tmp_path, {"a": (6, true, found)})).diagnosis[0]


def test_masks_that_are_read_a_sequence_at_a_time(tmp_path):
    true = [row for frame in range(1, 9) for row in track(1, 2, block(4 * frame, 0, 3, 3), [frame])]
    inputs = write_mots(tmp_path, {"a": (true, [row._replace(frame=row.frame + 1) for row in true])}, 9)
    assert "the frame numbers are one too high: HOTA 1.000" in evaluate("mots", *inputs).diagnosis[0]
