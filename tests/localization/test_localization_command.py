from pathlib import Path

import cv2
import pytest

from support.box_files import write, write_picture

ARGUMENTS = "localization", "found.txt", "truth.txt", "summary.csv"


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "truth.txt": "a.png 1 10 10 40 40\nb,2.png 1 0 0 9 9\nc.png 2 10 10 40 40 100 10 40 40\n",
        "found.txt": "c.png  3 100 60 40 40\t10.0 10 4e1 40 100 10 40 40\r\na.png 1 10 10 40 40\n",
        "scores.txt": "3 0.8 0.9 0.2\n1 0.6\n",
    }
    write(tmp_path, files)


def text(name):
    return Path(name).read_bytes().decode()


@pytest.mark.parametrize("flags", [["-s", "-t", "-f", "-r"], ["--score", "--truePos", "--falsePos", "--rpCurve"]])
def test_it_writes_all_four_files(cli, flags):
    named = zip(flags, ["scores.txt", "true.txt", "false.txt", "curve.csv"], strict=True)
    run = cli(*ARGUMENTS, *(word for pair in named for word in pair))
    assert (run.exit_code, run.stderr) == (0, "")
    assert run.stdout == (
        "Save summary file in summary.csv as CSV.\n"
        "Save rp-curve in curve.csv as CSV: in order threshold, recall, and precision.\n"
        f"Average Precision: {(3 + 5 * 0.75) / 11:g}\n"
    )
    assert text("summary.csv") == (
        'file name,true positive,false positive,miss detect\nc.png,1,1,1\na.png,1,0,0\n"b,2.png",0,0,1\n'
    )
    assert text("true.txt") == "c.png 1 10.0 10 4e1 40\na.png 1 10 10 40 40\nb,2.png 0\n"
    assert text("false.txt") == "c.png 1 100 60 40 40\na.png 0\nb,2.png 0\n"
    assert (
        text("curve.csv") == "threshold,recall,precision\n0.1,0.75,0.75\n0.4,0.5,0.666667\n0.7,0.25,0.5\n0.85,0.25,1\n"
    )


@pytest.mark.parametrize(
    ("flags", "row"),
    [
        ([], "c.png,2,1,0"),
        (["-s", "scores.txt", "-c", "-1"], "c.png,2,1,0"),
        (["-s", "scores.txt", "--scoreTh", "0.8"], "c.png,1,0,1"),
        (["-o", "1"], "c.png,0,3,2"),
        (["--overlapTh=1"], "c.png,0,3,2"),
    ],
)
def test_thresholds(cli, flags, row):
    assert ("Average Precision" in cli(*ARGUMENTS, *flags).stdout) == ("-s" in flags)
    assert text("summary.csv").splitlines()[1] == row


@pytest.mark.parametrize(("lowest", "first_row"), [("0", "-1,0.75,0.75"), ("-2", "-3,0.75,0.75")])
def test_the_curve_keeps_its_first_point_at_a_score_of_zero_or_less(cli, lowest, first_row):
    Path("scores.txt").write_text(f"3 0.8 0.9 {lowest}\n1 0.6\n")
    cli(*ARGUMENTS, "-s", "scores.txt", "-r", "curve.csv")
    assert text("curve.csv").splitlines()[1] == first_row


def test_without_objects_recall_and_ap_are_nan(cli):
    write(Path(), {"truth.txt": "a 0", "found.txt": "a 1 0 0 9 9", "scores.txt": "1 0.4"})
    assert cli(*ARGUMENTS, "-s", "scores.txt", "-r", "curve.csv").stdout.endswith("Average Precision: nan\n")
    assert text("curve.csv") == "threshold,recall,precision\n0.2,nan,0\n"


def test_a_path_never_becomes_a_formula(cli):
    write(Path(), {"truth.txt": "=1+1 0", "found.txt": "=1+1 0"})
    cli(*ARGUMENTS)
    assert text("summary.csv").splitlines()[1] == "./=1+1,0,0,0"


def test_drawings_are_numbered_by_position_and_skip_an_unreadable_picture(cli):
    for name in ("c.png", "b,2.png"):
        write_picture(Path(name))
    write(Path(), {"a.png": "no picture"})
    Path("drawn").mkdir()
    run = cli(*ARGUMENTS, "-s", "scores.txt", "--draw", "drawn")
    assert run.exit_code == 0
    assert f"Load c.png...Save as {Path('drawn/1.png')}" in run.stdout
    assert "a.png cannot be read" in run.stderr
    assert sorted(path.name for path in Path("drawn").iterdir()) == ["1.png", "3.png"]
    picture = cv2.imread("drawn/1.png")
    blue, red, black = [255, 0, 0], [0, 0, 255], [0, 0, 0]
    assert picture[30, 46:53].tolist() == [black, *[blue] * 5, black]
    assert (picture[80, 100].tolist(), picture[30, 100].tolist()) == (red, black)
    assert not cv2.imread("drawn/3.png").any()


def test_a_drawing_never_replaces_a_picture(cli):
    write(Path(), {"truth.txt": "1.png 0", "found.txt": "1.png 1 0 0 9 9"})
    write_picture(Path("1.png"))
    assert "would overwrite an input" in cli(*ARGUMENTS, "-d", ".").stderr
    assert not cv2.imread("1.png").any()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-r", "curve.csv"], "-r needs the scores"),
        (["-d", "absent"], "does not exist"),
        (["-t", "absent/true.txt"], "its folder does not exist"),
        (["-t", "truth.txt"], "would overwrite an input"),
        (["-t", "same.txt", "-f", "./same.txt"], "two outputs"),
        (["-s", "truth.txt"], "truth.txt, line 1"),
        (["-s", "absent.txt"], "cannot be read"),
        (["-o", "50"], "not in the range"),
    ],
)
def test_an_error_exits_with_two_and_writes_nothing(cli, flags, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    run = cli(*ARGUMENTS, *flags)
    assert run.exit_code == 2
    assert message in run.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_help_exits_with_zero(cli):
    run = cli("localization", "-h")
    assert (run.exit_code, "--rpCurve" in run.stdout) == (0, True)
