import gzip

import pytest

import deteval
from support.video import BOX, annotation, crowded_scene, evaluate, predictions_of, seen, track, truth_of, write_files

ROWS = track(range(4), speed=20) + track([1, 2], (300.5, 10, 400, 90.25), id=2, label="dog")


@pytest.fixture
def files(tmp_path):
    return write_files(tmp_path, ROWS, seen(ROWS[1:]), length=4)


@pytest.mark.parametrize("xml", [False, True])
def test_files_equal_arrays(tmp_path, xml):
    sides = crowded_scene(3)
    assert deteval.evaluate("video", *write_files(tmp_path, *sides, length=50, xml=xml)) == evaluate(*sides)


def test_fractions_of_a_pixel_are_kept(files):
    assert deteval.GroundTruth.read(files[0], format="video").boxes[-1].tolist() == [300.5, 10, 99.5, 80.25]


def test_imagenet_needs_no_label_map(tmp_path):
    (tmp_path / "truth/a").mkdir(parents=True)
    (tmp_path / "truth/a/000000.xml").write_text(annotation([(0, "n02084071", BOX)]))
    (tmp_path / "a.txt").write_text("0 9 0.9 10 10 59 59")
    assert deteval.evaluate("video", tmp_path / "truth", tmp_path / "a.txt")["VmAP/dog"] == 1


def test_a_changed_file_is_read_again(files):
    before = deteval.evaluate("video", *files, min_score="max_f1")
    (files[0] / "a.csv").write_text("1,1,car,30,10,79,59")
    after = deteval.evaluate("video", *files, min_score="max_f1")
    assert (before["VTP/car"], after["VTP/car"]) == (2, 1)
    assert before["conf_max_f1/car"] < after["conf_max_f1/car"]


@pytest.mark.parametrize(
    ("name", "rewrite"),
    [
        ("a.csv", lambda text: text.replace(" ", ",")),
        ("a.TXT", lambda text: "\ufeffframe class score x1 y1 x2 y2\r\n" + text.replace("\n", "\r\n\r\n")),
        ("a.txt", lambda text: text.replace(" 1 ", " car ").replace(" 2 ", " 2.000e+00 ")),
        ("a.txt", lambda text: text.replace("\n", " 7 note\n")),
        ("a.txt.gz", lambda text: text),
    ],
)
def test_forms_of_a_detection_file(files, name, rewrite):
    clean, old = deteval.evaluate("video", *files), files[1] / "a.txt"
    content = rewrite(old.read_text()).encode()
    old.unlink()
    (files[1] / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    assert deteval.evaluate("video", *files) == clean


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("predictions/a.txt", "0 1 .9 1 1 5 5\n4 1 .8 1 1 5 5", r"a\.txt, line 2: frame 4 is outside"),
        ("predictions/a.txt", "0 3 .9 1 1 5 5", "line 1: the ground truth does not list the class 3"),
        ("predictions/a.txt", "0 1 nan 1 1 5 5", "line 1: the score is nan"),
        ("predictions/a.txt", "0 1 .9 10 10 5 5", "negative size"),
        ("predictions/a.txt", "0 1 .9 1 1 5", "6 columns, where 7"),
        ("predictions/a.txt", "0 1 .9 1 1 5 5\n0 1 .9 1 x 5 5", "line 2, column 5"),
        ("predictions/a.txt", "0,,.9,1,1,5,5", "column 2: the cell is empty"),
        ("predictions/a.txt", "frame class score x y w h\n0 1 .9 1 1 5 5", "column 6 'w', in the place of xmax"),
        ("predictions/a.txt", "out of memory", "no rows"),
        ("predictions/a.txt", "0 1 .9 1 1 5 5\n1 1 .8 1 1 5 5\n" * 2, "more than once"),
        ("predictions/b.txt", "", "Left over: 'b'"),
        ("truth/b.csv", "", "Missing: 'b'"),
        ("truth/a.csv", "0,1,car,1,1,5,5\n1,1,dog,1,1,5,5", "line 2: the track 1 of 'a' began with another class"),
        ("truth/a.csv", "0,1,car,1,1,5,5\n0,1,car,1,1,6,6", "line 2: the id 1 stands twice"),
        ("truth/a.csv", "0,1,cat,1,1,5,5", r"Add it to label_map\.json"),
        ("truth/a.csv", "0,1,car,#DIV/0!,1,5,5\n1,1,car,1,1,5,5", "line 1"),
        ("truth/video_lengths.csv", "a,n/a", "line 1"),
        ("truth/label_map.json", '{"car": "1"}', "'car' is no class id"),
        ("truth/video_lengths.csv", "a,4.5", "line 1"),
    ],
)
def test_bad_files(tmp_path, files, file, content, message):
    (tmp_path / file).write_text(content)
    with pytest.raises(deteval.InputError, match=message):
        deteval.evaluate("video", *files)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("000002.xml", annotation([(1, "car", BOX), (2, "cat", BOX)]), r"000002\.xml, object 2: .* 'cat'"),
        ("000002.xml", annotation([("", "car", BOX)]), "no <trackid>"),
        ("000002.xml", "<annotation>", "not well-formed"),
        ("000005.xml", annotation([]), r"no 000004\.xml"),
    ],
)
def test_bad_xml(tmp_path, name, content, message):
    files = write_files(tmp_path, ROWS, [], length=4, xml=True)
    (files[0] / "a" / name).write_text(content)
    with pytest.raises(deteval.InputError, match=message):
        deteval.evaluate("video", *files)


def test_classes_excuse_other_classes_but_not_other_videos():
    truth, stray = truth_of(ROWS), ("a", 0, "cat", 0.1, BOX)
    assert deteval.evaluate("video", truth, predictions_of([*seen(ROWS), stray]), classes=["car"])["VmAP"] == 1
    with pytest.raises(deteval.InputError, match="Left over: 'b'"):
        deteval.evaluate("video", truth, predictions_of(seen(ROWS + track([0], video="b"))), classes=["car"])


@pytest.mark.parametrize(
    "rest",
    [("1,1,1.0", "1,1,0.5", "0,7,1.0"), ("1,-1,-1,-1",) * 2, ("1,4.4,5.5,0", "1,5.1,5.5,0")],
    ids=["MOT17", "MOT15", "world coordinates"],
)
@pytest.mark.parametrize("line", ["1,-1,10,10,49,49,0.9", "1,5,10,10,49,49,0.9,-1,-1,-1", "0 1 0.9 10 10 59 59", None])
def test_motchallenge_ground_truth(tmp_path, rest, line):
    (tmp_path / "truth/a/gt").mkdir(parents=True)
    starts = ["1,1,10,10,49,49", "2,1,10,10,49,49", "1,2,300,10,49,49"]
    (tmp_path / "truth/a/gt/gt.txt").write_text("\n".join(map(",".join, zip(starts, rest, strict=False))))
    (tmp_path / "a.txt").write_text(line or "")
    found = tmp_path / "a.txt" if line else predictions_of([("a", 1, "pedestrian", 0.9, BOX)])
    result = deteval.evaluate("video", tmp_path / "truth", found)
    assert (result["VmAP/pedestrian"], result["mAP"], result["KFmAP"], result["AD"]) == (1, 0.5, 1, 0)
