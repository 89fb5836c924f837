import gzip
import os
import zipfile

import pytest

import deteval
from deteval import InputError
from support.scenes import mot_text, score_mot, walker, write_mot

TRUTH = walker(1, range(1, 5))
PREDICTED = walker(7, [1, 2], x=2.5) + walker(8, [3, 4])
TEXT = mot_text(PREDICTED)


@pytest.fixture
def folders(tmp_path):
    return write_mot(tmp_path, {"a": (4, TRUTH, PREDICTED)})


@pytest.fixture
def with_text(folders):
    def evaluate(text):
        (folders[1] / "a.txt").write_bytes(text.encode())
        return deteval.evaluate("mot", *folders)

    return evaluate


@pytest.fixture
def clean():
    return score_mot({"a": (4, TRUTH, PREDICTED)})


DIALECTS = {
    "crlf and a byte-order mark": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "blank lines and comments": "# by a tracker\n\n" + TEXT.replace("\n", "\n \n,,,\n"),
    "semicolons": TEXT.replace(",", ";"),
    "tabs": TEXT.replace(",", "\t"),
    "runs of spaces": TEXT.replace(",", "   "),
    "comma and space": TEXT.replace(",", ", "),
    "trailing comma": TEXT.replace("\n", ",\n"),
    "title and header": "Run 12\nFrame,ID,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n" + TEXT,
    "floats": mot_text([[f"{value:.3e}" for value in row] for row in PREDICTED]),
    "quoted": mot_text([[f'"{value}"' for value in row] for row in PREDICTED]),
    "seven columns": mot_text(PREDICTED, [0.5]),
    "any order": mot_text(PREDICTED[::-1]),
    "negative ids": TEXT.replace(",7,", ",-1,"),
    "ids that a float cannot tell apart": TEXT.replace(",7,", f",{2**60},").replace(",8,", f",{2**60 + 1},"),
}


@pytest.mark.parametrize("text", DIALECTS.values(), ids=DIALECTS)
def test_dialects(with_text, clean, text):
    assert with_text(text) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT + "4,9,1,2", "line 5: 4 columns"),
        ("1,1,0,0,50,100\n", "line 1: 6 columns"),
        ("\n" + TEXT.replace("3,8,0,", "3,8,left,"), "line 4, column 3: 'left' is not a number"),
        (TEXT.replace("1,7,2.5", "one,7,2.5"), "line 1, column 1"),
        (TEXT.replace(",", ";").replace("2.5", "2,5"), "decimals with a point"),
        (TEXT.replace("3,8,0,", "3,8,,"), "line 3, column 3"),
        (TEXT.replace("3,8,0,", "3,8,nan,"), "line 3: the box is"),
        (TEXT.replace("3,8,", "2.5,8,"), "line 3: the frame is 2.5"),
        (TEXT.replace("3,8,", "3,8.5,"), "line 3: the track id is 8.5"),
        (mot_text(walker(7, range(4))), "line 1: frame 0 .* 1 to 4, and these rows run from 0 to 3.* add 1"),
        (mot_text(walker(7, range(2, 6))), "line 4: frame 5 .* subtract 1"),
        (TEXT + TEXT, "(?s)line 5: the id 7 stands twice in frame 1 of 'a'.*rows are repeated"),
        (mot_text(walker(-1, [1]) + walker(-1, [1], x=99)), "id -1 marks detections that have no track"),
        (mot_text(PREDICTED, [1, 3]), r"(?s)line 1: the class \(column 8\) is 3.*'custom'"),
        ("frame,id,x1,y1,x2,y2,score\n" + mot_text(PREDICTED, [1]), "header calls column 5 'x2'"),
        ("# id,frame,x,y,w,h,score\n" + mot_text(PREDICTED, [1]), "header calls column 1 'id'"),
        ("CUDA out of memory\n", "no rows"),
    ],
)
def test_bad_rows_are_named(with_text, text, message):
    with pytest.raises(InputError, match=message) as raised:
        with_text(text)
    assert "a.txt" in str(raised.value)


