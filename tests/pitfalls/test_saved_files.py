"""Every kind of file, as editors, spreadsheets, archivers and other systems save it."""

import gzip
import json
import os
import re
import subprocess
import sys
import unicodedata
from dataclasses import replace

import pytest

from deteval import InputError
from support.data_sets import FILES, NAMES, data_set

HEADERS = {
    ("voc", "steady/comp4_det_test_car.txt"): "image score xmin ymin xmax ymax",
    ("voc-text", "truth/a.txt"): "class xmin ymin xmax ymax",
    ("voc-text", "steady/a.txt"): "label confidence left top right bottom",
    ("yolo", "truth/a.txt"): "class x_center y_center width height",
    ("yolo", "steady/a.txt"): "class x y w h conf",
    ("localization", "truth.txt"): "path count x y width height",
    ("localization", "steady.txt"): "path count x y width height",
    ("localization", "steady.scores.txt"): "count first second",
    ("video", "truth/walk-01.csv"): "frame,track_id,class,xmin,ymin,xmax,ymax",
    ("video", "truth/video_lengths.csv"): "video,length",
    ("video", "steady/walk-01.txt"): "frame class score xmin ymin xmax ymax",
    ("mot", "truth/walk-01/gt/gt.txt"): "frame,id,bb_left,bb_top,bb_width,bb_height,conf,class,visibility",
    ("mot", "steady/walk-01.txt"): "frame,id,x,y,w,h,conf,x,y,z",
    ("mots", "truth/walk-01/gt/gt.txt"): "frame id class height width rle",
    ("mots", "steady/walk-01.txt"): "frame id class height width rle",
    ("robmots", "truth/kitti_mots/data/walk-01.txt"): "frame id class conf height width rle",
    ("robmots", "truth/kitti_mots/seqmap.txt"): "name frames height width",
    ("robmots", "steady/kitti_mots/walk-01.txt"): "frame id class conf height width rle",
}
# A short row of a seqmap is passed over with a warning, as in TrackEval.
TABLES = [key for key in HEADERS if "seqmap" not in key[1]]

ANY_FILE = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "blank lines": lambda text: text.replace("\n", "\n\n") + "\n  \n",
    "no last line end": str.rstrip,
}


def parted_by(separator):
    return lambda text, header: re.sub("[ ,]", separator, text)


ANY_TABLE = {
    "header": lambda text, header: f"{header}\n{text}",
    "title and header": lambda text, header: f"Results of the nightly run\n\n{header}\n{text}",
    "comments": lambda text, header: "# made by hand, 1 2 3\n" + text.replace("\n", "\n# checked\n", 1),
    "comment after a row": lambda text, header: text.replace("\n", " # checked\n", 1),
    "tabs": parted_by("\t"),
    "commas": parted_by(","),
    "commas and spaces": parted_by(", "),
    "semicolons": parted_by(";"),
    "semicolons and a header": lambda text, header: re.sub("[ ,]", ";", f"{header}\n{text}"),
    "runs of spaces": parted_by("   "),
    "1.0 for 1": lambda text, header: re.sub(r"(?m)(?<![^\s,])(0|[1-9]\d*)(?![^\s,])", r"\1.0", text),
}


@pytest.fixture
def data(name, tmp_path):
    return data_set(name, tmp_path)


def rewrite(path, change):
    path.write_bytes(change(path.read_text()).encode())


@pytest.mark.parametrize("form", ANY_FILE)
@pytest.mark.parametrize("name", NAMES)
def test_line_ends_marks_and_blank_lines(data, form):
    clean = data.evaluate()
    for path in data.files():
        rewrite(path, ANY_FILE[form])
    assert data.evaluate() == clean


@pytest.mark.parametrize(("name", "file"), HEADERS)
def test_tables_in_any_dialect(data, name, file):
    clean, text = data.evaluate(), (data.folder / file).read_text()
    for form, change in ANY_TABLE.items():
        (data.folder / file).write_text(change(text, HEADERS[name, file]))
        assert data.evaluate() == clean, form


@pytest.mark.parametrize(
    ("name", "file", "header"),
    [
        ("voc-text", "truth/a.txt", "class xmin ymin width height"),
        ("yolo", "steady/a.txt", "class score cx cy w h"),
        ("localization", "truth.txt", "path count xmin ymin xmax ymax"),
        ("video", "steady/walk-01.txt", "frame score class xmin ymin xmax ymax"),
        ("mot", "steady/walk-01.txt", "frame,id,x1,y1,x2,y2,conf"),
    ],
)
def test_a_header_with_other_columns_is_refused(data, file, header):
    rewrite(data.folder / file, lambda text: f"{header}\n{text}")
    with pytest.raises(InputError, match="the header calls column"):
        data.evaluate()


@pytest.mark.parametrize("cell", ["#DIV/0!", "1.#INF", "nan", "NA", "", "0,5"])
@pytest.mark.parametrize(("name", "file"), [key for key in TABLES if "lengths" not in key[1]])
def test_a_damaged_cell_in_the_first_row_is_no_title_or_comment(data, file, cell):
    first, *rest = [re.split("[ ,]", line) for line in (data.folder / file).read_text().splitlines()]
    first[4] = cell
    (data.folder / file).write_text("".join(";".join(row) + "\n" for row in (first, *rest)))
    with pytest.raises(InputError, match="line 1"):
        data.evaluate()


@pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith("mods")])
def test_upper_case_extensions(data):
    clean = data.evaluate()
    for path in data.files():
        data.rename(path, path.with_suffix(path.suffix.upper()))
    assert data.evaluate() == clean


@pytest.mark.parametrize("name", NAMES)
def test_every_file_gzipped(data):
    clean = data.evaluate()
    for path in data.files():
        path.write_bytes(gzip.compress(path.read_bytes()))
        data.rename(path, path.with_name(path.name + ".gz"))
    assert data.evaluate() == clean


@pytest.mark.parametrize("name", NAMES)
def test_what_other_systems_leave_in_folders(data):
    clean = data.evaluate()
    for path in data.files():
        (path.parent / "__MACOSX").mkdir(exist_ok=True)
        for litter in (".DS_Store", "Thumbs.db", f"._{path.name}", f"__MACOSX/{path.name}"):
            for folder in (path.parent, path.parent.parent)[: 1 + ("/" not in litter)]:
                (folder / litter).write_bytes(b"\0\5\26\7\xff")
    assert data.evaluate() == clean


@pytest.mark.parametrize(("name", "file"), FILES)
def test_a_git_lfs_pointer_is_named(data, file):
    (data.folder / file).write_text("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n")
    with pytest.raises(InputError, match=f"{file.rpartition('/')[2]}: this is a Git LFS pointer"):
        data.evaluate()


@pytest.mark.parametrize(("name", "file"), FILES)
def test_utf_16_is_read_or_named(data, file):
    clean, path = data.evaluate(), data.folder / file
    path.write_bytes(path.read_text().encode("utf-16"))
    if file.endswith(".xml"):
        assert data.evaluate() == clean
    else:
        with pytest.raises(InputError, match="UTF-8"):
            data.evaluate()


@pytest.mark.parametrize(("name", "file"), [key for key in FILES if key in TABLES or key[1].endswith(("json", "xml"))])
def test_a_cut_off_file_is_named(data, file):
    rewrite(data.folder / file, lambda text: text[: text.rindex("\n", 0, -1) + 2] if "\n" in text[:-1] else text[:-9])
    with pytest.raises(InputError, match="cut off"):
        data.evaluate()


@pytest.mark.parametrize(("name", "file"), FILES)
def test_a_cut_off_gzip_file_is_named(data, file):
    path = data.folder / file
    path.write_bytes(gzip.compress(path.read_bytes())[:-12])
    data.rename(path, path.with_name(path.name + ".gz"))
    with pytest.raises(InputError, match="cut off"):
        data.evaluate()


@pytest.mark.parametrize("name", NAMES)
def test_swapped_arguments_are_named(data):
    with pytest.raises(InputError, match=r"swapped[?:]|Ground truth comes first"):
        replace(data, truth=data.predictions, predictions=data.truth).evaluate()


def test_a_comment_among_class_names_is_not_guessed_at(tmp_path):
    data = data_set("yolo", tmp_path)
    (tmp_path / "names.txt").write_text("# our classes\ncat\ndog\n")
    with pytest.raises(InputError, match="line 1: this may be a comment or a class"):
        data.evaluate(class_names=tmp_path / "names.txt")


def test_both_ways_to_write_an_accent_are_one_class_and_one_image(tmp_path):
    data = data_set("voc-text", tmp_path)
    data.options, composed, decomposed = {}, "café", unicodedata.normalize("NFD", "café")
    for path in data.files():
        rewrite(path, lambda text: text.replace("cat", composed))
    clean = data.evaluate().metrics
    rewrite(data.truth / "a.txt", lambda text: text.replace(f"{composed} 200", f"{decomposed} 200"))
    (data.truth / "b.txt").rename(data.truth / f"{composed}.txt")
    (data.predictions / "b.txt").rename(data.predictions / f"{decomposed}.txt")
    assert data.evaluate().metrics == clean


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mot", "robmots", "video", "voc", "mods"])
@pytest.mark.parametrize("terminal", ["ascii", "cp1252"])
def test_names_outside_ascii_in_any_locale(name, terminal, tmp_path):
    data = data_set(name, tmp_path / "données")
    names = {"walk-01": "東京", "000001": "große", "car": "車", "boat": "čoln"}

    def translated(text):
        return re.sub(rf"(?<![a-zA-Z0-9])({'|'.join(names)})(?![a-zA-Z0-9])", lambda found: names[found[0]], text)

    for path in sorted(data.folder.rglob("*"), reverse=True):
        if path.is_file():
            rewrite(path, translated)
        path.rename(path.with_name(translated(path.name)))
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": terminal}
    command = [sys.executable, "-c", "from pytest_deteval.cli import main; main()", "evaluate"]
    command += [data.protocol, data.truth, data.predictions, "--save", tmp_path / "r.json"]
    subprocess.run(command, env=os.environ | locale, check=True, stdout=subprocess.DEVNULL)
    replace(data, options={}).evaluate().save(tmp_path / "expected.json")
    assert json.loads((tmp_path / "r.json").read_bytes()) == json.loads((tmp_path / "expected.json").read_bytes())
