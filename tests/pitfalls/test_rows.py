"""Input that is known to break evaluators, under every protocol that it applies to.

Row order, other ids and a ground truth without objects are among the laws, in tests/laws.
"""

import math
import shutil

import numpy as np
import pytest

from deteval import InputError, Result
from deteval.protocols import BUILT_IN
from pytest_deteval import assert_metric, assert_no_regression
from support.data_sets import data_set
from support.rows import OF_BOXES, OF_FRAMES, OF_SCENES, OF_TRACKS, PROTOCOLS, given_for, scene_for

RANKED = ["coco", "voc", "localization", "pedestrian", "video"]


def under(protocols):
    return pytest.mark.parametrize("protocol", protocols)


@pytest.fixture
def given(protocol):
    return given_for(protocol)


def assert_worse(result, clean):
    with pytest.raises(AssertionError, match="regressed"):
        assert_no_regression(result, clean)


def test_no_protocol_is_left_out():
    assert set(PROTOCOLS) == set(BUILT_IN)


@under(PROTOCOLS)
def test_no_predictions_are_a_result_that_fails_its_gate(given):
    assert_worse(given.rows([]).evaluate(), given.evaluate())


@pytest.mark.parametrize("box_format", ["xywh", "xyxy", "cxcywh"])
@under(OF_BOXES)
def test_empty_arrays_of_either_shape(given, box_format):
    nothing = given.rows([])
    assert nothing.but(boxes=np.zeros((0, 4)), box_format=box_format).evaluate() == nothing.evaluate()


@under(PROTOCOLS)
def test_an_image_without_predictions_adds_misses(given):
    units = given.arrays[given.unit_key]
    assert_worse(given.rows([row for row, unit in enumerate(units) if unit != units[-1]]).evaluate(), given.evaluate())


@under(OF_SCENES)
def test_an_image_without_objects_adds_false_positives(protocol):
    scene = scene_for(protocol)
    scene = scene.but(objects=[box for box in scene.objects if box.unit == 1])
    strays = [box.but(score=0.99) for box in scene.detections if box.unit == 0]
    # One true box is missed, so that no miss rate is 0 whatever the false positives.
    found = list(scene.objects[1:])
    noisy, clean = (given_for(protocol, scene.but(detections=own)).evaluate() for own in (found + strays, found))
    assert_worse(noisy, clean)


@under(PROTOCOLS)
def test_an_unknown_image_or_sequence_is_named(given):
    with pytest.raises(InputError, match="stranger"):
        given.but(**{given.unit_key: ["stranger", *given.arrays[given.unit_key][1:]]}).evaluate()


@under(PROTOCOLS)
def test_ids_as_text_on_one_side_are_the_same_or_explained(given):
    as_text = given.but(**{given.unit_key: list(map(str, given.arrays[given.unit_key]))})
    if given.protocol in RANKED[:4]:
        with pytest.raises(InputError, match="Only the type differs"):
            as_text.evaluate()
    else:
        assert as_text.evaluate() == given.evaluate()


@under(["coco", "pedestrian", "video", "mods", "mot"])
def test_classes_shifted_by_one_are_refused(given):
    with pytest.raises(InputError, match="class"):
        given.but(labels=np.add(given.arrays["labels"], 1)).evaluate()


@under(["voc", "mods-challenge", "mots", "robmots"])
def test_where_the_benchmark_scores_shifted_classes_the_result_says_so(given):
    result = given.but(labels=np.add(given.arrays["labels"], 1)).evaluate()
    assert "class" in " ".join([*result.warnings, *result.diagnosis])


@under(OF_BOXES)
def test_the_same_boxes_in_any_format(given):
    corner, size = np.hsplit(given.arrays["boxes"], 2)
    for box_format, halves in {"xyxy": [corner, corner + size], "cxcywh": [corner + size / 2, size]}.items():
        assert given.but(boxes=np.hstack(halves), box_format=box_format).evaluate() == given.evaluate()


@under(OF_BOXES)
def test_sizes_given_as_corners_are_refused(given):
    with pytest.raises(InputError, match=r"negative size(.|\n)*really is xyxy"):
        given.but(boxes=given.arrays["boxes"] + [500, 0, 0, 0], box_format="xyxy").evaluate()


