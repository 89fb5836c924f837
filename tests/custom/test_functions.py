import json
import math
import pickle

import numpy as np
import pytest

import deteval
from deteval import InputError, Result
from pytest_deteval import assert_metric, assert_no_regression, examples
from pytest_deteval.laws import rows_of
from pytest_deteval.strategies import Box, Scene
from support.gates import failure_of

EXAMPLES = examples.load()
A, B = (0, 0, 10, 10), (20, 0, 30, 10)
# Image 2 has a false alarm and no object, and image 3 has nothing.
SCENE = Scene(
    objects=(Box(A), Box(B, unit=1, label=1), Box(A, unit=1, crowd=True)),
    detections=(Box(B, unit=1, score=0.5), Box(A, score=0.75), Box(A, unit=2, score=0.25)),
    units=(0, 1, 2, 3),
    classes=(0, 1),
)


def scored(function, scene=SCENE, options=None, **declared):
    decorator = deteval.unit_metric if "summarize" in declared else deteval.metric
    decorator(**{"better": "higher", "name": "mine"} | declared)(function)
    return deteval.evaluate("mine", *scene.inputs(), **options or {})


def widths(truth, predictions):
    return {"widths": predictions.boxes[:, 2], "objects": len(truth)}


def width_per_object(scene=SCENE):
    return scored(widths, scene, summarize=lambda total: total["widths"].sum() / total["objects"], high=math.inf)


def test_what_a_function_is_given():
    truth, predictions = rows_of(SCENE)
    assert truth.classes == predictions.classes == ("class0", "class1")
    assert (truth.label.tolist(), truth.ignore.tolist()) == ([0, 1, 0], [False, False, True])
    assert [part.scores.tolist() for part in predictions.by_unit()] == [[0.75], [0.5], [0.25], []]
    assert truth[truth.unit == 1].boxes.tolist() == [list(B), list(A)]
    with pytest.raises(ValueError, match="read-only"):
        truth.boxes[0] = 0


def test_the_tracks_of_a_sequence_are_numbered_whatever_the_others_hold():
    boxes = (Box(A, frame=1, track=3), Box(A, unit=1, frame=1, track=9), Box(B, unit=1, frame=1, track=5))
    scene = Scene(objects=boxes, detections=boxes, kind="tracks", units=(0, 1), frames=range(1, 2))
    for side in rows_of(scene):
        assert [part.track.tolist() for part in side.by_unit()] == [[0], [1, 0]]


def test_an_infinite_option_is_signed_and_stored(tmp_path):
    def within(truth, predictions, reach=math.inf, margin: float | None = None):
        return float(reach > 1e300)

    default = scored(within)
    default.save(tmp_path / "default.json")
    assert Result.load(tmp_path / "default.json") == default
    assert default["mine"] == 1
    assert "the option margin was null" in failure_of(
        assert_no_regression, scored(within, options={"margin": math.inf}), default
    )


def test_a_set_is_signed_in_one_order():
    def among(truth, predictions, names=frozenset("badc")):
        return 1.0

    assert scored(among).signature.options == {"names": list("abcd")}
    assert scored(among, options={"names": set("dcba")}).signature == scored(among).signature


def test_a_default_that_no_signature_could_hold_is_refused():
    steps = np.arange(2)
    with pytest.raises(InputError, match="the default of 'steps' cannot be stored"):
        scored(lambda truth, predictions, steps=steps: 1.0)


def test_the_sizes_of_the_images_are_in_the_signature():
    assert width_per_object().signature != width_per_object(SCENE.but(size=(320, 240))).signature


def test_a_result_can_go_to_another_process():
    result = width_per_object()
    assert pickle.loads(pickle.dumps(result)).slice(units=[1]) == result.slice(units=[1])


def test_box_iou():
    assert deteval.box_iou([A, B], [(5, 0, 10, 10), A, (10, 0, 10, 10)]).tolist() == [[1 / 3, 1, 0], [0, 0, 0]]
    assert deteval.box_iou([], [A]).shape == (0, 1)


def test_options_are_typed_and_part_of_the_signature():
    def confident(truth, predictions, least=0.5):
        return np.mean(predictions.scores >= least)

    default, strict = scored(confident), scored(confident, options={"least": 0.7})
    assert (default["mine"], strict["mine"]) == (2 / 3, 1 / 3)
    assert "the option least was 0.5 and is 0.7" in failure_of(assert_no_regression, strict, default)
    for options in ({"lest": 0.7}, {"least": "high"}):
        with pytest.raises(InputError, match="least"):
            scored(confident, options=options)


def test_the_signature_follows_the_objects_and_not_their_order():
    signature = width_per_object().signature
    assert width_per_object(SCENE.but(objects=SCENE.objects[::-1])).signature == signature
    for change in ({"xywh": B}, {"label": 1}, {"crowd": True}, {"unit": 3}):
        other = SCENE.but(objects=(SCENE.objects[0].but(**change), *SCENE.objects[1:]))
        assert width_per_object(other).signature != signature


def test_evidence_is_sliced_weighted_and_stored(tmp_path):
    width_per_object().save(tmp_path / "result.json")
    result = Result.load(tmp_path / "result.json")
    assert result["mine"] == 50 / 3
    assert result.slice(units=[1, 2])["mine"] == 40 / 2
    assert math.isnan(result.slice(units=[2])["mine"])
    weighted = result.protocol.summarize(result.evidence, result.options, np.int32([[2, 0, 1, 5], [0, 3, 0, 0]]))
    assert weighted["mine"].tolist() == [30 / 2, 90 / 6]


