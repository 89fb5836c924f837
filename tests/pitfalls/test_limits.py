"""Past each limit of docs/limits.md there is a refusal, and a huge number costs nothing. All under a cap."""

import gzip
import struct
import zipfile
import zlib
from dataclasses import replace

import cv2  # noqa: F401 (maps more than the cap allows)
import numpy as np
import pytest

from deteval import GroundTruth, InputError, Predictions, Result, compare, evaluate
from pytest_deteval.gate_file import read_gate_file
from pytest_deteval.report.html import write_html
from support.caps import capped
from support.data_sets import FILES, data_set
from support.gates import finding
from support.rows import OF_FRAMES, given_for, scene_for

BLANKS = b" " * 2**24
ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 10)}]\n" for level in range(1, 12)
)


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """Each thread reserves addresses, which count towards the cap."""
    monkeypatch.setenv("DETEVAL_THREADS", "1")


def refused(message):
    return pytest.raises(InputError, match=message)


def test_the_cap_holds():
    with capped(), pytest.raises(MemoryError):
        np.empty(2**31, np.uint8)


@pytest.mark.parametrize(("name", "file"), [("coco", "steady.json"), ("mots", "steady/walk-01.txt")])
def test_a_gzip_file_of_sixteen_gigabytes(name, file, tmp_path):
    data = data_set(name, tmp_path)
    (data.folder / file).write_bytes(gzip.compress(BLANKS) * 1024)
    data.rename(data.folder / file, data.folder / f"{file}.gz")
    with capped(), refused("unpack to more than"):
        data.evaluate()


def write_zip(path, member, stated_size):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, b"")
        archive.getinfo(member).file_size = stated_size


@pytest.mark.parametrize("name", OF_FRAMES)
def test_a_zip_archive_that_is_too_large_or_deep(name, tmp_path):
    data = replace(data_set(name, tmp_path), predictions=tmp_path / "run.zip")
    for member, size, message in [("a.txt", 2**30, "unpack to more"), ("a/" * 9999 + "a.txt", 0, "nested more deeply")]:
        write_zip(data.predictions, member, size)
        with capped(), refused(message):
            data.evaluate()


def test_evidence_that_unpacks_to_gigabytes(tmp_path):
    finding(16).save(tmp_path / "r.json")
    write_zip(next(tmp_path.glob("*.npz")), "catalog.npy", 2**30)
    with capped(), refused("which is the limit"):
        compare(Result.load(tmp_path / "r.json"), finding(16))


@pytest.mark.parametrize(("name", "file"), [key for key in FILES if key[1].endswith(("json", "yaml", "xml"))])
def test_a_hundred_thousand_levels(name, file, tmp_path):
    data, deep = data_set(name, tmp_path), "[" * 10**5 + "]" * 10**5
    text = {
        "json": (data.folder / file).read_text().replace("{", f'{{"deep": {deep},', 1),
        "yaml": f"%YAML:1.0\nM1: {deep}" if name == "mods" else f"names: {deep}",
        "xml": "<annotation>" + "<a>" * 10**5 + "<object/>" + "</a>" * 10**5 + "</annotation>",
    }[file.rpartition(".")[2]]
    (data.folder / file).write_text(text)
    with capped(), refused(r"nested|inside another"):
        data.evaluate()


def test_a_result_of_a_hundred_thousand_levels(tmp_path):
    (tmp_path / "r.json").write_text('{"format": 1, "deep": ' + "[" * 10**5 + "]" * 10**5 + "}")
    with capped(), refused("not a stored result"):
        Result.load(tmp_path / "r.json")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ALIASES, "the aliases stand for more"),
        ("a: &a [*a]", "inside what it names"),
        ("a: " + "[" * 10**4, "nested more deeply"),
        ("a: " + "1:" * 10**5 + "1", "longer than the limit"),
        ("#" * 5_000_000, "characters of YAML"),
    ],
    ids=["aliases", "cycle", "depth", "value", "file"],
)
def test_yaml_on_every_route(text, message, tmp_path, cli):
    data = data_set("yolo", tmp_path)
    (data.folder / "data.yaml").write_text(text)
    with capped():
        with refused(message):
            data.evaluate()
        with refused(message):
            read_gate_file(data.folder / "data.yaml")
        assert message in cli("evaluate", "coco", "a", "b", "--set", f"classes={text}").output


def test_xml_entities(tmp_path):
    data = data_set("voc", tmp_path)
    entities = "".join(f'<!ENTITY e{level} "{f"&e{level + 1};" * 10}">' for level in range(11))
    (data.truth / "000001.xml").write_text(f'<!DOCTYPE a [{entities}<!ENTITY e11 "x">]><annotation>&e0;</annotation>')
    with capped(), refused("entit"):
        data.evaluate()


