"""What the file holds, read without a browser."""

import base64
import io

import pytest
from PIL import Image

import deteval
from deteval import protocols
from pytest_deteval.report.html import embedding
from pytest_deteval.report.plots import plot_results, plot_timeline
from support import video
from support.pages import AFTER, BEFORE, CAT, HOSTILE, TRUTH, Page, pets, write_photo
from support.scenes import coco_results, coco_truth, score_coco, score_mot, walker, write_coco

WORST_FIRST = [("3.jpg", "2 lost, +1 false alarm"), ("2.jpg", "1 lost"), ("1.jpg", "no change")]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "old").mkdir()
    truth, after = write_coco(tmp_path, TRUTH, AFTER)
    return truth, write_coco(tmp_path / "old", TRUTH, BEFORE)[1], after


def photo_in(gallery, key):
    return Image.open(io.BytesIO(base64.b64decode(gallery["photos"][key].partition(",")[2])))


def test_compare_opens_with_the_verdict(cli, files, report):
    assert cli("compare", "coco", *files, "--metric=Recall", "--tolerance=0.1", "--html", report).exit_code == 1
    page = Page(report)
    assert "✕ 1 test failed Recall regressed: 1.000 -> 0.500" in page.text
    assert page.rows[0] == ["metric", "baseline", "now", "change", "95% interval", "limit", "verdict"]
    assert page.rows[1][:4] + page.rows[1][-2:] == ["Recall", "1.000", "0.500", "-0.500", "-0.1", "FAILED"]
    assert page.rows[3:5] == [["cat", "1.000", "0.333", "-0.667"], ["dog", "1.000", "0.667", "-0.333"]]
    assert page.listed() == WORST_FIRST
    assert page.plots == ["Precision and recall at IoU 0.5", "Precision and recall at IoU 0.75"]


def test_evaluate_ranks_by_errors(cli, files, report):
    assert cli("evaluate", "coco", files[0], files[2], "--html", report).exit_code == 0
    assert Page(report).listed() == [
        ("3.jpg", "1 missed, 1 false alarm"),
        ("2.jpg", "1 missed"),
        ("1.jpg", "no errors"),
    ]


def test_a_report_never_replaces_an_input(cli, files):
    content = files[1].read_bytes()
    assert cli("compare", "coco", *files, "--html", files[1]).exit_code == 2
    assert cli("evaluate", "coco", files[0], files[2], "--html", files[1]).exit_code == 2
    assert files[1].read_bytes() == content


def test_the_file_needs_nothing_beside_it(page_of):
    elements = page_of(**pets()).elements
    addresses = [attributes[key] for _, attributes in elements for key in ("src", "href") if key in attributes]
    assert {address[:5] for address in addresses} == {"data:"}


def test_names_stay_text(page_of):
    tame = page_of(**pets())
    truth = TRUTH | {
        "images": [image | {"file_name": HOSTILE + image["file_name"]} for image in TRUTH["images"]],
        "categories": [label | {"name": HOSTILE + label["name"]} for label in TRUTH["categories"]],
    }
    page = page_of(**pets(truth))
    assert [tag for tag, _ in page.elements] == [tag for tag, _ in tame.elements]
    assert HOSTILE + "cat" in [row[0] for row in page.rows]
    assert page.listed()[0][0] == HOSTILE + "3.jpg"


def test_a_stored_baseline_is_drawn_like_a_fresh_one(page_of, tmp_path):
    results = pets()
    results["baseline"].save(tmp_path / "baseline.json")
    stored = page_of(results["candidate"], deteval.Result.load(tmp_path / "baseline.json"))
    assert stored.galleries[0]["runs"] == ["baseline", "candidate"]
    assert stored.galleries == page_of(**results).galleries


def test_a_baseline_without_evidence_leaves_the_tables_and_the_candidate(page_of, tmp_path):
    results = pets()
    results["baseline"].save(tmp_path / "baseline.json")
    next(tmp_path.glob("*.npz")).unlink()
    page = page_of(results["candidate"], deteval.Result.load(tmp_path / "baseline.json"))
    assert "The baseline has no curves or boxes" in page.text
    assert ["Recall", "1.000", "0.500", "-0.500"] in page.rows
    assert page.galleries[0]["runs"] == ["candidate"]


def test_a_baseline_of_other_data_is_not_shown_beside_it(page_of):
    page = page_of(pets()["candidate"], score_coco(coco_truth([(1, 1, CAT)]), []))
    assert "ground truth" in page.text
    assert ["Recall", "0.500"] in page.rows
    assert page.galleries[0]["runs"] == ["candidate"]


@pytest.mark.filterwarnings("ignore::deteval.InputWarning")
def test_a_model_that_finds_nothing(page_of):
    assert page_of(score_coco(TRUTH, []), pets()["baseline"]).listed() == [(f"{n}.jpg", "2 lost") for n in (1, 2, 3)]


@pytest.mark.filterwarnings("ignore::deteval.InputWarning")
def test_suspect_input_is_named(page_of):
    result = score_coco(TRUTH, [detection | {"score": 1.0} for detection in BEFORE])
    assert f"Warning: {result.warnings[0]}" in page_of(result).text