def test_the_bootstrap_of_a_loss_in_every_image():
    def twenty(width):
        boxes = [Box((0, 0, 10 + unit, 10), unit) for unit in range(20)]
        found = [box.moved(0, 0, width, 0) for box in boxes]
        return width_per_object(Scene(units=tuple(range(20))).but(objects=boxes, detections=found))

    change = deteval.compare(twenty(0), twenty(-2))["mine"]
    assert (change.low, change.delta, change.high) == pytest.approx((-2, -2, -2))


def test_a_failure_names_the_image_that_got_worse():
    text = failure_of(
        assert_no_regression, width_per_object(SCENE.but(detections=SCENE.detections[1:])), width_per_object()
    )
    assert "1 with a worse mine" in text


def test_a_plain_function_is_neither_sliced_nor_resampled():
    result = scored(lambda truth, predictions: 0.5)
    with pytest.raises(InputError, match="unit_metric"):
        result.slice(units=[0])
    with pytest.raises(InputError, match="unit_metric"):
        deteval.compare(result, result)


def test_a_plain_function_near_zero_fails_with_a_diagnosis():
    @deteval.metric(better="higher")
    def exact(truth, predictions):
        return np.mean(truth.boxes == predictions.boxes, where=[False, False, True, True])

    boxes = [Box((20 * unit + 50, 30, 40, 40), unit) for unit in range(10)]
    corners = [box.moved(0, 0, *box.xywh[:2]) for box in boxes]
    result = deteval.evaluate("exact", *Scene(units=tuple(range(10))).but(objects=boxes, detections=corners).inputs())
    assert "exact 1.000 instead of 0.000" in failure_of(assert_metric, result, "exact", at_least=0.5)


@pytest.mark.parametrize("scene", [SCENE, Scene(kind="tracks", classes=(0, 1), frames=range(1, 2))])
def test_a_class_map_applies(scene):
    scene = scene.but(objects=[Box(A, frame=scene.frames[0])], detections=[Box(A, label=7, frame=scene.frames[0])])
    declared = {"data": scene.kind, "options": {"class_map": {7: "class1"}}}
    assert scored(lambda truth, predictions: predictions.label[0], scene, **declared)["mine"] == 1


def test_undefined_passes_no_gate():
    assert "undefined" in failure_of(assert_metric, scored(lambda truth, predictions: math.nan), "mine", at_most=1)


@pytest.mark.parametrize(
    ("function", "declared", "message"),
    [
        (lambda truth, predictions: 55, {}, "not a finite number in its range"),
        (lambda truth, predictions: math.inf, {"high": math.inf}, "not a finite number"),
        (lambda truth, predictions: None, {}, "it gave a NoneType"),
        (lambda truth: 1, {}, "must take the ground truth and the predictions"),
        (lambda truth, predictions, iou: 1, {}, "needs a default"),
        (lambda truth, predictions, images=1: 1, {}, "option for reading files"),
        (lambda truth, predictions: 1, {"better": "more"}, "give 'higher', 'lower' or None"),
        (lambda truth, predictions: 1, {"low": 1}, "is empty"),
        (lambda truth, predictions: 1, {"data": "cubes"}, "choose from"),
        (lambda truth, predictions: 1, {"name": "a/b"}, "a name is"),
        (lambda truth, predictions: 1, {"name": "coco"}, "is taken by"),
        (lambda truth, predictions: 1, {"changes": {3: "x"}}, "they run 2, 3, 4"),
        (lambda truth, predictions: 1, {"summarize": len}, "Return a dict"),
        (lambda truth, predictions: {"x": math.nan}, {"summarize": len}, "a finite number"),
        (lambda truth, predictions: {"x" if len(truth) else "y": 1}, {"summarize": len}, "Return the same keys"),
    ],
)
def test_a_mistake_in_the_definition_is_named(function, declared, message):
    with pytest.raises(InputError, match=message):
        scored(function, **declared)


def test_two_functions_cannot_share_a_name():
    width_per_object()
    with pytest.raises(InputError, match="the name is taken by widths"):
        scored(lambda truth, predictions: 1)


def test_predictions_of_an_unknown_image_are_refused():
    with pytest.raises(InputError, match="9"):
        width_per_object(SCENE.but(detections=[Box(A, unit=9)]))


@pytest.mark.parametrize(
    ("name", "data", "parts"),
    [("mot", "tracks", ("CLR_TP", "CLR_FN")), ("video", "video", ("TP/car", "FN/car", "TP/person", "FN/person"))],
)
def test_the_files_of_sequences(name, data, parts):
    @deteval.metric(better=None, high=math.inf, data=data)
    def objects(truth, predictions):
        assert len(truth.track) == len(truth.frame) == len(truth)
        assert len(predictions.frame) == len(predictions.scores) > 0
        return (~truth.ignore).sum()

    example = EXAMPLES[name]
    result = deteval.evaluate("objects", example.ground_truth, example.predictions["steady"])
    assert result["objects"] == sum(example.golden("steady")[part] for part in parts)


def test_the_files_of_masks():
    @deteval.metric(better=None, high=math.inf, data="masks")
    def one_area(truth, predictions):
        return truth.by_unit()[1].masks.bitmap(0).sum()

    example = EXAMPLES["coco-masks"]
    annotations = json.loads(example.ground_truth.read_text())["annotations"]
    result = deteval.evaluate("one_area", example.ground_truth, example.predictions["steady"])
    assert result["one_area"] == next(each["area"] for each in annotations if each["image_id"] == 2)
