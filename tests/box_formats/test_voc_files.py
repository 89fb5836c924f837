import gzip

import pytest

from deteval import GroundTruth, InputError, InputWarning, Predictions, evaluate
from support.box_files import predictions_of, voc_xml, write, xml_object

CAT = xml_object("cat", (1, 2, 10, 20))


def annotation(body):
    return f"<annotation>{body}</annotation>"


def test_xml_as_real_tools_write_it(tmp_path):
    person = """<filename>stale.jpg</filename><size><width>0</width><height>0</height></size>
        <object>
          <part><name>head</name><bndbox><xmin>0</xmin><ymin>0</ymin><xmax>1</xmax><ymax>1</ymax></bndbox></part>
          <name> tall person </name>
          <bndbox><ymax>30</ymax><xmax>45.7</xmax><xmin>5.7</xmin><ymin>10</ymin></bndbox>
        </object>"""
    latin = '<?xml version="1.0" encoding="ISO-8859-1"?>' + annotation(xml_object("café", (0, 0, 5, 5), True))
    files = {"a.XML": "\ufeff" + annotation(person), "b.xml.gz": gzip.compress(latin.encode("latin-1")), "._a.xml": "?"}
    truth = GroundTruth.read(write(tmp_path, files), format="voc")
    assert (truth.units.ids, truth.classes.names) == (["a", "b"], ["café", "tall person"])
    assert truth.boxes.tolist() == [[5.7, 10, 40, 20], [0, 0, 5, 5]]
    assert truth.flags("difficult").tolist() == [False, True]


_ENTITY = '<!DOCTYPE annotation [<!ENTITY a "cat">]><annotation/>'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<annotation>", "not well-formed XML"),
        ("<dataset/>", "root element is <dataset>"),
        (_ENTITY, "declares XML entities"),
        (_ENTITY.encode("utf-16"), "declares XML entities"),
        (annotation(f"<objects>{CAT}</objects>"), "inside another element"),
        (annotation(CAT + "<object><name>cat</name></object>"), "object 2: it has 0 <bndbox>"),
        (annotation(CAT.replace("cat", "")), "object 1: it has no <name>"),
        (annotation(CAT.replace(">11<", ">1,1<")), "object 1: <bndbox> holds .*'1,1'"),
        (annotation(CAT.replace(">0<", ">maybe<")), "<difficult> is 'maybe'"),
        (annotation(CAT + CAT.replace(">11<", ">nan<")), "object 2: the box is"),
        (annotation(CAT.replace(">11<", ">0<")), "object 1: .* negative size"),
    ],
)
def test_bad_xml_is_refused_by_file_and_object(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"b\.xml.*{message}"):
        GroundTruth.read(write(tmp_path, {"a.xml": annotation(CAT), "b.xml": content}), format="voc")


def test_an_image_set_chooses_among_the_annotations(tmp_path):
    truth = voc_xml(tmp_path, [(image, "cat", (0, 0, 9, 9)) for image in "abc"])
    found = predictions_of([("a", "cat", (0, 0, 9, 9), 0.9)])
    write(tmp_path, {"val.txt": "a\r\nc\r\n", "other.txt": "a\nz"})
    assert evaluate("voc", truth, found, image_set=tmp_path / "val.txt")["mAP"] == 0.5
    with pytest.raises(InputError, match=r"other\.txt lists 'z'"):
        evaluate("voc", truth, found, image_set=tmp_path / "other.txt")
    with pytest.raises(InputError, match="has other images"):
        evaluate("voc", GroundTruth.read(truth, format="voc"), found, image_set=tmp_path / "val.txt")


def test_devkit_files_name_their_class(tmp_path):
    files = {"comp4_det_test_potted_plant.txt": "IMG 01 0.9 1 2 3 4", "comp4_1f-e2_det_test_cat.txt": "007 0.8 1 2 3 4"}
    found = Predictions.read(write(tmp_path, files), format="voc")
    assert [(found.unit[row], found.label[row]) for row in (0, 1)] == [("007", "cat"), ("IMG 01", "potted_plant")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"comp4_det_test_cat.txt": "", "comp4_det_val_cat.txt": ""}, "hold the class 'cat'"),
        ({"comp4_det_test_cat.txt": "", "a.txt": ""}, "lie 'a'"),
        ({"labels/a.txt": ""}, "no predictions here.*'labels'"),
        ({"a.txt": "", "b.txt": "\ncat 1 2 3 4"}, r"b\.txt, line 2: 5 fields"),
        ({"a.txt": "cat 7 0.9 1 2 3 4"}, "7 fields"),
        ({"a.txt": "cat 0,9 1 2 3 4"}, "field 2: '0,9'"),
        ({"a.txt": "cat 50 50 80 80 0.9"}, "negative size"),
    ],
)
def test_bad_results_are_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        Predictions.read(write(tmp_path, files), format="voc")


def test_predictions_are_not_taken_for_ground_truth(tmp_path):
    with pytest.raises(InputError, match=r"6 fields.*Ground truth comes first"):
        GroundTruth.read(write(tmp_path, {"a.txt": "cat 0.9 1 2 30 40"}), format="voc")


def test_an_empty_folder_misses_every_object(tmp_path):
    (tmp_path / "found").mkdir()
    with pytest.warns(InputWarning, match="holds no predictions"):
        assert evaluate("voc", voc_xml(tmp_path, [("a", "cat", (0, 0, 9, 9))]), tmp_path / "found")["mAP"] == 0
