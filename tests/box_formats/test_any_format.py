import json
import math

import pytest

from deteval import GroundTruth, InputError, Predictions, evaluate
from support import box_files as files
from support.box_files import HEIGHT, WIDTH, predictions_of, truth_of, write

OBJECTS = [
    ("a", "cat", (10, 10, 40, 40)),
    ("a", "traffic light", (100, 10, 20, 30)),
    ("b", "cat", (20, 8, 110, 100)),
    ("b", "traffic light", (200, 10, 20, 30)),
]
DETECTIONS = [
    ("a", "cat", (12, 10, 40, 44), 0.9),
    ("a", "cat", (100, 10, 20, 30), 0.8),
    ("b", "cat", (30, 8, 110, 90), 0.4),
    ("b", "traffic light", (202, 10, 20, 30), 0.6),
    ("c", "traffic light", (5, 5, 50, 50), 0.7),
]
TRUTHS = {files.coco_truth: "coco", files.voc_xml: "voc", files.voc_text_truth: "voc", files.yolo_labels: "yolo"}
RESULTS = {files.devkit_results: "voc", files.voc_text_results: "voc", files.yolo_results: "yolo"}
protocols = pytest.mark.parametrize("protocol", ["coco", "voc", "localization"])


def from_arrays(protocol, objects=OBJECTS, detections=DETECTIONS, **options):
    metrics = evaluate(protocol, truth_of(objects), predictions_of(detections), **options).metrics
    return pytest.approx(metrics, nan_ok=True, abs=1e-12)


@protocols
@pytest.mark.parametrize("write_truth", TRUTHS)
@pytest.mark.parametrize("write_results", RESULTS)
def test_paths_and_loaded_objects_of_any_format_give_the_numbers_of_arrays(
    tmp_path, protocol, write_truth, write_results
):
    truth, results = write_truth(tmp_path, OBJECTS), write_results(tmp_path, DETECTIONS)
    options = {"image_size": (WIDTH, HEIGHT)} if write_truth is files.voc_text_truth else {}
    result = evaluate(protocol, truth, results, **options)
    assert result.metrics == from_arrays(protocol)
    loaded = (
        GroundTruth.read(truth, format=TRUTHS[write_truth]),
        Predictions.read(results, format=RESULTS[write_results]),
    )
    assert evaluate(protocol, *loaded, **options) == result


@protocols
def test_files_and_arrays_mix(tmp_path, protocol):
    expected = from_arrays(protocol)
    assert evaluate(protocol, files.yolo_labels(tmp_path, OBJECTS), predictions_of(DETECTIONS)).metrics == expected
    results = files.yolo_results(tmp_path, DETECTIONS)
    assert evaluate(protocol, truth_of(OBJECTS), results, images=tmp_path / "images").metrics == expected


@protocols
def test_cascade_files_have_one_class(tmp_path, protocol):
    objects, detections = ([row for row in rows if row[1] == "cat"] for rows in (OBJECTS, DETECTIONS))
    headline = {"coco": "AP", "voc": "mAP", "localization": "AP"}[protocol]
    expected = evaluate(protocol, truth_of(objects), predictions_of(detections))[headline]
    truth, found = (
        files.cascade_file(tmp_path / "info.dat", objects),
        files.cascade_file(tmp_path / "d.txt", detections),
    )
    scores = files.score_file(tmp_path / "scores.txt", detections)
    assert evaluate(protocol, truth, found, scores=scores)[headline] == expected
    assert evaluate(protocol, files.voc_xml(tmp_path, objects), found, scores=scores)[headline] == expected
    assert evaluate(protocol, truth, files.voc_text_results(tmp_path, detections))[headline] == expected


def test_a_cascade_file_against_several_classes_needs_a_protocol_that_disregards_them(tmp_path):
    inputs = files.voc_xml(tmp_path, OBJECTS), files.cascade_file(tmp_path / "d.txt", DETECTIONS)
    scores = files.score_file(tmp_path / "scores.txt", DETECTIONS)
    with pytest.raises(InputError, match="a cascade file, has none"):
        evaluate("voc", *inputs, scores=scores)
    assert evaluate("coco", *inputs, scores=scores, class_agnostic=True).metrics == from_arrays(
        "coco", class_agnostic=True
    )


@pytest.mark.parametrize(("protocol", "metric"), [("coco", "AP"), ("voc", "mAP")])
@pytest.mark.parametrize("write_truth", [files.coco_truth, files.voc_xml, files.voc_text_truth])
def test_difficult_objects_and_crowds_stand_for_each_other(tmp_path, protocol, metric, write_truth):
    truth = write_truth(tmp_path, [OBJECTS[0], (*OBJECTS[2], True), ("c", "cat", (0, 0, 9, 9), True)])
    result = evaluate(protocol, truth, files.devkit_results(tmp_path, [(*OBJECTS[0], 0.6), (*OBJECTS[2], 0.9)]))
    assert result[metric] == pytest.approx(1)


def test_how_the_files_are_read_is_no_part_of_the_signature(tmp_path):
    inputs = files.yolo_labels(tmp_path, OBJECTS), files.yolo_results(tmp_path, DETECTIONS)
    stated = {"ground_truth_format": "yolo", "images": tmp_path / "images", "class_names": files.CLASSES}
    assert evaluate("voc", *inputs, **stated) == evaluate("voc", *inputs)


