import json
import unicodedata

import numpy as np
import pytest

from deteval import GroundTruth, InputError, Predictions, evaluate
from deteval.video import VideoDataset
from support import box_files, mods
from support.mask_tracks import LEFT, RIGHT, track, write_mots
from support.perfect_runs import PROTOCOLS, perfect_run
from support.scenes import coco_results, coco_truth, walker, write_coco, write_mot

BOX = [10, 10, 50, 50]


def one_of_each(labels, **more):
    return {
        "image_ids": range(len(labels)),
        "boxes": [BOX] * len(labels),
        "box_format": "xywh",
        "labels": labels,
    } | more


def recall(true, predicted, classes=None, **options):
    truth = GroundTruth.from_arrays(**one_of_each(true), classes=classes)
    predictions = Predictions.from_arrays(**one_of_each(predicted), scores=np.linspace(0.9, 0.6, len(predicted)))
    return evaluate("coco", truth, predictions, **options)["Recall"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_map_translates_and_leaves_out_and_keeps_the_signature(protocol, tmp_path):
    run = perfect_run(protocol, tmp_path)
    known, codes = np.unique(run.columns["labels"], return_inverse=True)
    columns = run.rows([*range(18), 0]) | {"labels": [*(codes + 50), 70]}
    class_map = dict(enumerate(known.tolist(), 50)) | {70: None}
    assert run.score(run.changed(**columns), class_map=class_map) == run.score()
    del class_map[70]
    with pytest.raises(InputError, match=r"row 18: .*does not list the class 70.*class_map"):
        run.score(run.changed(**columns), class_map=class_map)


def test_a_map_reaches_masks_that_are_read_a_sequence_at_a_time(tmp_path):
    true = track(1, 2, LEFT, [1, 2])
    inputs = write_mots(tmp_path, {"a": (true, track(1, 0, LEFT, [1, 2]) + track(2, 1, RIGHT, [1]))}, 2)
    assert evaluate("mots", *inputs, class_map=[2, None])["HOTA"] == 1


def test_a_map_reaches_a_mods_file(tmp_path):
    found = [mods.box(100, mods.NEAR, type="boat"), mods.box(300, mods.NEAR, type="wave")]
    inputs = mods.write(tmp_path, mods.sequence(mods.frame([mods.box(100, mods.NEAR)], found)))
    result = evaluate("mods", *inputs, class_map={"boat": "ship", "wave": None})
    assert (result["TP_s1"], result["FP_s1"]) == (1, 0)


def test_cocos_two_numberings():
    # Person, fire hydrant, stop sign, bottle, dining table and toothbrush.
    of_80, of_91 = [0, 10, 11, 39, 60, 79], [1, 11, 13, 44, 67, 90]
    assert recall(of_91, of_80, class_map="coco80-to-91") == recall(of_80, of_91, class_map="coco91-to-80") == 1
    with pytest.raises(InputError, match=r"positions in the list.*coco80-to-91"):
        recall(of_91, of_80, classes=sorted({*range(1, 91)} - {12, 39, 60, 61, 78}))
    with pytest.raises(InputError, match=r"'coco80' is no file.*'coco80-to-91'"):
        recall(of_91, of_80, class_map="coco80")


def test_names_can_be_merged_and_the_others_stay():
    assert recall(["car", "car", "dog"], ["van", "bus", "dog"], class_map={"van": "car", "bus": "car"}) == 1


def test_a_map_to_an_unknown_class_is_refused():
    with pytest.raises(InputError, match=r"does not list the class 'cart'"):
        recall(["car"], [0], class_map=["cart"])


@pytest.mark.parametrize("class_map", ["{0: cat, 9: null}", "[1, 2, 2, 2, 2, 2, 2, 2, 2, null]", "coco80-to-91"])
def test_on_the_command_line_and_in_a_gate_file(class_map, pytester, cli):
    truth = coco_truth([(1, 1, BOX)], classes={1: "cat", 2: "dog", 10: "traffic light"})
    inputs = write_coco(pytester.path, truth, coco_results([(1, 0, BOX, 0.8), (1, 9, BOX, 0.9)]))
    run = cli("evaluate", "coco", *inputs, "--set", f"class_map={class_map}", "--json")
    assert json.loads(run.stdout)["metrics"]["AP"] == pytest.approx(1)
    gate = "protocol: coco\nground_truth: truth.json\npredictions: results.json\nfloors: {AP: 0.99}\n"
    pytester.makefile(".deteval.yaml", gate=f"{gate}options: {{class_map: {class_map}}}")
    pytester.runpytest().assert_outcomes(passed=1)


@pytest.mark.parametrize("spelling", [unicodedata.normalize("NFD", "café"), " café\t", "café\xa0", "\ufeffcafé"])
def test_names_that_look_alike_are_one_class(spelling):
    assert recall(["café"], [spelling]) == recall([spelling], ["café"]) == recall(["café", spelling], ["café"] * 2) == 1
    assert recall([3], ["café"], classes={3: spelling}) == recall(["café"], [0], class_map=[spelling]) == 1
    truth = GroundTruth.from_arrays(**one_of_each([spelling]))
    predictions = Predictions.from_arrays(**one_of_each(["café"]), scores=[1])
    for protocol in ("coco", "voc"):
        assert evaluate(protocol, truth, predictions, classes=[spelling])["AP/café"] == pytest.approx(1)


@pytest.mark.parametrize("protocol", ["mot", "video"])
def test_options_of_sequences_take_any_spelling(protocol):
    run, spelling = perfect_run(protocol), "cafe\u0301 "
    columns = {name: values for name, values in run.columns.items() if name != "scores"}
    run.truth = GroundTruth.from_arrays(**columns | {"labels": ["café"] * 18})
    options = {"min_score": {spelling: 0.1}} if protocol == "video" else {}
    result = run.score(run.changed(labels=[spelling] * 18), classes=[spelling], **options)
    assert result[result.protocol.headline[0]] == 1


def test_a_map_that_says_two_things_of_one_class_is_refused():
    with pytest.raises(InputError, match=r"more than one spelling of '0'"):
        recall(["cat"], [0], class_map={0: "cat", "0": None})


def test_two_ids_whose_names_look_alike_stay_two_classes():
    assert GroundTruth.from_arrays(**one_of_each([1]), classes={1: "a", 2: "a "}).classes.names == ["a#1", "a#2"]


@pytest.mark.parametrize("blank", ["", "  "])
def test_blank_names(blank):
    assert GroundTruth.from_arrays(**one_of_each([4]), classes={4: blank}).classes.names == ["4"]
    with pytest.raises(InputError, match=r"a class is blank"):
        recall([blank], ["cat"])
    with pytest.raises(InputError, match=r"does not list the class ''"):
        recall(["cat"], [blank])


def test_yolo_labels_without_sizes_say_what_coco_needs(tmp_path):
    box_files.write(tmp_path, {"labels/a.txt": "0 0.5 0.5 0.2 0.2\n", "found/a.txt": "0 0.5 0.5 0.2 0.2 0.9\n"})
    inputs = tmp_path / "labels", tmp_path / "found"
    with pytest.raises(InputError, match=r"fractions of the image.*`images`.*`image_size`"):
        evaluate("coco", *inputs)
    assert evaluate("coco", *inputs, image_size=[640, 480])["APl"] == pytest.approx(1)


def test_motchallenge_files_still_count_from_one_when_a_class_is_left_out(tmp_path):
    found = [(*row, 0.9 - row[0] / 10, label, -1, -1) for label in (0, 5) for row in walker(label, [1, 2], 200 * label)]
    inputs = write_mot(tmp_path, {"a": (2, walker(1, [1, 2]), found)})
    options = {"class_map": {0: 1, 5: None}, "prediction_format": "mot"}
    assert evaluate("video", *inputs, **options)["mAP"] == 1
    assert [len(frame.detections) for frame in VideoDataset(*inputs, **options)["a"]] == [1, 1]