@pytest.mark.parametrize("text", ["", "\n", "frame,id,x,y,w,h,conf\n"])
def test_an_empty_file_means_no_detections(with_text, text):
    assert with_text(text)["CLR_FN"] == 4


def test_a_box_of_negative_size_is_a_false_positive(with_text):
    with pytest.warns(deteval.InputWarning, match="line 5.*negative size"):
        assert with_text(TEXT + mot_text([(4, 9, 50, 100, -50, -100)]))["CLR_FP"] == 1


def test_gzip_upper_case_and_litter_in_a_folder(folders, clean):
    (folders[1] / "a.txt").unlink()
    (folders[1] / "a.TXT.gz").write_bytes(gzip.compress(TEXT.encode()))
    for folder in folders:
        (folder / "._a.txt").write_bytes(b"\0\xff")
        (folder / "__MACOSX").mkdir()
    assert deteval.evaluate("mot", *folders) == clean


def test_an_archive_that_is_replaced_with_its_size_and_time_is_read_again(folders, tmp_path):
    def recall(x):
        with zipfile.ZipFile(tmp_path / "run.zip", "w") as archive:
            archive.writestr("a.txt", mot_text(walker(7, range(1, 5), x=x)))
        os.utime(tmp_path / "run.zip", (0, 0))
        return deteval.evaluate("mot", folders[0], tmp_path / "run.zip")["CLR_Re"]

    assert (recall(10), recall(90)) == (1, 0)


def test_one_file_on_each_side(folders, clean):
    result = deteval.evaluate("mot", folders[0] / "a/gt/gt.txt", folders[1] / "a.txt")
    assert result["HOTA"] == clean["HOTA"]
    assert deteval.evaluate("mot", folders[0] / "a", folders[1] / "a.txt") == clean


def test_missing_and_left_over_sequences(tmp_path):
    truth, tracker = write_mot(tmp_path, dict.fromkeys("ab", (4, TRUTH, PREDICTED)))
    (tracker / "b.txt").rename(tracker / "c.txt")
    with pytest.raises(InputError, match=r"Missing: 'b'\. Left over: 'c'"):
        deteval.evaluate("mot", truth, tracker)
    assert deteval.evaluate("mot", truth, tracker, sequences=["a"])["GT_Dets"] == 4
    with pytest.raises(InputError, match="no ground truth here"):
        deteval.evaluate("mot", tracker, truth)


def test_mot15_ground_truth_under_mot17_suggests_the_option(folders, clean):
    (folders[0] / "a/gt/gt.txt").write_text(mot_text(TRUTH))
    with pytest.raises(InputError, match=r"(?s)gt\.txt, line 1: the class \(column 8\) is -1.*'MOT15'"):
        deteval.evaluate("mot", *folders)
    assert deteval.evaluate("mot", *folders, benchmark="MOT15").metrics == clean.metrics


def test_huge_frames_and_text_ids_cost_nothing(clean):
    def columns(rows):
        frames, ids = [row[0] * 10**14 for row in rows], [f"id{row[1]}" for row in rows]
        return {
            "sequences": "a",
            "frames": frames,
            "track_ids": ids,
            "boxes": [row[2:] for row in rows],
            "box_format": "xywh",
        }

    truth, predictions = (
        deteval.GroundTruth.from_arrays(**columns(TRUTH)),
        deteval.Predictions.from_arrays(**columns(PREDICTED)),
    )
    assert deteval.evaluate("mot", truth, predictions)["HOTA"] == clean["HOTA"]


@pytest.mark.parametrize("options", [{}, {"sequences": ["walk-01", "walk-02"]}])
def test_a_lone_file_is_no_batch_of_several_sequences(deteval_examples, options):
    mot = deteval_examples["mot"]
    evaluator = deteval.Evaluator("mot", mot.ground_truth, **options)
    with pytest.raises(InputError, match="a lone file does not say which of 'walk-01', 'walk-02'"):
        evaluator.add(mot.predictions["steady"] / "walk-01.txt", units=["walk-01"])
