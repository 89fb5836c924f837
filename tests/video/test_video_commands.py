import json

import cv2
import numpy as np
import pytest

from pytest_deteval.report.plots.video_timeline import plot_timeline
from support.video import ELSEWHERE, evaluate, seen, track, write_files, write_images

ROWS = track(range(6), speed=15) + track([0, 1], video="b", label="$dog$")
FOUND = [*seen(ROWS[:2]), ("a", 4, "car", 0.5, ELSEWHERE)]


@pytest.fixture
def files(tmp_path):
    return write_files(tmp_path, ROWS, FOUND, length=6, xml=True)


def test_the_timeline_has_a_dot_for_each_box_and_a_bar_for_each_set():
    figure = plot_timeline(evaluate(ROWS, FOUND))
    alarms, tracks = figure.axes
    assert [line.get_xdata().tolist() for line in tracks.lines] == [[0, 1], [2, 3, 4, 5, 1000, 1001]]
    spans = [path.get_extents().intervalx for path in tracks.collections[0].get_paths()]
    assert np.ravel(spans) == pytest.approx([-0.4, 2.4, 2.6, 5.4, 999.6, 1001.4])
    assert [path.get_extents().bounds for path in alarms.collections[0].get_paths()] == [(3.5, 0, 1, 1)]
    assert "TP 2   FP 1   FN 6" in figure.get_suptitle()


@pytest.mark.parametrize(
    ("command", "inputs", "rest", "text"),
    [
        ("timeline", 2, ["a"], "car 1"),
        ("curves", 2, [], "VmAP 0.250"),
        ("sets", 1, ["a"], "location: 2 sets"),
        ("bias", 1, ["--bias", "size"], "favoured"),
    ],
)
def test_figures(cli, tmp_path, files, command, inputs, rest, text):
    assert cli("video", command, *files[:inputs], *rest, "-o", tmp_path / "out.svg").exit_code == 0
    assert text in (tmp_path / "out.svg").read_text()


@pytest.mark.parametrize(("name", "with_images"), [("out.avi", True), ("out.mp4", False)])
def test_the_video_file_shows_both_sides(cli, tmp_path, files, name, with_images):
    images = write_images(tmp_path / "images", "a", np.full((6, 600, 640, 3), 200, np.uint8))
    settings = ["--set", f"images={images}"] if with_images else []
    assert cli("video", "draw", *files, "a", "-o", tmp_path / name, *settings).exit_code == 0
    capture = cv2.VideoCapture(str(tmp_path / name))
    frames = np.array([capture.read()[1] for _ in range(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))], int)
    blue, green, red = np.moveaxis(frames, -1, 0)
    assert frames.shape == (6, 600, 640, 3)
    assert frames[0, 300, 300] == pytest.approx(200 if with_images else 40, abs=8)
    assert (green - red)[5, 59, 110] > 40
    assert [frame[490:570, 490:570].max() > 100 for frame in red - blue] == [False] * 4 + [True, False]


def test_tables(cli, tmp_path, files):
    (tmp_path / "mix.json").write_text('{"small": {"a": [0, 1, 3]}, "large": {}}')
    (row,) = json.loads(cli("video", "curated", *files, tmp_path / "mix.json", "--json").stdout)
    assert list(row.values()) == ["mix", 2, 0, 0.5, 3, 0, pytest.approx(2 / 3)]
    table = cli("video", "criteria", *files).stdout.splitlines()
    assert table[-1].split() == ["predictions", "0.167", "0.250", "-", "-", "0.500"]


@pytest.mark.parametrize(
    ("command", "rest", "message"),
    [
        ("timeline", ["z", "-o", "out.png"], "names 'z'"),
        ("timeline", ["-o", "out.txt"], "must end in"),
        ("timeline", ["-o", "images/a/000000.png", "--set", "images=images"], "place of a frame"),
        ("draw", ["z", "-o", "out.mp4"], "no video 'z'"),
        ("curated", [], "ILSVRC2015_val_"),
        ("criteria", ["--set", "detectors=1"], "no option"),
    ],
)
def test_bad_usage(cli, tmp_path, monkeypatch, files, command, rest, message):
    monkeypatch.chdir(tmp_path)
    run = cli("video", command, *files, *rest)
    assert (run.exit_code, message in run.stderr) == (2, True)
    assert not list(tmp_path.glob("out.*"))
