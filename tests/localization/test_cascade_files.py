import gzip

import pytest

from deteval import GroundTruth, InputError, InputWarning, Predictions, evaluate
from support.box_files import write

TRUTH = "a.jpg 1 0 0 10 10\nb.jpg 0\nc.jpg 2 50 0 10 10 -5 0 10 10\n"
FOUND = "a.jpg 1 0 0 10 10\nb.jpg 1 0 0 9 9\nc.jpg 1 50 0 10 10\n"
SCORES = "1 0.9\n1 0.8\n1 0.7\n"


@pytest.fixture
def score(tmp_path):
    def run(truth=TRUTH, found=FOUND, scores=None):
        write(tmp_path, {"truth.txt": truth, "found.txt": found, "scores.txt": scores or ""})
        options = {} if scores is None else {"scores": tmp_path / "scores.txt"}
        return evaluate("localization", tmp_path / "truth.txt", tmp_path / "found.txt", **options)

    return run


def counts(result):
    return result["TP"], result["FP"], result["FN"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(" ", "  "),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace("\n", " \r\n"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: "# a title\n\n" + text.replace("\n", "\n  #a.jpg 0\n\n"),
        lambda text: text.replace(" 10", " 1.0e1").replace("0.8", "8e-1"),
    ],
)
def test_files_as_people_save_them_give_the_same_result(score, saved):
    assert score(saved(TRUTH), saved(FOUND), saved(SCORES)) == score(scores=SCORES)


def test_loaded_and_gzipped_files_give_the_same_result(score, tmp_path):
    plain = score(scores=SCORES)
    write(tmp_path, {"found.txt.gz": gzip.compress(FOUND.encode())})
    truth = GroundTruth.read(tmp_path / "truth.txt", format="localization")
    loaded = Predictions.read(tmp_path / "found.txt.gz", format="localization", scores=tmp_path / "scores.txt")
    assert evaluate("localization", truth, loaded) == plain
    assert counts(plain) == (2, 1, 1)


def test_decimals_are_not_cut(score):
    assert score("a 1 0 0 10 10", "a 1 0 0 5.9 10")["TP"] == 1


def test_only_a_leading_hash_makes_a_comment(score):
    assert counts(score("cam#1.jpg 1 0 0 9 9", "cam#1.jpg 0")) == (0, 0, 1)


def test_lines_are_paired_by_path(score):
    lines = FOUND.splitlines(keepends=True)
    assert score(found="".join(reversed(lines))) == score()
    assert counts(score(found=lines[2])) == (1, 0, 2)
    assert counts(score(found="")) == (0, 0, 3)


def test_with_identical_lists_a_repeated_path_is_another_image(score):
    assert counts(score("a 1 0 0 9 9\na 0", "a 0\na 1 0 0 9 9")) == (0, 1, 1)


def test_lines_without_a_path_in_common_are_paired_by_position(score):
    with pytest.warns(InputWarning, match="by position: 'a.png' with 'a.jpg'"):
        assert counts(score(found=FOUND.replace("jpg", "png"))) == (2, 1, 1)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"found": FOUND.replace("b.jpg", "z.jpg")}, r"found.txt, line 2: .* does not list the image 'z.jpg'"),
        ({"found": FOUND + "a.jpg 0"}, "found.txt: more than one line has the path 'a.jpg'"),
        ({"truth": TRUTH + "b.jpg 0"}, "truth.txt: more than one line has the path 'b.jpg'"),
        ({"truth": "# nothing"}, "lists no image"),
        ({"found": "# x\r\n\r\na.jpg 2 0 0 9 9"}, "found.txt, line 3: the count 2 needs 8 numbers .* has 4"),
        ({"found": "a.jpg 0 0 0 9 9"}, "line 1: the count 0 needs 0 numbers"),
        ({"found": "a.jpg"}, "field 2 of 'a.jpg' is no count"),
        ({"found": "my a.jpg 0"}, "is no count.*without spaces"),
        ({"found": "a.jpg 1 0 0 9,5 9"}, "line 1, field 5: '9,5' is not a finite number"),
        ({"found": "a.jpg 1 0 nan 9 9"}, "field 4: 'nan'"),
        ({"truth": "a.jpg 0\nb.jpg 2 0 0 9 9 0 0 -9 9"}, "truth.txt, line 2, box 2: .* negative size"),
        ({"scores": "1 0.9\n2 0.8 0.1\n1 0.7"}, "scores.txt, line 2: 2 scores, but .*found.txt, line 2 has 1 box"),
        ({"scores": "1 0.9\n1 0.8 0.1\n1 0.7"}, "scores.txt, line 2: the count 1 needs 1"),
        ({"scores": "1 0.9\n1 0.8"}, "found.txt, line 3: this line has no partner"),
        ({"scores": SCORES + "0"}, "scores.txt, line 4: this line has no partner"),
        ({"scores": "1 0.9\n1 1e999\n1 0.7"}, "scores.txt, line 2, field 2"),
    ],
)
def test_bad_files_are_refused_by_line(score, files, message):
    with pytest.raises(InputError, match=message):
        score(**files)