@under(OF_BOXES)
def test_normalised_boxes_get_a_warning(given):
    assert "look normalised" in " ".join(given.but(boxes=given.arrays["boxes"] / 1280).evaluate().warnings)


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
@under(PROTOCOLS)
def test_what_is_not_finite_is_refused(given, value):
    for name in {"boxes", "scores", "frames"} & given.arrays.keys():
        column = np.array(given.arrays[name], float)
        column[1] = value
        with pytest.raises(InputError, match=f"row 1: .*{value}"):
            given.but(**{name: column}).evaluate()


@pytest.mark.parametrize("dtype", ["float16", "int16", "uint16", "int32"])
@under(OF_BOXES)
def test_small_number_types_do_not_overflow(given, dtype):
    assert given.but(boxes=given.arrays["boxes"].astype(dtype)).evaluate() == given.evaluate()


@pytest.mark.parametrize(("protocol", "cap"), [("coco", 100), ("pedestrian", 1000)])
def test_detections_past_the_cap_get_a_warning(protocol, cap):
    scene = scene_for(protocol)
    many = [scene.objects[0].moved(step / 8, 0, 0, 0).but(score=1 / (2 + step)) for step in range(cap + 1)]
    assert f"{cap:,}" in " ".join(given_for(protocol, scene.but(detections=many)).evaluate().warnings)


@under(RANKED)
def test_equal_scores_get_a_warning(given):
    result = given.but(scores=np.ones(len(given.arrays["scores"]))).evaluate()
    assert "every score is 1" in " ".join(result.warnings)


@under(OF_SCENES)
def test_no_gate_passes_without_objects(protocol):
    result = given_for(protocol, scene_for(protocol).but(objects=[])).evaluate()
    for name in result.protocol.headline:
        for bound in ({"at_least": 0}, {"at_most": result.declaration(name).high}):
            with pytest.raises(AssertionError, match=r"undefined|no object"):
                assert_metric(result, name, **bound)


@under(PROTOCOLS)
def test_results_baselines_and_failures_state_the_protocol(given, tmp_path):
    given.evaluate().save(tmp_path / "r.json")
    stated = f"{given.protocol} revision"
    assert stated in str(Result.load(tmp_path / "r.json"))
    with pytest.raises(AssertionError, match=stated):
        assert_no_regression(given.rows([]).evaluate(), tmp_path / "r.json")


@pytest.mark.parametrize(("shift", "mend"), [(-1, "add 1"), (1, "subtract 1")])
@under(OF_FRAMES)
def test_frames_shifted_by_one_are_refused_with_the_offset(given, shift, mend):
    with pytest.raises(InputError, match=mend):
        given.but(frames=np.add(given.arrays["frames"], shift)).evaluate()


@under(OF_FRAMES)
def test_a_frame_is_a_whole_number_of_any_type(given):
    assert given.but(frames=np.array(given.arrays["frames"], float)).evaluate() == given.evaluate()
    with pytest.raises(InputError, match=r"row 0: the frame is \d\.5"):
        given.but(frames=np.add(given.arrays["frames"], 0.5)).evaluate()


@under(OF_TRACKS)
def test_an_id_twice_in_a_frame_is_refused_with_its_cause(given):
    rows = range(len(given.arrays["frames"]))
    with pytest.raises(InputError, match="The id -1 marks"):
        given.but(track_ids=[-1 for _ in rows]).evaluate()
    with pytest.raises(InputError, match="a second run"):
        given.rows([*rows, *rows]).evaluate()


@pytest.mark.parametrize("ids", [(-7, -1), (10**15, 10**15 + 1), (2**70, 2**70 + 1), ("a", "b")])
@under(OF_TRACKS)
def test_track_ids_of_any_size_or_type(given, ids):
    assert given.but(track_ids=[ids[track] for track in given.arrays["track_ids"]]).evaluate() == given.evaluate()


@under(OF_FRAMES)
def test_a_missing_file_is_an_error_and_an_empty_one_is_no_detections(protocol, tmp_path):
    data = data_set(protocol, tmp_path)
    clean, [file] = data.evaluate(), data.predictions.rglob("walk-01.txt")
    shutil.move(file, file.with_stem("walk-99"))
    with pytest.raises(InputError, match=r"walk-01.*walk-99"):
        data.evaluate()
    file.with_stem("walk-99").unlink()
    file.touch()
    assert_worse(data.evaluate(), clean)


@under(PROTOCOLS)
def test_a_threshold_in_percent_is_an_error(given):
    with pytest.raises(InputError, match=r"63\.1% is 0\.631"):
        assert_metric(result := given.evaluate(), result.protocol.headline[0], at_least=63.1)