def test_the_worst_images_go_in_and_the_page_says_so(page_of):
    images = range(1, 131)
    truth = coco_truth([(image, 1, CAT) for image in images], images)
    before, after = (
        score_coco(truth, coco_results([(n, 1, CAT, 0.9 - n / 1000) for n in images[:stop]])) for stop in (130, 129)
    )
    page = page_of(after, before)
    assert "This file holds the worst 100 of 130 images" in page.text
    assert (len(page.listed()), page.listed()[0]) == (100, ("130.jpg", "1 lost"))


def test_photographs_go_in_worst_first_until_the_room_is_spent(page_of, tmp_path, monkeypatch):
    for name, colour in {"1.jpg": "red", "2.png": "lime", "000003.JPG": "blue"}.items():
        write_photo(tmp_path / "images" / name, colour)
    (gallery,) = page_of(**pets(), images=tmp_path / "images").galleries
    colours = [photo_in(gallery, f"{rank}/0").getpixel((0, 0)) for rank in range(3)]
    assert [colour.index(max(colour)) for colour in colours] == [2, 1, 0]

    monkeypatch.setattr(embedding, "PHOTO_BYTES", len(gallery["photos"]["0/0"]))
    page = page_of(**pets(), images=tmp_path / "images")
    assert list(page.galleries[0]["photos"]) == ["0/0"]
    assert "with 1 photograph" in page.text


def test_a_photograph_loses_its_metadata(page_of, tmp_path):
    exif = Image.Exif()
    exif[0x010E] = "taken at home"
    write_photo(tmp_path / "images/3.jpg", exif=exif, comment="taken at home")
    photo = photo_in(page_of(**pets(), images=tmp_path / "images").galleries[0], "0/0")
    assert b"taken at home" not in photo.fp.getvalue()


def test_a_damaged_photograph_is_left_out(page_of, tmp_path):
    write_photo(tmp_path / "images/2.jpg").with_name("3.jpg").write_text("not a picture")
    assert list(page_of(**pets(), images=tmp_path / "images").galleries[0]["photos"]) == ["1/0"]


def test_the_wrong_image_folder_is_named_as_such(page_of, tmp_path):
    assert "No photograph was found in the image folder" in page_of(**pets(), images=tmp_path).text
    with pytest.raises(deteval.InputError, match="not a folder"):
        page_of(**pets(), images=tmp_path / "absent")


def boxes_per_object(truth, predictions):
    return len(predictions) / len(truth)


def counts(truth, predictions):
    return {"boxes": len(predictions), "objects": len(truth)}


@pytest.mark.parametrize("by_unit", [False, True])
def test_a_custom_metric_has_a_page_without_a_viewer(cli, files, report, monkeypatch, by_unit):
    monkeypatch.setattr(protocols, "_loaded", dict(protocols._loaded))
    if by_unit:
        deteval.unit_metric(
            better="higher", name="boxes_per_object", summarize=lambda total: total["boxes"] / total["objects"]
        )(counts)
    else:
        deteval.metric(better="higher")(boxes_per_object)
    assert cli("compare", "boxes_per_object", *files, "--html", report).exit_code == 1
    page = Page(report)
    assert ["boxes_per_object", "1.000", "0.833", "-0.167"] in page.rows
    assert page.text.count("There is no viewer" if by_unit else "no curves or boxes") == 1
    assert not page.galleries


def test_video_precision_has_a_plot_however_many_classes_there_are(page_of):
    rows = [row for number in range(8) for row in video.track(range(3), id=number, label=f"class {number}")]
    page = page_of(video.evaluate(rows, video.seen(rows)))
    assert {title.partition(":")[0] for title in page.plots} == {"Precision and recall", "VP and VR", "Timeline of a"}
    assert "Left out: 10 curves" in page.text


def test_python_gets_the_figures_of_the_page(page_of):
    figures = plot_results(pets())
    assert list(figures) == page_of(**pets()).plots
    baseline, candidate = figures["Precision and recall at IoU 0.5"].axes[0].lines
    assert (baseline.get_label(), baseline.get_ydata()[-1]) == ("baseline", 1)
    assert (candidate.get_label(), candidate.get_ydata()[-1]) == ("candidate", 0)


def test_the_timeline_counts_misses_and_false_alarms():
    truth = walker(1, [1, 2, 3, 4])
    results = {
        "old": score_mot({"a": (4, truth, truth)}),
        "new": score_mot({"a": (4, truth, walker(1, [1, 4]) + walker(2, [3], x=300))}),
    }
    old, new = plot_timeline(results, "a").axes[0].lines
    assert old.get_xydata().tolist() == [[1, 0], [2, 0], [3, 0], [4, 0]]
    assert new.get_ydata().tolist() == [0, 1, 2, 0]
    with pytest.raises(deteval.InputError, match="no sequence 'b'"):
        plot_timeline(results, "b")
    with pytest.raises(deteval.InputError, match="video or tracking"):
        plot_timeline(pets(), "1.jpg")
