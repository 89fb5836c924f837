import codecs
import gzip
import json

import cv2
import numpy as np
import pytest

import deteval
from deteval import GroundTruth, InputError, InputWarning, Predictions
from support.mods import CALIBRATION, NEAR, box, edit, frame, mask, opening, random_frames, sequence, write

FRAMES = random_frames(1, 6)


@pytest.fixture
def paths(tmp_path):
    return write(tmp_path, sequence(*FRAMES[:3], mask=mask(slice(800, None), slice(None))), sequence(*FRAMES[3:]))


def detections():
    """Sequence, frame, box and class of each, with the last frame first."""
    rows = [
        (index // 3, index % 3, own["bbox"], own["type"])
        for index in reversed(range(len(FRAMES)))
        for own in FRAMES[index]["detections"]
    ]
    return map(list, zip(*rows, strict=True))


@pytest.mark.parametrize("protocol", ["mods", "mods-challenge"])
@pytest.mark.parametrize("options", [{}, {"sequences": [1]}])
def test_arrays_give_the_result_of_the_file(paths, protocol, options):
    truth, expected = GroundTruth.read(paths[0], format=protocol), deteval.evaluate(protocol, *paths, **options)
    sequences, frames, boxes, labels = detections()
    for place in (
        {"sequences": sequences, "frames": frames},
        {"sequences": [f"boat-{number}" for number in sequences], "frames": frames},
        {"image_ids": [f"{number}/{index}" for number, index in zip(sequences, frames, strict=True)]},
    ):
        predictions = Predictions.from_arrays(boxes=boxes, box_format="xywh", labels=labels, **place)
        assert deteval.evaluate(protocol, truth, predictions, **options) == expected


def arrays(**changes):
    two = {"sequences": [0, 0], "frames": [0, 0], "boxes": [[9, 9, 9, 9], [50, 9, 9, 9]], "labels": [0, 1]}
    return Predictions.from_arrays(box_format="xywh", **two | changes)


def test_empty_arrays_miss_everything(paths):
    assert deteval.evaluate("mods", paths[0], arrays(sequences=[], frames=[], boxes=[], labels=None))["F_avg"] == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"frames": [0, 3]}, "row 1: the ground truth does not list the image '0/3'"),
        ({"labels": None}, "pass labels="),
        (
            {"sequences": [0] * 4, "frames": [0] * 4, "boxes": [[9, 9, 9, 9], [50, 9, 9, 9]] * 2, "labels": [0] * 4},
            "more than once for 1 image: '0/0'",
        ),
    ],
)
def test_mistaken_arrays_are_refused(paths, changes, message):
    with pytest.raises(InputError, match=message):
        deteval.evaluate("mods", paths[0], arrays(**changes))


def test_scores_that_contradict_the_order_get_a_warning(paths):
    assert not deteval.evaluate("mods", paths[0], arrays(scores=[0.9, 0.1])).warnings
    with pytest.warns(InputWarning, match="most confident first"):
        deteval.evaluate("mods", paths[0], arrays(scores=[0.1, 0.9]))


def test_corners_given_as_sizes_get_a_warning(paths):
    with pytest.warns(InputWarning, match="overrun the image"):
        deteval.evaluate("mods", paths[0], arrays(boxes=[[900, 700, 920, 720], [950, 700, 970, 720]]))


def test_ground_truth_without_geometry_is_refused():
    truth = GroundTruth.from_arrays(image_ids=[1], boxes=[[1, 1, 5, 5]], box_format="xywh", labels=[0])
    with pytest.raises(InputError, match="needs water edges"):
        deteval.evaluate("mods", truth, arrays())


def test_the_way_that_files_are_saved_changes_nothing(paths, tmp_path):
    expected = deteval.evaluate("mods", *paths)
    for path in paths:
        edit(path, list.reverse)
        text = json.dumps(json.loads(path.read_text()) | {"note": None}, indent=1, sort_keys=True)
        path.with_suffix(".json.gz").write_bytes(gzip.compress(codecs.BOM_UTF8 + text.encode()))
    calibration = codecs.BOM_UTF8 + CALIBRATION.replace("\n", "\r\n").encode()
    (tmp_path / "calibration/calibration-boat.yaml").write_bytes(calibration)
    white = np.dstack([255 * mask(slice(800, None), slice(None))] * 3)
    cv2.imwrite(str(tmp_path / "sequences/boat-0/ignore_mask.png"), white)
    assert deteval.evaluate("mods", *(path.with_suffix(".json.gz") for path in paths)) == expected


