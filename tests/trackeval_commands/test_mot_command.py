import shutil
import zipfile

import numpy as np
import pytest
import trackeval

import deteval
from support.trackeval_files import assert_same_files, write_with_trackeval

NO_PLOTS = ("--PLOT_CURVES", "False")
SEQUENCES = ("street", "mall", "square")


@pytest.fixture
def data(tmp_path):
    """Three sequences with distractors, and two trackers that miss, drift and switch."""
    generator = np.random.default_rng(0)
    for name in SEQUENCES:
        folder = tmp_path / "gt/MOT17-train" / name
        (folder / "gt").mkdir(parents=True)
        (folder / "seqinfo.ini").write_text("[Sequence]\nseqLength=14\n")
        rows = [(frame, track, 50 * track + frame, 9, 30, 60) for frame in range(1, 13) for track in range(1, 5)]
        np.savetxt(folder / "gt/gt.txt", [(*row, 1, 8 if row[1] == 4 else 1, 1) for row in rows], "%d", ",")
        for tracker in ("a", "b"):
            found = np.array([(*row, 1) for row in rows if generator.random() < 0.8], float)
            found[:, 1] += 10 * (found[:, 0] > generator.integers(4, 12))
            found[:, 2:4] += generator.normal(0, 5, (len(found), 2))
            (folder := tmp_path / "trackers/MOT17-train" / tracker / "data").mkdir(parents=True, exist_ok=True)
            np.savetxt(folder / f"{name}.txt", found, "%g", ",")
    (tmp_path / "gt/seqmaps").mkdir()
    (tmp_path / "gt/seqmaps/MOT17-train.txt").write_text("name\nstreet\nmall\nsquare\n")
    return tmp_path


@pytest.fixture
def run(cli, data):
    return lambda *flags: cli("mot", "--GT_FOLDER", data / "gt", "--TRACKERS_FOLDER", data / "trackers", *flags)


def scored(data, tracker="a"):
    lines = (data / "trackers/MOT17-train" / tracker / "pedestrian_detailed.csv").read_text().splitlines()
    return [line.partition(",")[0] for line in lines[1:]]


def test_corners_are_diagnosed(run, data):
    for file in (data / "trackers/MOT17-train/a/data").iterdir():
        rows = np.loadtxt(file, delimiter=",")
        rows[:, 4:6] += rows[:, 2:4]
        np.savetxt(file, rows, "%g", ",")
    assert "far better if the boxes are two corners" in run("--TRACKERS_TO_EVAL", "a", *NO_PLOTS).stderr


def test_the_files_are_trackevals(run, data):
    outcome = run("--METRICS", "HOTA", "CLEAR", "Identity", "VACE", "--OUTPUT_FOLDER", data / "ours", *NO_PLOTS)

    assert outcome.exit_code == 0
    folders = {"GT_FOLDER": data / "gt", "TRACKERS_FOLDER": data / "trackers", "OUTPUT_FOLDER": data / "theirs"}
    write_with_trackeval(trackeval.datasets.MotChallenge2DBox, folders, ["HOTA", "CLEAR", "Identity", "VACE"])
    assert_same_files(data / "ours", data / "theirs")


def test_tables_go_to_standard_output_and_plots_beside_the_tracker(run, data):
    outcome = run("--TRACKERS_TO_EVAL", "b", "--TRACKER_DISPLAY_NAMES", "$new$", "--METRICS", "HOTA")

    assert "HOTA: $new$-pedestrian" in outcome.stdout
    assert "CLEAR" not in outcome.stdout
    assert "Evaluating $new$" in outcome.stderr
    assert (data / "trackers/MOT17-train/b/pedestrian_plot.png").read_bytes().startswith(b"\x89PNG")
    assert (data / "trackers/MOT17-train/b/pedestrian_plot.pdf").read_bytes().startswith(b"%PDF")
    assert not list(data.glob("trackers/*/a/pedestrian*"))


