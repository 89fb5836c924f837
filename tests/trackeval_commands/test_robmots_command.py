import csv
import shutil

import numpy as np
import pytest
import trackeval

from deteval import evaluate
from support.mask_tracks import random_scene, write_robmots
from support.trackeval_files import assert_same_files, write_with_trackeval

TEST_POST = ["mots_challenge", "waymo", "ovis"]


@pytest.fixture
def inputs(tmp_path):
    generator = np.random.default_rng(2)
    names = [f"{benchmark}/{benchmark[0]}{number}" for benchmark in TEST_POST for number in (9, 10, 11)]
    scenes = {name: random_scene(generator, range(5), [1, 3], [100]) for name in names}
    return write_robmots(tmp_path, scenes, 5, (1, 3))


@pytest.fixture
def run(cli, tmp_path, inputs):
    folders = "--GT_FOLDER", tmp_path / "gt", "--TRACKERS_FOLDER", tmp_path / "trackers"
    return lambda *flags: cli("robmots", *folders, "--PLOT_CURVES", "False", *flags)


def final_results(folder):
    return list(csv.DictReader((folder / "final_results.csv").read_text().splitlines()))


@pytest.mark.parametrize(("benchmark", "families"), [("waymo", ["HOTA"]), ("ovis", ["HOTA", "CLEAR", "Identity"])])
def test_the_files_are_trackevals(run, tmp_path, benchmark, families):
    assert run("--BENCHMARKS", benchmark, "--METRICS", *families, "--OUTPUT_FOLDER", tmp_path / "ours").exit_code == 0

    config = {"GT_FOLDER": tmp_path / "gt", "TRACKERS_FOLDER": tmp_path / "trackers", "SUB_BENCHMARK": benchmark}
    write_with_trackeval(trackeval.datasets.RobMOTS, config | {"OUTPUT_FOLDER": tmp_path / "theirs"}, families)
    assert_same_files(tmp_path / "ours/ours/results", tmp_path / "theirs/ours/results")


def test_final_results_follow_the_splits_order(run, inputs, tmp_path):
    result = evaluate("robmots", *inputs)
    for side in ("gt", "trackers"):
        (tmp_path / side / "train").rename(tmp_path / side / "test")
    outcome = run("--ROBMOTS_SPLIT", "test_post")

    rows = final_results(tmp_path / "trackers/test/ours")
    assert [row["test_post"] for row in rows] == ["overall", *TEST_POST]
    assert list(rows[0])[1::8] == ["f___HOTA", "c___HOTA", "d___HOTA"]
    assert (float(rows[0]["f___HOTA"]), float(rows[2]["c___LocA"])) == (result["HOTA"], result["c_LocA/waymo"])
    assert f"{100 * result['HOTA']:.3f}" in outcome.stdout
    assert "Sequences scored: 9 of 9" in outcome.stderr
    assert (tmp_path / "trackers/test/ours/status.txt").read_text() == "Evaluation successful.\n"


@pytest.mark.parametrize("flat", [False, True])
def test_a_zipped_submission(run, inputs, flat):
    run("--BENCHMARKS", "ovis")
    expected = final_results(inputs[1].parent)
    shutil.make_archive(inputs[1], "zip", inputs[1] / "ovis" if flat else inputs[1])
    shutil.rmtree(inputs[1])

    assert run("--BENCHMARKS", "ovis", "--INPUT_AS_ZIP", "True").exit_code == 0
    assert final_results(inputs[1].parent) == expected


def test_maps_of_ones_own_and_plots(run, inputs, tmp_path):
    (tmp_path / "train.seqmap").write_text("o9 5 24 40\n")
    (tmp_path / "cars.txt").write_text("3\n")
    flags = "--SEQMAP_FOLDER", tmp_path, "--CLSMAP_FILE", tmp_path / "cars.txt", "--PLOT_CURVES", "True"

    assert run("--BENCHMARKS", "ovis", "--METRICS", "HOTA", "JAndF", *flags).exit_code == 0
    folder = inputs[1].parent / "results/ovis"
    assert sorted(path.stem for path in folder.glob("*.png")) == [
        f"{name}_plot" for name in ("all", "car", "cls_comb_cls_av", "cls_comb_det_av")
    ]
    rows = list(csv.DictReader((folder / "car_detailed.csv").read_text().splitlines()))
    assert [row["seq"] for row in rows] == ["o9", "COMBINED"]
    assert "J&F" in rows[0]


def test_a_failure_exits_with_2_and_replaces_the_status(run, inputs):
    assert run("--BENCHMARKS", "ovis").exit_code == 0
    (inputs[1] / "ovis/o9.txt").unlink()
    outcome = run("--BENCHMARKS", "ovis")

    assert outcome.exit_code == 2
    assert "Missing: 'ovis/o9'" in outcome.stderr
    assert (inputs[1].parent / "status.txt").read_text().startswith("ERROR")


def test_a_split_needs_all_its_benchmarks(run):
    outcome = run()

    assert outcome.exit_code == 2
    assert "no ground truth for the benchmark 'bdd_mots', 'davis_unsupervised'" in outcome.stderr
