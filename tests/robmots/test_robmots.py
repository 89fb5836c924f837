import shutil

import numpy as np
import pytest

from deteval import GroundTruth, InputError, InputWarning, Predictions, Result, compare, evaluate
from deteval.formats.on_disk import TruthOnDisk
from deteval.protocols.tracking.masks import batches
from deteval.results.evidence_file import digest_of
from pytest_deteval import assert_no_regression
from support.gates import failure_of
from support.mask_tracks import (
    LEFT,
    MIDDLE,
    RIGHT,
    SIZE,
    Row,
    as_arrays,
    block,
    columns_of,
    random_scene,
    track,
    write_robmots,
)

PERSON, CAR = track(1, 1, LEFT, range(4)), track(2, 3, MIDDLE, range(4))
EVERYTHING = {"j_and_f": True, "track_map": True}


@pytest.fixture
def score(tmp_path):
    def run(true, found, benchmark="ovis", classes=(1,), ignored="", **options):
        inputs = write_robmots(tmp_path, {f"{benchmark}/a": (true, found)}, 4, classes, ignored)
        return evaluate("robmots", *inputs, **options)

    return run


@pytest.fixture(scope="module")
def scenes():
    generator = np.random.default_rng(1)
    names = ["bdd_mots/a", "bdd_mots/b", "ovis/a", "ovis/c", "ovis/d", "tao/e", "tao/f"]
    return {name: random_scene(generator, range(5), [1, 3], [100, 103], regions_overlap=True) for name in names}


@pytest.fixture
def files(tmp_path, scenes):
    return write_robmots(tmp_path, scenes, 5, (1, 3))


def test_the_final_score_is_a_mean_of_geometric_means(tmp_path):
    mistaken = PERSON + [row._replace(label=1) for row in CAR]
    scenes = {"ovis/a": (PERSON + CAR, mistaken), "tao/a": (PERSON + CAR, [])}
    result = evaluate("robmots", *write_robmots(tmp_path, scenes, 4, (1, 3)))

    c = 0.5**0.5 / 2
    assert (result["c_HOTA/ovis"], result["d_HOTA/ovis"], result["HOTA/tao"]) == pytest.approx((c, 1, 0))
    assert (result["c_HOTA"], result["d_HOTA"], result["HOTA"]) == pytest.approx((c / 2, 0.5, c**0.5 / 2))


@pytest.mark.parametrize(
    ("extra", "stray", "ignored", "counted"),
    [
        ([], Row(0, 9, 1, block(30, 0, 4, 1)), "", (1, 1)),
        ([], Row(0, 9, 1, block(30, 0, 3, 3)), "", (0, 0)),
        ([], Row(0, 9, 1, RIGHT), "1", (0, 0)),
        ([], Row(0, 9, 17, RIGHT), "", (0, 0)),
        ([Row(0, 5, 101, RIGHT)], Row(0, 9, 1, RIGHT), "", (0, 0)),
        ([Row(0, 5, 103, RIGHT)], Row(0, 9, 1, RIGHT), "", (1, 0)),
        ([Row(0, 5, 100, block(30, 0, 3, 20)), Row(0, 6, 101, block(32, 0, 3, 20))], Row(0, 9, 1, RIGHT), "", (0, 0)),
        ([Row(0, 5, 100, block(30, 0, 3, 20)), Row(0, 6, 101, block(31, 0, 3, 20))], Row(0, 9, 1, RIGHT), "", (1, 1)),
    ],
)
def test_which_false_positives_count(score, extra, stray, ignored, counted):
    result = score(PERSON + extra, [*PERSON, stray], ignored=ignored)

    assert (result["CLR_FP/ovis/person"], result["CLR_FP/ovis/all"]) == counted


@pytest.mark.parametrize(("predicted_class", "misses"), [(3, 0), (8, 4)])
def test_waymo_merges_only_the_true_vehicles(score, predicted_class, misses):
    result = score(track(3, 8, LEFT, range(4)), track(1, predicted_class, LEFT, range(4)), "waymo", (3,))

    assert (result["CLR_FN/waymo/car"], result["d_HOTA"]) == (misses, 1)


