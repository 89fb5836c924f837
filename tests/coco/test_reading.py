"""Results are read piece by piece, and within a test a file is decoded once."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import deteval
from deteval import GroundTruth, InputError, Predictions
from deteval.data import packed_masks
from deteval.data.source import noting_faults
from deteval.formats import cache, coco_results, json_file
from deteval.formats.number_table import NumberTable
from support.masks import dataset, evaluate_files, rectangle, result, rle_of
from support.scenes import coco_results as results_of
from support.scenes import coco_truth, write_coco

RESULT = {"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}
SQUARE = [[0, 0, 10, 0, 10, 10, 0, 10]]

records = st.fixed_dictionaries(
    {
        "image_id": st.integers(0, 3) | st.sampled_from([2.0, 2**63, "a", "}, {"]),
        "category_id": st.integers(0, 3),
        "bbox": st.lists(st.floats(0, 1e6) | st.integers(0, 9), min_size=4, max_size=4),
        "score": st.floats(0, 1),
    },
    optional={"other": st.sampled_from([[RESULT, RESULT], json.dumps([RESULT, RESULT]), {"a": {}}, "\\"])},
)


def read(path, content=None):
    if content is not None:
        path.write_text(json.dumps(content))
    return Predictions.read(path, format="coco")


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(json_file, "BYTES_PER_PIECE", 20)


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files that were decoded, in order."""
    names, decode = [], coco_results._regular_results

    def noted(content, source):
        names.append(Path(source.name).name)
        return decode(content, source)

    monkeypatch.setattr(coco_results, "_regular_results", noted)
    monkeypatch.setattr(cache, "_shelf", cache._Shelf())
    monkeypatch.delenv("DETEVAL_CACHE_MB", raising=False)
    return names


@given(rows=st.lists(records, max_size=8), piece=st.integers(1, 300), indent=st.sampled_from([None, 0, 2]))
@pytest.mark.parametrize("megabytes", ["0", "1"])
def test_pieces_give_what_python_reads_wherever_they_are_cut(tmp_path, monkeypatch, megabytes, rows, piece, indent):
    monkeypatch.setenv("DETEVAL_CACHE_MB", megabytes)
    monkeypatch.setattr(json_file, "BYTES_PER_PIECE", piece)
    (tmp_path / "results.json").write_text(json.dumps(rows, indent=indent))
    found = read(tmp_path / "results.json")
    assert [found.unit[row] for row in range(len(found))] == [row["image_id"] for row in rows]
    assert [found.label[row] for row in range(len(found))] == [row["category_id"] for row in rows]
    assert found.boxes.tolist() == [row["bbox"] for row in rows]
    assert found.scores.tolist() == [row["score"] for row in rows]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bbox": [1, 2, 3, 4, 5]}, r"\[7\].bbox: .*length 4.*\[1, 2, 3, 4, 5\]"),
        ({"bbox": [1, 2, 3]}, r"\[7\].bbox: .*length 4"),
        ({"score": None}, r"\[7\].score: Expected `float`"),
        ({"category_id": 0.5}, r"\[7\]: the category_id is 0.5"),
    ],
)
def test_a_fault_in_a_later_piece_is_named_by_its_place_in_the_file(tmp_path, small_pieces, change, message):
    with pytest.raises(InputError, match=rf"results\.json, {message}"):
        read(tmp_path / "results.json", [*7 * [RESULT], RESULT | change, RESULT])


@pytest.mark.parametrize("text", ["[{0}, {0}", "[{0}, {0}] []", "[{0}], [{0}, {0}]", "{0}, {0}]", "[{0}, {0},]"])
def test_sound_pieces_do_not_excuse_a_broken_list(tmp_path, small_pieces, text):
    (tmp_path / "results.json").write_text(text.format(json.dumps(RESULT)))
    with pytest.raises(InputError, match="not JSON"):
        read(tmp_path / "results.json")


def test_masks_count_though_the_first_result_has_an_empty_one(tmp_path, small_pieces):
    box = {"bbox": [0, 0, 10, 10]}
    results = [result(segmentation=[], **box), result(segmentation=rle_of(rectangle(0, 0, 10, 10)), **box)]
    with pytest.warns(deteval.InputWarning):
        scored = evaluate_files(tmp_path, dataset([{"segmentation": SQUARE}]), results, "segm")
    assert scored["AR100"] == 1


