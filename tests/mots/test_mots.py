import gzip
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deteval import GroundTruth, InputError, InputWarning, Predictions, Result, compare, evaluate
from pytest_deteval import assert_hota_at_least, assert_no_regression
from support.gates import failure_of
from support.mask_tracks import LEFT, MIDDLE, RIGHT, Row, as_arrays, block, random_scene, track, write_mots, write_rows
from support.masks import rle_of

KITTI = {"benchmark": "KITTI-MOTS"}
WALKER = track(1, 2, LEFT, [1, 2, 3, 4])


def score(true, found, length=4, **options):
    return evaluate("mots", *as_arrays({"a": (true, found)}, length), **options)


@pytest.fixture(scope="module")
def scenes():
    generator = np.random.default_rng(3)
    return {f"{index:04}": random_scene(generator, range(6), [1, 2], [10]) for index in range(5)}


def test_a_switch_halfway():
    result = score(WALKER, track(7, 2, LEFT, [1, 2]) + track(-1, 2, LEFT, [3, 4]))

    assert (result["HOTA"], result["IDSW"], result["sMOTA"], result["IDF1"]) == pytest.approx((0.5**0.5, 1, 0.75, 0.5))


@pytest.mark.parametrize(("columns_ignored", "false_positives"), [(4, 1), (5, 0)])
def test_more_than_half_must_lie_in_the_ignore_region(columns_ignored, false_positives):
    halves = [Row(1, 10000, 10, block(30, y, columns_ignored, 8)) for y in (0, 6)]

    assert score(WALKER + halves, [*WALKER, Row(1, 2, 2, RIGHT)])["CLR_FP"] == false_positives


def test_decay_in_a_long_sequence():
    result = score(track(1, 2, LEFT, range(1, 401)), track(1, 2, LEFT, range(1, 201)), 400)

    assert (result["J-Mean"], result["J-Decay"], result["F-Decay"]) == pytest.approx((0.5, 1, 1))


@pytest.mark.parametrize(("frames", "recall"), [(15, 0.6), (19, 0.9)])
def test_a_track_iou_right_on_a_threshold(frames, recall):
    """TrackEval's 0.95 is two roundings too high for an IoU of 19/20 to reach it; its 0.75 is only one."""
    result = score(track(1, 2, LEFT, range(1, 21)), track(1, 2, LEFT, range(1, frames + 1)), 20, track_map=True)

    assert result["AR_all"] == pytest.approx(recall)


def test_a_sequence_with_nothing_to_track_leaves_j_and_f_defined():
    with pytest.warns(InputWarning, match="nothing to track in 'b'"):
        result = evaluate("mots", *as_arrays({"a": (WALKER, WALKER), "b": ([], WALKER)}, 4))

    assert (result["J&F"], result["MOTA"]) == (1, 0)
    assert math.isnan(result["J&F/b"])


@pytest.mark.parametrize("true", [WALKER, []])
def test_no_predictions_fail_a_gate(true):
    result = score(true, [], track_map=True)

    assert result["CLR_FN"] == len(true)
    assert failure_of(assert_hota_at_least, result, 0.1)


def test_kittis_overall_figures_are_over_the_classes_that_occur():
    cars = track(2, 1, RIGHT, [0, 1])

    assert score(cars, cars, **KITTI)["HOTA"] == 1
    both = score(cars + WALKER[:3], cars, **KITTI)
    assert (both["HOTA"], both["HOTA/car"], both["HOTA/pedestrian/a"], both["GT_Dets"]) == (0.5, 1, 0, 5)


def test_files_loaded_objects_and_arrays_agree(tmp_path, scenes):
    truth, predictions = write_mots(tmp_path, scenes, 6, **KITTI)
    loaded = GroundTruth.read(truth, format="mots"), Predictions.read(predictions, format="mots")
    expected = evaluate("mots", truth, predictions, **KITTI, j_and_f=True)

    for inputs in (loaded, (loaded[0], predictions), (truth, loaded[1]), as_arrays(scenes, 6)):
        assert evaluate("mots", *inputs, **KITTI, j_and_f=True) == expected


def test_one_true_pixel_changes_the_signature():
    moved = LEFT.copy()
    holed = LEFT.copy()
    moved[5, 4] = holed[6, 4] = False

    assert score([Row(1, 1, 2, moved)], []).signature != score([Row(1, 1, 2, holed)], []).signature


def test_weights_equal_copies(scenes):
    options = KITTI | {"j_and_f": True, "track_map": True}
    result, weights = evaluate("mots", *as_arrays(scenes, 6), **options), [2, 0, 1, 3, 0]
    copies = {
        f"{name}-{copy}": scenes[name] for name, count in zip(scenes, weights, strict=True) for copy in range(count)
    }
    expected = evaluate("mots", *as_arrays(copies, 6), **options)

    weighted = result.protocol.summarize(result.evidence, result.options, np.int32([weights]))
    assert {name: values[0] for name, values in weighted.items()} == pytest.approx(
        {name: expected[name] for name in weighted}, nan_ok=True
    )


def test_a_stored_result_slices_and_resamples(tmp_path, scenes):
    inputs = as_arrays(scenes, 6)
    evaluate("mots", *inputs, **KITTI).save(tmp_path / "result.json")
    stored = Result.load(tmp_path / "result.json")
    perfect = {name: (true, [row for row in true if row.label != 10]) for name, (true, _) in scenes.items()}

    subset = evaluate("mots", *inputs, **KITTI, sequences=["0001", "0003"])
    assert stored.slice(units=["0001", "0003"]).metrics == subset.metrics
    assert compare(stored, evaluate("mots", *as_arrays(perfect, 6), **KITTI), resamples=50)["HOTA"].low > 0
    assert [curve.y.mean() for curve in stored.curves()] == pytest.approx(
        [stored["HOTA/car"], stored["HOTA/pedestrian"]]
    )