def test_a_class_absent_from_both_sides_lowers_the_score_with_a_warning(score):
    with pytest.warns(InputWarning, match="'ovis/car'"):
        assert score(PERSON, PERSON, classes=(1, 3))["HOTA"] == pytest.approx(0.5**0.5)


def test_track_map_and_j_and_f_on_request(score):
    found = [*PERSON[:3], Row(0, 9, 1, RIGHT, 2.0)]
    result = score(PERSON, found, **EVERYTHING)

    # Track IoU 3/4 passes six thresholds of ten, and a false track comes first.
    assert (result["c_AP_all"], result["d_AR_all"], result["J&F/ovis/person"]) == pytest.approx((0.3, 0.6, 0.75))
    assert "c_AP_all" not in score(PERSON, found).metrics


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (Row(1, 8, 3, block(4, 4, 9, 9)), "the masks of the ids 1 and 8 overlap in frame 1 of 'ovis/a'"),
        (Row(1, 8, 100, RIGHT), "the class is 100"),
        (Row(4, 8, 1, RIGHT), "frame 4 is outside the sequence"),
        (Row(1, 1, 3, RIGHT), "the id 1 stands twice"),
        (Row(1, 8, 1, RIGHT, float("nan")), "the confidence is 'nan'"),
    ],
)
def test_a_bad_row_is_located(score, row, message):
    with pytest.raises(InputError, match=f"a.txt, line 5: {message}"):
        score(PERSON, [*PERSON, row])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("ovis/seqmap.txt", "z 5 24 40\n", "lists 'z', but .* has no such file"),
        ("ovis/clsmap.txt", "person", "should be whole numbers"),
        ("ovis/clsmap.txt", "", "expected the classes to score"),
        ("tao/data/e.txt", "0 1 1 1 9 9 2 2\n", "line 1: read as xyxy, the box has the negative size"),
    ],
)
def test_bad_ground_truth(files, name, text, message):
    (files[0] / name).write_text(text)

    with pytest.raises(InputError, match=message):
        evaluate("robmots", *files)


def test_a_short_row_of_the_seqmap_is_passed_over_with_a_warning(files):
    (files[0] / "ovis/seqmap.txt").write_text("name frames height width\r\na 5 24 40\r\n\r\nc 5\r\nd\t5\t24\t40")

    with pytest.warns(InputWarning, match="line 4: the row of 'c' is cut short"):
        assert evaluate("robmots", *files, benchmarks=["ovis"]).evidence.units.ids == ["ovis/a", "ovis/d"]


def test_a_missing_benchmark_is_an_error_unless_a_subset_is_asked_for(files):
    whole = evaluate("robmots", *files)
    shutil.rmtree(files[1] / "tao")

    with pytest.raises(InputError, match="Missing: 'tao/e', 'tao/f'"):
        evaluate("robmots", *files)
    subset = evaluate("robmots", *files, benchmarks=["ovis"])
    assert subset.metrics == whole.slice(attributes={"benchmark": "ovis"}).metrics
    assert subset["HOTA"] == whole["HOTA/ovis"]


def test_chosen_classes_make_up_the_average(files):
    whole, cars = evaluate("robmots", *files), evaluate("robmots", *files, classes=["car"])

    assert (cars["c_HOTA/ovis"], cars["d_HOTA"]) == (whole["HOTA/ovis/car"], whole["d_HOTA"])
    with pytest.raises(InputError, match="names 'cat', but"):
        evaluate("robmots", *files, classes=["cat"])


def test_every_route_gives_one_result(files, scenes, tmp_path):
    expected = evaluate("robmots", *files, **EVERYTHING)
    loaded = GroundTruth.read(files[0], format="robmots"), Predictions.read(files[1], format="robmots")
    archive = shutil.make_archive(tmp_path / "upload", "zip", files[1].parent)

    assert evaluate("robmots", *loaded, **EVERYTHING) == expected
    assert evaluate("robmots", files[0], archive, **EVERYTHING) == expected
    size = {name: {"height": SIZE[0], "width": SIZE[1]} for name in scenes}
    arrays = as_arrays(scenes, 5, attributes=size)
    assert evaluate("robmots", *arrays, benchmarks=["ovis"]) == evaluate("robmots", *files, benchmarks=["ovis"])


