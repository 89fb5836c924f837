import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from support.pedestrian import box, dataset, person, score, write

PEOPLE = [person(0, 200), person(100, vis_ratio=0.1), person(200), person(500, ignore=1)]
DETECTIONS = [box(900, 0.5), box(0, 0.9, 200), box(500, 0.8), box(220, 0.7)]


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("input/gt/gt.json"), dataset(PEOPLE, 2))
    write(Path("input/dt/models/first.epoch9.json"), DETECTIONS)
    write(Path("input/dt/models/second.json"), [])

    def run(*arguments, config=None):
        if config is not None:
            Path("config.yaml").write_text(config, encoding="utf-8")
            arguments += ("--config", "config.yaml")
        return cli("pedestrian", "models", "gt.json", "--figures", "none", *arguments)

    return run


def rows(folder="out"):
    with Path(folder, "results.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def test_results_go_to_a_time_stamped_folder(run):
    done = run()
    assert done.exit_code == 0
    assert "reasonable: height >= 50, visibility >= 0.65; LAMR with shared matches" in done.stdout
    (folder,) = Path("output").iterdir()
    assert re.fullmatch(r"\d{8}-\d{6}", folder.name)
    assert sorted(each.name for each in folder.iterdir()) == ["figures", "plotting-raw", "raw", "results.csv"]
    first, second = rows(folder)
    expected = {name: str(value).replace("nan", "") for name, value in score(PEOPLE, DETECTIONS, 2).metrics.items()}
    assert list(first.items()) == [*expected.items(), ("setting_id", "1"), ("iouThreshold", "0.5"), ("model", "first")]
    assert (second["model"], second["LAMR"]) == ("second", "1.0")


def test_image_ids_that_are_one_off_are_diagnosed(run):
    places = range(0, 600, 100)
    write(Path("input/gt/gt.json"), dataset([person(x) for x in places], 3))
    found = [box(x, 1 - x / 1000) for x in places]
    write(Path("input/dt/models/second.json"), [row | {"image_id": row["image_id"] + 1} for row in found])
    assert "second.json: the score is far better if the image ids are one too high" in run().stderr


def test_the_series_have_the_originals_names_and_shapes(run):
    run("--out", "out")
    series = {path.name.split("__")[1]: np.load(path).tolist() for path in Path("out").glob("*/first__*__1.npy")}
    assert len(series) == 15
    assert (series["scores"], series["fppi"], series["mr"]) == ([0.9, 0.7, 0.5], [0, 0.5, 1], [0.5] * 3)
    assert (series["ClearForeground"], series["fp_counts_GhostDetections"]) == ([[0, 0, 0]], [[0, 0, 1]])
    assert series["fp_ratio_LocalizationErrors"] == [0, 1, 0.5]


def test_the_raw_file_says_what_became_of_each_box(run):
    run("--out", "out")
    raw = json.loads(Path("out/raw/first.epoch9___0.5___Reasonable").read_text())
    assert [(each["error_type"], each["ignore"], each["matched_dt"]) for each in raw["gts"]["1"]] == [
        ("foreground", 0, 2),
        ("background", 1, 0),
        ("background", 0, 0),
        ("background", 1, 0),
    ]
    assert [(d["id"], d["error_type"], d.get("matched_gt"), d["matched_gt_ignore"]) for d in raw["dts"]["1"]] == [
        (2, "none", 1, 0),
        (3, "none", 4, 1),
        (4, "localization", None, 0),
        (1, "ghost", None, 0),
    ]
    assert (raw["imgs"]["2"]["im_name"], raw["dts"]["2"], raw["meta"]["ambFactor"]) == ("street_2.png", [], 0.75)


def test_paths_as_given_and_plain_ground_truth_among_the_detections(cli, tmp_path):
    truth = write(tmp_path / "gt.json", dataset([person(0, ratios=None)]))
    write(tmp_path / "model.json", [box(0, 0.9)])
    assert cli("pedestrian", tmp_path, truth, "--out", tmp_path / "a" / "b", "--figures", "none").exit_code == 0
    (row,) = rows(tmp_path / "a" / "b")
    assert (row["LAMR"], row["FLAMR_clearForeground"], len(row)) == ("0.0", "", 22)


def test_every_key_of_the_configuration_reaches_its_option(run):
    thresholds = (
        "envPixelThrs: 0.1, occPixelThrs: 0.2, crowdPixelThrs: 0.3, iouMatchThrs: 0.4, foregroundThrs: 5, "
        "centerAlignedThreshold: 0.6, reducedIouThreshold: 0.7"
    )
    done = run("--set", "setting=heavy", config=f"setting_id: 4\nambFactor: 0.8\nthresholds: {{{thresholds}}}")
    assert (
        "ambiguity_factor=0.8, center_offset=0.6, crowd_threshold=0.3, env_threshold=0.1, foreground_height=5.0, "
        'iou_threshold=0.4, localization_iou=0.7, setting="heavy", visible_threshold=0.2'
    ) in done.stdout


@pytest.mark.parametrize(
    ("config", "setting"),
    [
        ("", "reasonable"),
        ("thresholds:", "reasonable"),
        ("setting_id: 1", "reasonable"),
        ("setting_id: 4", "all_50_visible"),
        ("setting_id: 0", "all_50"),
        ("setting_id: heavy", "heavy"),
    ],
)
def test_setting_ids_mean_what_they_did_in_the_original(run, config, setting):
    done = run(config=config)
    assert f"({setting}: " in done.stdout
    assert ("README calls 0 reasonable" in done.stderr) == (setting == "all_50")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("setting_id: 2", "setting_id is 2"),
        ("ambfactor: 0.5", "Did you mean 'ambFactor'"),
        ("iouMatchThrs: 0.5", "belongs under `thresholds`"),
        ("thresholds: {iouMatchThrs: 50}", "config.yaml, iouMatchThrs"),
        ("ambFactor:", "must be one number"),
        ("ambFactor: 2020-13-45", "not YAML"),
        ("[1, 2]", "key: value"),
        ("a: [", "not YAML"),
    ],
)
def test_a_mistaken_configuration_is_refused(run, config, message):
    done = run(config=config)
    assert (done.exit_code, message in done.stderr) == (2, True)


def test_models_keep_distinct_names_that_no_spreadsheet_runs(run):
    write(Path("input/dt/models/first.epoch10.json"), [])
    write(Path("input/dt/models/=1+1.json"), [])
    run("--out", "out")
    assert [row["model"] for row in rows()] == ["'=1+1", "first.epoch10", "first.epoch9", "second"]


def test_a_failure_leaves_no_folder_and_an_existing_one_is_refused(run):
    Path("empty").mkdir()
    assert "exists already" in run("--out", "empty").stderr
    late = run("--out", "empty/out", "--figures", "png", "--labels", "empty")
    assert (late.exit_code, "labelIds.png" in late.stderr) == (2, True)
    assert not list(Path("empty").iterdir())


def test_the_raw_file_follows_the_class_map(run):
    """The detector calls pedestrians 0, which the ground truth keeps for ignore regions, and its 1 is left out."""
    write(Path("input/dt/models/second.json"), [box(900, 0.95), box(0, 0.9, 200, category_id=0)])
    assert run("--out", "out", "--set", "class_map={0: pedestrian, 1: null}").exit_code == 0
    raw = json.loads(Path("out/raw/second___0.5___Reasonable").read_text())
    assert [(each["id"], each["score"], each["error_type"]) for each in raw["dts"]["1"]] == [(2, 0.9, "none")]
    assert (raw["gts"]["1"][0]["matched_dt"], rows()[1]["minMR"]) == (2, "0.5")
