import json

import cv2
import numpy as np
import pytest

from deteval import GroundTruth, InputError, InputWarning, Predictions
from deteval.protocols.pedestrian.pixels import average_shapes, ghost_classes, occlusion_ratios, with_occlusion_ratios
from support.pedestrian import RATIOS, box, person, write

ROAD, POLE, PERSON, CAR = 7, 17, 24, 26
INSTANCES, SEMANTICS = np.zeros((100, 300), np.uint16), np.full((100, 300), ROAD, np.uint8)
# One pedestrian fills the left three quarters of a box. Of a second, the top fifth shows above a car.
INSTANCES[:, :30], INSTANCES[:20, 100:140], INSTANCES[:10, 30:40] = 24000, 24001, 24002
SEMANTICS[INSTANCES > 0], SEMANTICS[20:, 100:140], SEMANTICS[:, 200:230] = PERSON, CAR, POLE
PEOPLE = [person(0, ratios=None, instance_id=24000), person(100, ratios=None, instance_id=24001)]
REGION = {"image_id": 1, "bbox": [160, 0, 10, 10], "ignore": 1}
EXPECTED = [[0.75, 0.2], [0, 0.8], [100 / 3100, 0]]


@pytest.fixture
def labels(tmp_path):
    folder = tmp_path / "gtFine" / "val" / "town"
    folder.mkdir(parents=True)
    cv2.imwrite(str(folder / "town_1_gtFine_instanceIds.png"), INSTANCES)
    cv2.imwrite(str(folder / "town_1_gtFine_labelIds.png"), SEMANTICS)
    return tmp_path / "gtFine"


def truth_file(labels, annotations=(*PEOPLE, REGION), **image):
    images = [{"id": 1, "im_name": "town_1_leftImg8bit.png", "width": 300, "height": 100} | image]
    return write(labels.parent / "gt.json", {"note": "kept", "images": images, "annotations": annotations})


def read(*arguments, **image):
    return GroundTruth.read(truth_file(*arguments, **image), format="pedestrian")


def test_ratios_are_of_the_part_of_the_box_within_the_image():
    boxes = [[-20, -5, 40, 100], [100, 0, 140, 100], [400, 0, 440, 100]]
    ratios = occlusion_ratios(INSTANCES, SEMANTICS, boxes=boxes, box_format="xyxy", instance_ids=[24000, 24001, 1])
    assert [ratios[f"{name}s"].tolist() for name in RATIOS] == [[*values, 0] for values in EXPECTED]


def test_another_numbering_of_classes_must_be_stated():
    given = {"boxes": [[100, 0, 40, 100]], "box_format": "xywh", "instance_ids": [24001]}
    with pytest.raises(InputError, match=r"have the classes \[124\]"):
        occlusion_ratios(INSTANCES, SEMANTICS + 100, **given)
    ratios = occlusion_ratios(INSTANCES, SEMANTICS + 100, **given, person_ids={124}, occluder_ids={126})
    assert ratios["env_occl_ratios"].tolist() == [0.8]


@pytest.mark.parametrize("name", ["town_1_leftImg8bit.png", "town_1_leftImg8bit", "val\\town_1.JPG"])
def test_the_command_adds_the_ratios_and_keeps_the_rest(cli, labels, name):
    out = labels.parent / "enriched.json"
    assert cli("pedestrian", "occlusion-ratios", truth_file(labels, im_name=name), labels, "--out", out).exit_code == 0
    written = json.loads(out.read_text())
    assert [[each[name] for each in written["annotations"][:2]] for name in RATIOS] == EXPECTED
    assert (written["note"], written["annotations"][2]) == ("kept", REGION)


def test_the_command_overwrites_nothing(cli, labels):
    path = truth_file(labels)
    before = path.read_bytes()
    assert cli("pedestrian", "occlusion-ratios", path, labels, "--out", path).exit_code == 2
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("annotations", "image", "message"),
    [
        (PEOPLE, {"im_name": "town_2"}, "has no town_2_gtFine_instanceIds.png"),
        (PEOPLE, {"width": 600}, "is 300 x 100 pixels"),
        ([person(0, ratios=None)], {}, "`instance_id` is missing"),
        ([person(0, ratios=None, instance_id=5)], {}, "no pixel in the box has the instance id 5"),
    ],
)
def test_labels_that_do_not_fit_are_refused(labels, annotations, image, message):
    with pytest.raises(InputError, match=message):
        with_occlusion_ratios(read(labels, annotations, **image), labels)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "cannot be decoded"), (cv2.imencode(".png", np.zeros((100, 300, 3), np.uint8))[1].tobytes(), "colours")],
    ids=["empty", "coloured"],
)
def test_an_unusable_image_is_refused(labels, content, message):
    next(labels.rglob("*labelIds.png")).write_bytes(content)
    with pytest.raises(InputError, match=message):
        with_occlusion_ratios(read(labels), labels)


def test_one_unseen_pedestrian_is_only_a_warning(labels):
    with pytest.warns(InputWarning, match="wholly hidden"):
        with_occlusion_ratios(read(labels, [*PEOPLE, person(250, ratios=None, instance_id=5)]), labels)


def test_average_shapes(labels):
    shapes = average_shapes(with_occlusion_ratios(read(labels), labels), labels)
    assert list(shapes) == ["envOcclusion", "clearBackground"]
    # A box of 40 x 100 becomes 100 x 250, from column 75 on.
    assert shapes["clearBackground"][125, [74, 76, 148, 152]].tolist() == [0, 1, 1, 0]
    assert shapes["envOcclusion"][[48, 52], 125].tolist() == [1, 0]


def test_ghosts_are_counted_by_the_class_that_they_mostly_show(labels):
    detections = [box(0, 0.9), box(200, 0.1), box(195, 0.09), box(250, 0.5), box(400, 0.5), box(251, 0.4)]
    predictions = Predictions.read(write(labels.parent / "dt.json", detections), format="pedestrian")
    counts = ghost_classes(read(labels), predictions, labels)
    assert len(counts) == 20
    assert {name: count for name, count in counts.items() if count} == {"road": 2, "pole": 1, "other": 1}


def test_ghosts_are_counted_after_the_class_map(labels):
    detections = [box(200, 0.9, category_id=0), box(250, 0.5)]
    predictions = Predictions.read(write(labels.parent / "dt.json", detections), format="pedestrian")
    counts = ghost_classes(read(labels), predictions, labels, class_map={0: 1, 1: None})
    assert {name: count for name, count in counts.items() if count} == {"pole": 1}


def test_the_command_draws_every_figure(cli, labels):
    folder = labels.parent
    cli("pedestrian", "occlusion-ratios", truth_file(labels), labels, "--out", folder / "enriched.json.gz")
    write(folder / "dt" / "$a_$.json", [box(0, 0.9), box(200, 0.5)])
    run = cli("pedestrian", folder / "dt", folder / "enriched.json.gz", "--labels", labels, "--out", folder / "out")
    assert run.exit_code == 0
    figures = folder / "out" / "figures"
    assert len(list(figures.glob("*.pdf"))) == 17
    assert (figures / "ghost-classes.pdf").read_bytes().startswith(b"%PDF")
    assert cv2.imread(str(figures / "heatmap-envocclusion.png")).shape == (250, 250, 3)