def test_classes_of_ones_own():
    columns = columns_of({"yard": PERSON + CAR}) | {"labels": ["pallet"] * 4 + ["crate"] * 4}
    truth = GroundTruth.from_arrays(**columns, classes=["pallet", "crate"])

    assert evaluate("robmots", truth, Predictions.from_arrays(**columns))["HOTA/custom/pallet"] == 1


def test_files_are_read_a_batch_at_a_time_and_batches_change_nothing(files, monkeypatch):
    expected, held, load = evaluate("robmots", *files, **EVERYTHING), [], TruthOnDisk.load
    monkeypatch.setattr(batches, "ROWS_PER_BATCH", 1)
    monkeypatch.setattr(batches, "BYTES_PER_ROW", 1)
    monkeypatch.setattr(TruthOnDisk, "load", lambda truth, units: held.append(len(units)) or load(truth, units))
    result = evaluate("robmots", *files, **EVERYTHING)

    assert held == [1] * 7
    assert result == expected
    assert digest_of(result.evidence) == digest_of(expected.evidence)


@pytest.mark.filterwarnings("ignore::deteval.InputWarning")
def test_weights_equal_copies(files, scenes, tmp_path):
    result, weights = evaluate("robmots", *files, **EVERYTHING), [0, 0, 2, 0, 1, 1, 2]
    copies = {
        f"{name}{copy}": scenes[name] for name, count in zip(scenes, weights, strict=True) for copy in range(count)
    }
    expected = evaluate("robmots", *write_robmots(tmp_path / "copies", copies, 5, (1, 3)), **EVERYTHING)

    weighted = result.protocol.summarize(result.evidence, result.options, np.int32([weights]))
    assert {name: weighted[name][0] for name in expected} == pytest.approx(expected.metrics, nan_ok=True)


def test_sequences_are_resampled_within_their_benchmark(tmp_path):
    """Every draw then holds both benchmarks, and since the sequences of each are alike, gives the same change."""
    names = ["ovis/a", "ovis/b", "bdd_mots/a"]
    before = evaluate("robmots", *write_robmots(tmp_path, dict.fromkeys(names, (PERSON, PERSON)), 4))
    before.save(tmp_path / "baseline.json")
    after = evaluate(
        "robmots", *write_robmots(tmp_path, dict.fromkeys(names, (PERSON, PERSON)) | {names[2]: (PERSON, [])}, 4)
    )

    comparison = compare(Result.load(tmp_path / "baseline.json"), after, resamples=100)
    assert (comparison["HOTA"].low, comparison["HOTA"].high) == (-0.5, -0.5)
    assert [comparison[name].units for name in ("HOTA", "HOTA/ovis", "HOTA/bdd_mots/person")] == [3, 2, 1]


def test_a_failure_names_benchmark_class_sequence_and_cause(tmp_path):
    scenes = dict.fromkeys(["ovis/park", "bdd_mots/road"], (PERSON + CAR, PERSON + CAR))
    before = evaluate("robmots", *write_robmots(tmp_path, scenes, 4, (1, 3)))
    scenes["bdd_mots/road"] = (PERSON + CAR, PERSON + [row._replace(label=1) for row in CAR])
    after = evaluate("robmots", *write_robmots(tmp_path, scenes, 4, (1, 3)))

    text = failure_of(assert_no_regression, after, before)
    assert all(part in text for part in ("bdd_mots/car", "bdd_mots/road", "4 wrong class"))
    assert "ovis" not in text


def test_the_curves_average_to_the_scores(files):
    result = evaluate("robmots", *files)

    assert [curve.y.mean() for curve in result.curves()] == pytest.approx([result["c_HOTA"], result["d_HOTA"]])


def test_a_gate_under_pytest(pytester, files):
    pytester.makepyfile(f"""
        import deteval
        from pytest_deteval import assert_hota_regression

        def test_tracker(deteval_baseline):
            assert_hota_regression(deteval.evaluate("robmots", *{list(map(str, files))!r}), deteval_baseline)
    """)
    pytester.runpytest("--deteval-update").assert_outcomes(passed=1)
    (files[1] / "ovis/c.txt").write_text("")

    outcome = pytester.runpytest()
    outcome.assert_outcomes(failed=1)
    outcome.stdout.fnmatch_lines(["*ovis/c*"])