def test_a_picture_of_a_billion_pixels(tmp_path):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    data = data_set("mods", tmp_path)
    data.edit_json(data.truth, lambda truth: truth["dataset"]["sequences"][0].update(mask="mask.png"))
    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 32_000, 32_000, 8, 0, 0, 0, 0))
    (folder := data.folder / "sequences/boat-1").mkdir(parents=True)
    (folder / "ignore_mask.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(99))))
    with capped(), refused("exceeds limit"):
        data.evaluate()


@pytest.mark.parametrize("size", [(50_000, 50_000), (1, 2**30), (2**40, 2**40)])
def test_masks_past_the_limit(size):
    with capped(), refused("the mask's size"):
        Predictions.from_arrays(image_ids=[1], masks=[{"size": size, "counts": [0, size[0] * size[1]]}])


@pytest.mark.parametrize("size", [(46_000, 46_000), (2_000, 2**20)])
def test_a_mask_at_the_limit_is_never_a_bitmap(size):
    mask = {"size": size, "counts": [0, size[0] * 500, size[0] * (size[1] - 500)]}
    rows = {"sequences": "a", "frames": [0], "track_ids": [1], "labels": [1], "masks": [mask]}
    with capped(megabytes=256):
        predictions = Predictions.from_arrays(**rows, scores=[1])
        assert evaluate("robmots", GroundTruth.from_arrays(**rows), predictions, j_and_f=True)["d_J&F"] == 1


def test_polygons_that_reach_far_past_their_image():
    mask = {"size": [100, 100], "polygons": [[0, 0, 10**6, 0, 0, 10**6]]}
    with capped(), refused("pixels apart"):
        Predictions.from_arrays(image_ids=[1] * 10_000, masks=[mask] * 10_000)


@pytest.mark.parametrize("protocol", OF_FRAMES)
def test_a_huge_frame_number_and_sequence_cost_nothing(protocol, tmp_path):
    scene = scene_for(protocol)
    late = [box.but(frame=box.frame * 10**14 + 1, track=box.track + 10**18) for box in scene.objects]
    given = given_for(protocol, scene.but(objects=late, detections=late, frames=range(10**15)))
    with capped():
        result, nothing = given.evaluate(), given.rows([]).evaluate()
        assert result[result.protocol.headline[0]] == pytest.approx(1)
        assert compare(result, nothing, resamples=5)[result.protocol.headline[0]].delta == pytest.approx(-1)
        write_html(tmp_path / "report.html", nothing, result)


@pytest.mark.parametrize("protocol", ["coco", "voc", "localization", "video", "mot"])
def test_huge_image_and_class_ids_cost_nothing(protocol):
    scene, label = scene_for(protocol), 1 if protocol == "mot" else 10**18
    far = [box.but(unit=box.unit + 10**18, label=label) for box in scene.objects]
    with capped():
        given = given_for(protocol, scene.but(objects=far, detections=far, units=(10**18, 10**18 + 1), classes=[label]))
        result = given.evaluate()
    assert result[result.protocol.headline[0]] == pytest.approx(1)


def crowded(protocol, count, spacing):
    """All in one image or frame. Sizes differ, since repeated rows are refused for another reason."""
    index = np.arange(count)
    boxes = np.column_stack([index * spacing, 0 * index, 41 + index / count, 100 + 0 * index])
    rows = {"boxes": boxes, "box_format": "xywh", "labels": 1 + 0 * index}
    if protocol in OF_FRAMES:
        rows |= {"sequences": "a", "frames": 1 + 0 * index, "track_ids": index}
    else:
        rows["image_ids"] = 0 * index
    return GroundTruth.from_arrays(**rows), Predictions.from_arrays(**rows, scores=1 - index / count / 4)


@pytest.mark.parametrize("protocol", ["coco", "voc", "localization", "pedestrian", "video", "mot"])
def test_too_many_objects_in_one_image(protocol):
    with capped(), refused(r"100,001 boxes, and the limit is 100,000\. The most crowded has 100,001 boxes from"):
        evaluate(protocol, *crowded(protocol, 100_001, 50))


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["voc", "localization", "video", "mot"])
def test_boxes_that_all_overlap(protocol):
    with capped(), refused("pairs of boxes overlap"):
        evaluate(protocol, *crowded(protocol, 50_000, 0))


def test_a_frame_too_large_for_the_solver():
    with capped(), refused("10,001 by 10,001 boxes"):
        evaluate("mot", *crowded("mot", 10_001, 50))


@pytest.mark.parametrize(("protocol", "count", "metric"), [("voc", 100_000, "mAP"), ("mot", 10_000, "HOTA")])
def test_a_crowd_at_the_limit_is_scored(protocol, count, metric):
    with capped():
        assert evaluate(protocol, *crowded(protocol, count, 50))[metric] == pytest.approx(1)
