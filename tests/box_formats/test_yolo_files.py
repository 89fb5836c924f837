import pytest
from PIL import Image

from deteval import GroundTruth, InputError, InputWarning, Predictions, evaluate
from support.box_files import predictions_of, write, write_picture

LABEL = "1 0.5 0.5 0.25 0.5"
IN_PIXELS = [[96, 32, 64, 64]]


def read(folder, **settings):
    return GroundTruth.read(folder, format="yolo", **settings)


@pytest.mark.parametrize(
    ("labels", "pictures", "names"),
    [
        ("labels", "images", {"labels/classes.txt": "no\r\n007\r\n\r\n"}),
        ("labels/val", "images/val", {"data.yaml": "nc: 2\nnames: [no, 007]"}),
        ("valid/labels", "valid/images", {"data.yaml": "names:\n  0: no\n  1: 007"}),
        ("obj_train_data", "obj_train_data", {"obj.names": "no\n007"}),
    ],
)
def test_pictures_and_names_are_found_in_the_usual_layouts(tmp_path, labels, pictures, names):
    write(tmp_path, {f"{labels}/a.txt": LABEL, **names})
    for name in ("a.JPG", "background.png"):
        write_picture(tmp_path / pictures / name)
    truth = read(tmp_path / labels)
    assert (truth.units.ids, truth.classes.names) == (["a", "background"], ["no", "007"])
    assert truth.boxes.tolist() == IN_PIXELS


def test_a_turned_picture_has_the_size_at_which_it_is_shown(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.new("RGB", (128, 256)).save(tmp_path / "a.jpg", exif=exif)
    assert read(write(tmp_path, {"a.txt": LABEL})).boxes.tolist() == IN_PIXELS


def test_without_sizes_only_overlaps_can_be_scored(tmp_path):
    write(tmp_path, {"labels/a.txt": LABEL, "run/a.txt": f"{LABEL} 9e-1 17"})
    inputs = tmp_path / "labels", tmp_path / "run"
    assert evaluate("localization", *inputs)["TP"] == 1
    assert evaluate("voc", *inputs, image_size=[256, 128])["AP/1"] == 1
    with pytest.raises(InputError, match=r"voc works in pixels.*`image_size`"):
        evaluate("voc", *inputs)
    with pytest.raises(InputError, match="from_arrays works in pixels"):
        evaluate("localization", inputs[0], predictions_of([("a", 1, IN_PIXELS[0], 0.9)]))
    write(tmp_path, {"corners/a.txt": "1 96 32 160 96"})
    with pytest.raises(InputError, match="the size of 'a' is not stated"):
        evaluate("voc", tmp_path / "corners", inputs[1])


def test_the_score_stands_last_unless_the_user_says_otherwise(tmp_path):
    write(tmp_path, {"labels/a.txt": LABEL, "run/a.txt": "1 0.9 0.5 0.5 0.25 0.5"})
    inputs = tmp_path / "labels", tmp_path / "run"
    with pytest.warns(InputWarning, match="taken to stand last"):
        assert evaluate("localization", *inputs)["TP"] == 0
    assert evaluate("localization", *inputs, score_column="second")["TP"] == 1


def test_a_run_that_appended_to_old_files_is_refused(tmp_path):
    write(tmp_path, {"labels/a.txt": LABEL, "run/a.txt": 2 * f"{LABEL} 0.9\n0 0.2 0.2 0.1 0.1 0.4\n"})
    with pytest.raises(InputError, match="appending to an old file"):
        evaluate("localization", tmp_path / "labels", tmp_path / "run")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": "0 0.1 0.1 0.5 0.1 0.5 0.5"}, "line 1: 7 fields.*polygon"),
        ({"a.txt": f"{LABEL}\n0 50 50 20 20"}, "line 2: .* not pixels"),
        ({"a.txt": "0.5 0.5 0.5 0.2 0.2"}, "the class is 0.5"),
        ({"a.txt": "1e9 0.5 0.5 0.2 0.2"}, "from 0 to 99,999"),
        ({"a.txt": LABEL, "classes.txt": "cat"}, "does not list the class 1"),
        ({"a.txt": LABEL, "classes.txt": "cat\n\ndog"}, "line 2: no class name"),
        ({"a.txt": LABEL, "classes.txt": "cat\ndog", "obj.names": "dog\ncat"}, "list different classes"),
        ({"a.txt": LABEL, "data.yaml": "nc: 2"}, "expected `names`"),
        ({"a.txt": LABEL, "b.jpg": "?"}, r"no picture for 1 label file: 'a\.txt'"),
        ({"a.txt": LABEL, "a.jpg": "?"}, r"a\.jpg: its size cannot be read"),
        ({"val/a.txt": LABEL}, "no .txt label files here, only 'val'"),
    ],
)
def test_bad_labels_are_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, files))


@pytest.mark.parametrize(("line", "message"), [(LABEL, "save_conf"), ("0 0.1 0.1 0.5 0.1 0.5 0.5", "no track id")])
def test_bad_predictions_are_refused(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        Predictions.read(write(tmp_path, {"a.txt": line}), format="yolo")
