import dataclasses
import json
import os

import numpy as np
import pytest
from hypothesis import given

from deteval import InputError, Result, compare
from support.gates import TRUTH, finding
from support.scenes import coco_scenes, mot_scenes, score_coco, score_mot


@pytest.fixture
def path(tmp_path):
    finding(16).save(tmp_path / "result.json")
    return tmp_path / "result.json"


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


@pytest.mark.filterwarnings("ignore::deteval.InputWarning")
@given(coco_scenes().map(lambda scene: score_coco(*scene)) | mot_scenes().map(score_mot))
def test_a_result_comes_back_whole_and_is_written_in_the_same_bytes(tmp_path_factory, result):
    first, second = tmp_path_factory.mktemp("first"), tmp_path_factory.mktemp("second")
    result.save(first / "r.json")
    loaded = Result.load(first / "r.json")
    assert loaded == result
    for name, table in result.evidence.tables.items():
        for column, values in table.items():
            np.testing.assert_array_equal(loaded.evidence.tables[name][column], values, strict=True)
    loaded.save(second / "r.json")
    assert files_in(first) == files_in(second)


def test_the_json_is_sorted_strict_and_versioned(path):
    document = json.loads(path.read_text(), parse_constant=pytest.fail)
    assert path.read_text() == json.dumps(document, indent=2, sort_keys=True) + "\n"
    assert (document["format"], document["metrics"]["AP/dog"]) == (1, None)


def test_a_newer_format_is_refused(path):
    edit(path, lambda document: document.update(format=2))
    with pytest.raises(InputError, match="format 2"):
        Result.load(path)


def test_an_option_added_since_takes_its_default(path):
    edit(path, lambda document: document["signature"]["options"].pop("class_agnostic"))
    assert Result.load(path) == finding(16)


def test_another_revision_opens_but_is_not_comparable(path):
    edit(path, lambda document: document["signature"].update(revision=0))
    assert "AP50  0.802" in str(Result.load(path))
    with pytest.raises(InputError, match="revision"):
        compare(Result.load(path), finding(16))


@pytest.mark.parametrize("damage", ["cut", "other", "unsound"])
def test_evidence_that_is_damaged_or_of_another_run_is_not_used(path, tmp_path_factory, damage):
    [file] = path.parent.glob("*.npz")
    if damage == "cut":
        file.write_bytes(file.read_bytes()[:-30])
    elif damage == "other":
        elsewhere = tmp_path_factory.mktemp("other")
        finding(10).save(elsewhere / "r.json")
        next(elsewhere.glob("*.npz")).replace(file)
    else:
        result = finding(16)
        Result(result.signature, result.metrics, dataclasses.replace(result.evidence, classes=[])).save(path)
    loaded = Result.load(path)
    assert loaded["Recall"] == 0.8
    with pytest.raises(InputError, match="evidence is damaged"):
        loaded.slice(units=[1])


@pytest.mark.parametrize("failing_write", [1, 2])
def test_a_full_disk_leaves_the_old_result(path, monkeypatch, failing_write):
    before, writes = files_in(path.parent), []

    def fsync(descriptor):
        writes.append(descriptor)
        if len(writes) == failing_write:
            raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        finding(10).save(path)
    assert files_in(path.parent) == before


def test_access_tokens_in_links_are_not_stored():
    images = [image | {"coco_url": "https://me:secret@example.org/1.jpg?token=secret"} for image in TRUTH["images"]]
    units = score_coco(TRUTH | {"images": images}, []).evidence.units
    assert units.attributes[0]["coco_url"] == "https://example.org/1.jpg"


@pytest.mark.parametrize(("login", "name"), [("", "a@2x.png"), ("token@", "a@2x.png"), ("me:se/cr@et@", "a.png")])
def test_a_link_keeps_its_path(login, name):
    images = [image | {"file_name": f"s3://{login}bucket/{name}"} for image in TRUTH["images"]]
    assert score_coco(TRUTH | {"images": images}, []).evidence.units.name(0) == f"s3://bucket/{name}"


def test_a_list_of_class_numbers_is_kept_as_an_attribute():
    images = [image | {"ignored_classes": [10, 1]} for image in TRUTH["images"]]
    assert score_coco(TRUTH | {"images": images}, []).evidence.units.attributes[0]["ignored_classes"] == "1 10"