def test_all_that_bears_on_the_numbers_is_in_the_signature(tmp_path):
    def digest(*frames, **fields):
        return deteval.evaluate("mods", *write(tmp_path, sequence(*frames, **fields))).signature.ground_truth

    digests = [
        digest(frame()),
        digest(frame(roll=1)),
        digest(frame(water_edges=[])),
        digest(frame(), exhaustive=0),
        digest(frame(), mask=mask(0, 0)),
        digest(frame(), mask=mask(0, 1)),
        digest(frame([box(1, NEAR, type="negative")])),
        digest(frame([box(1, NEAR, area=5)])),
        digest(frame([box(1, NEAR)])),
    ]
    (tmp_path / "calibration/calibration-boat.yaml").write_text(CALIBRATION.replace("479.", "480."))
    digests.append(deteval.evaluate("mods", tmp_path / "mods.json", tmp_path / "results.json").signature.ground_truth)
    assert len(set(digests)) == len(digests)


def test_sequences_that_are_not_scored_need_no_files_or_results(paths, tmp_path):
    expected = deteval.evaluate("mods", *paths, sequences=[1, 1])
    (tmp_path / "sequences/boat-0/ignore_mask.png").unlink()
    edit(paths[1], lambda listed: listed.pop(0))
    assert deteval.evaluate("mods", *paths, sequences=1) == expected
    with pytest.raises(InputError, match="`sequences` names 4"):
        deteval.evaluate("mods", *paths, sequences=[1, 4])


def test_swapped_files_are_noticed(paths):
    with pytest.raises(InputError, match="swapped"):
        deteval.evaluate("mods", *reversed(paths))
    with pytest.warns(InputWarning, match="Is this the ground truth"):
        deteval.evaluate("mods", paths[0], paths[0])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (frame([box(1, 1, type="buoy")]), r"frame 1, obstacles\[0\]: .* class 'buoy'"),
        (frame([box(1, 1, area=-1)]), "the area is -1"),
        (frame([], [box(float("nan"), 1)]), r"frames\[1\].detections\[0\].bbox\[0\]: NaN"),
        (frame(roll=None), r"frames\[1\].roll"),
        (frame(id=0), "lists the id 0 more than once"),
        (frame(water_edges=[{"x_axis": [1, 2], "y_axis": [1]}]), "frame 1: a water edge has 2 values"),
        (frame(water_edges=[{"x_axis": [1e12], "y_axis": [1]}]), "frame 1: a water edge reaches past"),
    ],
)
def test_a_bad_record_is_named(tmp_path, bad, message):
    with pytest.raises(InputError, match=message):
        deteval.evaluate("mods", *write(tmp_path, sequence(opening(), bad)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("calibration/calibration-boat.yaml", b"", "OpenCV cannot read it"),
        ("calibration/calibration-boat.yaml", CALIBRATION[:90].encode(), "OpenCV cannot read it"),
        ("calibration/calibration-boat.yaml", CALIBRATION.replace("M1", "M2").encode(), "`M1`"),
        ("calibration/calibration-boat.yaml", CALIBRATION.replace("D1", "D2").encode(), "`D1`"),
        ("calibration/calibration-boat.yaml", CALIBRATION.replace("1278", "0").encode(), "`imageSize`"),
        ("sequences/boat-0/ignore_mask.png", b"", "not a readable image"),
        ("sequences/boat-0/ignore_mask.png", cv2.imencode(".png", np.zeros((4, 5), np.uint8))[1].tobytes(), "5 x 4"),
    ],
    ids=["empty", "cut off", "no M1", "no D1", "no width", "empty mask", "small mask"],
)
def test_a_bad_calibration_or_mask_is_named(paths, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        deteval.evaluate("mods", *paths)