@pytest.mark.parametrize("inside", ["", "data/"])
def test_a_zipped_submission_scores_like_the_folder(run, data, inside):
    run("--OUTPUT_FOLDER", data / "plain", *NO_PLOTS)
    expected = deteval.evaluate("mot", data / "gt/MOT17-train", data / "trackers/MOT17-train/a/data")
    for folder in data.glob("trackers/*/*/data"):
        with zipfile.ZipFile(folder.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("__MACOSX/._mall.txt", "junk")
            for file in folder.iterdir():
                archive.write(file, inside + file.name)
        shutil.rmtree(folder)

    assert run("--OUTPUT_FOLDER", data / "zipped", "--INPUT_AS_ZIP", "True", *NO_PLOTS).exit_code == 0
    assert_same_files(data / "zipped", data / "plain")
    assert deteval.evaluate("mot", data / "gt/MOT17-train", data / "trackers/MOT17-train/a/data.zip") == expected


def test_a_fault_in_an_archive_is_located(run, data):
    path = data / "trackers/MOT17-train/a/data.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mall.txt", "1,1,0,0,5,5,1\n99,1,0,0,5,5,1\n")
    flags = "--INPUT_AS_ZIP", "True", "--SEQ_INFO", "mall"

    assert f"{path / 'mall.txt'}, line 2: frame 99" in run(*flags).stderr
    path.write_bytes(path.read_bytes()[:40])
    assert "cannot be read as a zip archive" in run(*flags).stderr


@pytest.mark.parametrize("text", ["name\nmall\nstreet\n", "\ufeffname\r\n\r\nmall,\r\nstreet", "mall\nstreet\n"])
def test_a_seqmap_chooses_the_sequences(run, data, text):
    (data / "two.txt").write_bytes(text.encode())
    run("--SEQMAP_FILE", data / "two.txt", *NO_PLOTS)

    assert scored(data) == ["mall", "street", "COMBINED"]


def test_a_sequences_name_is_no_formula(run, data):
    (data / "gt/MOT17-train/mall").rename(data / "gt/MOT17-train/=1+1")
    (data / "trackers/MOT17-train/a/data/mall.txt").rename(data / "trackers/MOT17-train/a/data/=1+1.txt")
    run("--SEQ_INFO", "=1+1", "--TRACKERS_TO_EVAL", "a", *NO_PLOTS)

    assert scored(data) == ["'=1+1", "COMBINED"]


def test_other_layouts(cli, data):
    (data / "gt/MOT17-train/mall/gt/gt.txt").rename(data / "gt/MOT17-train/mall/half.txt")
    outcome = cli(
        "mot", "--GT_FOLDER", data / "gt/MOT17-train", "--TRACKERS_FOLDER", data / "trackers/MOT17-train",
        "--SKIP_SPLIT_FOL", "True", "--SEQ_INFO", "mall", "--GT_LOC_FORMAT", "{gt_folder}/{seq}/half.txt", *NO_PLOTS,
    )  # fmt: skip

    assert outcome.exit_code == 0
    assert scored(data) == ["mall", "COMBINED"]


@pytest.mark.parametrize(("stop", "other_is_scored"), [("True", False), ("False", True)])
def test_a_failure_exits_with_2(run, data, stop, other_is_scored):
    (data / "trackers/MOT17-train/a/data/mall.txt").unlink()
    outcome = run("--BREAK_ON_ERROR", stop, "--LOG_ON_ERROR", data / "log.txt", *NO_PLOTS)

    assert outcome.exit_code == 2
    assert "no file for 'mall'" in outcome.stderr
    assert "no file for 'mall'" in (data / "log.txt").read_text()
    assert (data / "trackers/MOT17-train/b/pedestrian_summary.txt").exists() == other_is_scored


def test_the_curve_averages_to_hota(data):
    result = deteval.evaluate("mot", data / "gt/MOT17-train", data / "trackers/MOT17-train/a/data")
    [curve] = result.curves()

    assert curve.x[[0, -1]] == pytest.approx([0.05, 0.95])
    assert curve.y.mean() == pytest.approx(result["HOTA"])