def test_a_file_is_decoded_once_until_it_changes_even_with_the_same_size_and_time(tmp_path, decoded):
    path = tmp_path / "a.json"
    assert read(path, [RESULT]).scores.tolist() == read(path).scores.tolist() == [0.5]
    assert decoded == ["a.json"]
    before = path.stat()
    path.write_text(json.dumps([RESULT | {"score": 0.7}]))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert read(path).scores.tolist() == [0.7]
    path.write_text(path.read_text() + "]")
    with pytest.raises(InputError, match="not JSON"):
        read(path)
    path.unlink()
    with pytest.raises(InputError, match="cannot be read"):
        read(path)


def test_the_file_used_longest_ago_makes_room(tmp_path, monkeypatch, decoded):
    monkeypatch.setenv("DETEVAL_CACHE_MB", "1")
    for name, size in {"a": 400_000, "b": 400_000, "c": 400_000, "large": 2**20}.items():
        (tmp_path / name).write_text(json.dumps([RESULT]) + size * " ")
    for name in ["a", "b", "a", "c", "large", "large", "a", "b"]:
        read(tmp_path / name)
    assert decoded == ["a", "b", "c", "large", "large", "b"]


def test_nothing_is_kept_outside_a_test(tmp_path, monkeypatch, decoded):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    read(tmp_path / "a.json", [RESULT])
    read(tmp_path / "a.json")
    assert decoded == ["a.json", "a.json"]


def test_a_table_is_kept_for_each_way_of_reading_it(tmp_path, decoded):
    path = tmp_path / "rows.txt"
    path.write_text("1,2,3")
    NumberTable.read(path).values[:] = 0
    assert NumberTable.read(path).values.tolist() == [[1, 2, 3]]
    assert NumberTable.read(path, widest=2).values.tolist() == [[1, 2]]
    assert len(cache._shelf.entries) == 2


def test_what_a_search_for_faults_has_mended_is_never_scored(tmp_path):
    with noting_faults([]):
        read(tmp_path / "a.json", [RESULT | {"score": np.nan}])
    with pytest.raises(InputError, match="NaN"):
        read(tmp_path / "a.json")


def test_changing_what_was_read_changes_nothing_for_the_next_reader(tmp_path):
    paths = write_coco(tmp_path, coco_truth([(1, 1, (9, 9, 300, 300))]), results_of([(1, 1, (9, 9, 300, 280), 0.7)]))
    truth, found = GroundTruth.read(paths[0], format="coco"), read(paths[1])
    clean = deteval.evaluate("coco", truth, found)
    expected = clean.metrics.copy(), clean.signature
    for column in (truth.boxes, truth.extras["area"], truth.units.sizes, found.boxes, found.scores):
        column[:] = 1
    truth.units.attributes[0]["night"], truth.classes.names[0], found.unit.keys[0] = True, "other", 99
    again = deteval.evaluate("coco", *paths)
    np.testing.assert_equal((again.metrics, again.signature), expected)
    assert "night" not in again.evidence.units.attributes[0]


def test_the_masks_that_readers_share_cannot_be_changed(tmp_path):
    found = read(tmp_path / "a.json", [result(segmentation=rle_of(rectangle(0, 0, 10, 10)))])
    masks, _ = found.unread.masks(np.full((1, 2), np.nan))
    with pytest.raises(ValueError, match="read-only"):
        masks.edges[0] = 1


def test_masks_that_stay_compressed_are_the_ones_given_and_a_damaged_one_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(packed_masks, "CHARACTERS_PER_TASK", 1)
    bitmaps = [rectangle(0, 0, 10, 10), rectangle(0, 0, 0, 0), rectangle(3, 4, 5, 6)]
    results = [result(segmentation=rle_of(bitmap)) for bitmap in bitmaps]
    masks, _ = read(tmp_path / "a.json", results).unread.masks(np.full((3, 2), np.nan))
    assert masks.areas.tolist() == [100, 0, 30]
    np.testing.assert_equal([masks.bitmap(row) for row in range(3)], bitmaps)
    np.testing.assert_equal(masks.take(np.array([2, 0])).bitmap(0), bitmaps[2])
    results[2]["segmentation"]["counts"] = ""
    with pytest.raises(InputError, match=r"a\.json, \[2\]: the RLE .* cut short"):
        read(tmp_path / "a.json", results)


def test_polygons_are_drawn_anew_for_images_of_another_size(tmp_path):
    results = [result(segmentation=SQUARE, bbox=[0, 0, 10, 10])]
    for size in [(20, 30), (40, 50)]:
        assert evaluate_files(tmp_path, dataset([{"segmentation": SQUARE}], 1, size), results, "segm")["AR100"] == 1