def test_a_failure_names_class_sequence_and_track():
    cars, people = track(7, 1, RIGHT, range(4)), track(1, 2, LEFT, range(4))
    before, after = (score(cars + people, found + people, **KITTI) for found in (cars, cars[:2]))

    text = failure_of(assert_no_regression, after, before, metrics=["HOTA"])
    assert all(part in text for part in ("car/a", "not detected", "track 7"))
    assert "pedestrian" not in text


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace(" ", "\t").rstrip(),
        lambda text: "Run 3\nframe,id,class,height,width,rle\n" + text.replace(" ", ", ") + ",,,,,\n",
        lambda text: "# results\n" + text.replace(" ", ";") + ";;;;;\n",
        lambda text: text.replace(" 2 24 ", " 2.000e+00 24.0 ").replace("\n", "  \n"),
    ],
)
def test_files_as_people_save_them(tmp_path, rewrite):
    true, found = random_scene(np.random.default_rng(0), range(1, 5), [2], [10])
    truth, clean = (
        write_rows(tmp_path / "gt.txt", true, scores=False),
        write_rows(tmp_path / "a.txt", found, scores=False),
    )
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(rewrite(clean.read_text()).encode()))

    assert evaluate("mots", truth, tmp_path / "b.txt.gz") == evaluate("mots", truth, clean)


def test_ids_past_a_floats_precision_stay_apart(tmp_path):
    found = track(2**60, 2, LEFT, [1, 2]) + track(2**60 + 1, 2, LEFT, [3, 4])

    assert evaluate("mots", *write_mots(tmp_path, {"a": (WALKER, found)}, 4))["IDSW"] == 1


RLE = rle_of(MIDDLE)["counts"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            f"2 5 2 24 40 {rle_of(block(6, 4, 5, 5))['counts']}",
            "the masks of the ids 1 and 5 overlap in frame 2 of 'a'",
        ),
        (f"2 1 2 24 40 {RLE}", "the id 1 stands twice in frame 2"),
        (f"0 5 2 24 40 {RLE}", "frame 0 is outside the sequence"),
        (f"2.5 5 2 24 40 {RLE}", "the frame is 2.5"),
        (f"2 5 2 40 24 {RLE}", "the mask is 40 x 24"),
        (f"2 5 2 24 40 {RLE[:-3]}", "the RLE string .* is cut short"),
        (f"2 5 2 0.9 24 40 {RLE}", "7 columns, where 6 are due"),
        (f"2 five 2 24 40 {RLE}", "the id is 'five'"),
        ("2", "1 columns"),
    ],
)
def test_a_bad_row_is_located(tmp_path, line, message):
    truth, predictions = write_mots(tmp_path, {"a": (WALKER, WALKER)}, 4)
    with (predictions / "a.txt").open("a") as file:
        file.write(f"\n{line}\n")

    with pytest.raises(InputError, match=f"a.txt, line 6: {message}"):
        evaluate("mots", truth, predictions)


def test_an_object_may_not_overlap_the_ignore_region():
    with pytest.raises(InputError, match="ids 1 and 10000 overlap in frame 3"):
        score([*WALKER, Row(3, 10000, 10, LEFT)], [])


def test_masks_of_another_class_are_left_out_with_a_warning():
    with pytest.warns(InputWarning, match=r"class 1 are left out. MOTS scores 2 \(pedestrian\)"):
        assert score(WALKER, track(1, 1, LEFT, [1]))["Dets"] == 0


def test_kittis_seqmap_chooses_the_sequences(tmp_path, scenes):
    truth, predictions = write_mots(tmp_path, scenes, 6, **KITTI)
    (truth / "evaluate_mots.seqmap.val").write_text("2 empty 000000 000005\n")

    assert evaluate("mots", truth, predictions, **KITTI).evidence.units.ids == ["0002"]
    with pytest.raises(InputError, match="set the option benchmark to 'KITTI-MOTS'"):
        evaluate("mots", truth, predictions)
    (predictions / "0002.txt").rename(predictions / "2.txt")
    with pytest.raises(InputError, match=r"Missing: '0002'. Left over: '2'"):
        evaluate("mots", truth, predictions, **KITTI)


def test_a_mistyped_folder_is_named(tmp_path, scenes):
    truth, _ = write_mots(tmp_path, scenes, 6, **KITTI)

    with pytest.raises(InputError, match="tracer: no such file or folder"):
        evaluate("mots", truth, tmp_path / "tracer", **KITTI)


def test_boxes_are_refused():
    boxes = Predictions.from_arrays(sequences="a", frames=[1], track_ids=[1], boxes=[[0, 0, 5, 5]], box_format="xywh")

    with pytest.raises(InputError, match="pass masks="):
        evaluate("mots", as_arrays({"a": (WALKER, [])}, 4)[0], boxes)


@given(st.lists(st.sampled_from(["1", "2", "24", "40", RLE, " ", " ", "\n", "\r", ";", "#", "\f", "é", "-", "e"])))
def test_any_text_gives_a_result_or_an_input_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_bytes((f"1 1 2 24 40 {RLE}\n" + "".join(pieces)).encode())

    try:
        outcome = Predictions.read(path, format="mots").masks.to_strings()[0]
    except InputError as error:
        outcome = str(error)
    assert outcome == RLE or outcome.startswith(str(path))