def test_coco_results_find_numbered_files_and_need_their_class_ids_explained(tmp_path):
    annotation = f"<annotation>{files.xml_object('traffic light', (0, 0, 9, 9))}</annotation>"
    results = [{"image_id": 42, "category_id": 6, "bbox": [0, 0, 9, 9], "score": 0.9}]
    write(tmp_path, {"truth/000042.xml": annotation, "results.json": json.dumps(results)})
    inputs = tmp_path / "truth", tmp_path / "results.json"
    with pytest.raises(InputError, match=r"the numbers 6.*class_map"):
        evaluate("voc", *inputs)
    for names in ({6: "traffic light"}, files.coco_truth(tmp_path, [])):
        assert evaluate("voc", *inputs, class_map=names)["mAP"] == 1


def test_yolo_numbers_are_never_taken_for_coco_ids(tmp_path):
    truth, results = files.coco_truth(tmp_path, OBJECTS), files.yolo_results(tmp_path, DETECTIONS)
    (results / "classes.txt").unlink()
    with pytest.raises(InputError, match="YOLO numbers its classes from 0"):
        evaluate("coco", truth, results)
    assert evaluate("coco", truth, results, class_map=files.CLASSES[::-1]).metrics == from_arrays("coco")
    with pytest.raises(InputError, match="does not list the class 1"):
        evaluate("coco", truth, results, class_map=["cat"])


@protocols
@pytest.mark.parametrize("content", ["", "cat 0.9 1 1 9 9"])
def test_a_file_for_an_unknown_image_is_refused(tmp_path, protocol, content):
    with pytest.raises(InputError, match="does not list 1 predicted image: 'z'"):
        evaluate(protocol, files.voc_xml(tmp_path, OBJECTS), write(tmp_path / "found", {"z.txt": content}))


def test_a_stem_that_fits_two_images_is_refused(tmp_path):
    truth = truth_of([], images=["left/a.jpg", "right/a.jpg"])
    with pytest.raises(InputError, match=r"'a' could be any of 'left/a\.jpg', 'right/a\.jpg'"):
        evaluate("voc", truth, write(tmp_path, {"a.txt": "cat 0.9 1 1 9 9"}))
    with pytest.raises(InputError, match="are all the image 'a'"):
        evaluate(
            "voc", files.voc_xml(tmp_path, OBJECTS), predictions_of([DETECTIONS[0], ("a.jpg", *DETECTIONS[1][1:])])
        )


@pytest.mark.parametrize("line", ["0 0 0 1 1", "cat 0.5 0.5 0.2 0.2"])
def test_text_that_could_be_of_two_formats_is_refused(tmp_path, line):
    with pytest.raises(InputError, match=r"a\.txt, line 1: .* could be .*ground_truth_format"):
        evaluate("localization", write(tmp_path, {"a.txt": line}), predictions_of([]))


def test_a_folder_with_both_kinds_of_label_needs_its_format_stated(tmp_path):
    folder = write(files.voc_xml(tmp_path, OBJECTS), {"a.txt": "0 0.5 0.5 0.2 0.2"})
    with pytest.raises(InputError, match=r"both a\.xml and a\.txt"):
        evaluate("localization", folder, predictions_of([]))
    missed = [
        evaluate("localization", folder, predictions_of([]), ground_truth_format=name)["FN"] for name in ("voc", "yolo")
    ]
    assert missed == [4, 1]


def test_numbered_classes_with_pixel_corners_are_voc_text(tmp_path):
    write(tmp_path, {"truth/a.txt": "3 10 10 50 50\n4 0 0 1 1\n4 9 9 30 30", "found/a.txt": "3 0.9 10 10 50 50"})
    assert evaluate("voc", tmp_path / "truth", tmp_path / "found")["AP/3"] == 1
    with pytest.raises(InputError, match="`score_column` is for YOLO"):
        evaluate("voc", tmp_path / "truth", tmp_path / "found", score_column="second")


def test_class_names_declare_the_classes_without_objects(tmp_path):
    truth = files.voc_xml(tmp_path, OBJECTS[:1])
    result = evaluate("coco", truth, predictions_of([("a", 0, OBJECTS[0][2], 0.9)]), class_names=files.CLASSES)
    assert result["AP/cat"] == pytest.approx(1)
    assert math.isnan(result["AP/traffic light"])


def test_a_gate_file_names_the_files_among_its_options_relative_to_itself(pytester):
    folder = pytester.mkdir("gates")
    files.voc_xml(folder, OBJECTS)
    (files.yolo_results(folder, DETECTIONS) / "classes.txt").rename(folder / "detector.names")
    inputs = "protocol: voc\nground_truth: Annotations\npredictions: run\n"
    checks = "options: {interpolation: 11, class_map: detector.names}\nfloors: {AP/cat: 0.8, mAP: 0.8}"
    write(folder, {"detector.deteval.yaml": inputs + checks})
    run = pytester.runpytest()
    run.assert_outcomes(passed=1, failed=1)
    run.stdout.fnmatch_lines(["*mAP*0.561*"])
