"""An update that is cut short, and a result that comes from someone else."""

import io
import json
import os
import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from deteval import InputError, Result, compare
from pytest_deteval import assert_no_regression
from support.caps import capped
from support.data_sets import EXAMPLES, SCORED
from support.gates import failure_of, finding

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs links, or a limit on the size of files")

# Forks once for each step that changes the folder, and dies just before that step, as `kill -9` would have it.
KILLED_AT_EACH_STEP = """
import itertools, os, shutil, sys
from deteval import Result

new, old, copies = Result.load(sys.argv[1]), sys.argv[2], sys.argv[3]
for fatal in itertools.count():
    folder, steps = shutil.copytree(old, f"{copies}/{fatal}"), itertools.count()
    if not os.fork():
        def die(event, arguments):
            if event in ("open", "os.rename", "os.remove") and folder in str(arguments[0]) and next(steps) == fatal:
                os._exit(9)
        sys.addaudithook(die)
        new.save(f"{folder}/r.json")
        os._exit(0)
    if not os.wait()[1]:
        break
"""


@pytest.fixture
def path(tmp_path):
    finding(16).save(tmp_path / "old/r.json")
    return tmp_path / "old/r.json"


def recall_by_json_and_evidence(path):
    stored = Result.load(path)
    return stored["Recall"], stored.slice(pattern="*")["Recall"]


@on_posix
def test_an_update_killed_at_any_step_leaves_one_whole_result(path, tmp_path):
    finding(10).save(tmp_path / "new.json")
    arguments = [tmp_path / "new.json", path.parent, tmp_path / "copies"]
    subprocess.run([sys.executable, "-c", KILLED_AT_EACH_STEP, *arguments], check=True)
    folders = sorted((tmp_path / "copies").iterdir(), key=lambda folder: int(folder.name))
    assert len(folders) > 5
    assert {recall_by_json_and_evidence(folder / "r.json") for folder in folders} == {(0.8, 0.8), (0.5, 0.5)}
    for folder in folders:
        finding(10).save(folder / "r.json")
        assert recall_by_json_and_evidence(folder / "r.json") == (0.5, 0.5)
        assert len(list(folder.glob("*.npz"))) == 1


@on_posix
def test_an_update_on_a_full_disk_fails_its_test_and_leaves_the_baseline(repo):
    import resource

    repo.run("--deteval-update", passed=1)
    folder = repo.path / "reference_results/test_model"
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    repo.set_model(10)
    run = subprocess.run(
        [sys.executable, "-B", "-m", "pytest", "--deteval-update", "--capture=sys", "-p", "no:cacheprovider"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1
    assert "A baseline could not be written" in run.stdout
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before


def test_a_pickle_in_the_evidence_is_never_loaded(path, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    array = io.BytesIO()
    np.save(array, np.array([Trap()]), allow_pickle=True)
    for member in (array.getvalue(), pickle.dumps(Trap())):
        with zipfile.ZipFile(next(path.parent.glob("*.npz")), "w") as archive:
            archive.writestr("catalog.npy", member)
        with pytest.raises(InputError, match="damaged"):
            compare(Result.load(path), finding(10))
    assert not (tmp_path / "sprung").exists()


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


@pytest.mark.parametrize("name", ["../../secret", "/etc/hostname", "0" * 12 + "/../x"])
def test_a_result_cannot_name_a_file(path, name):
    edit(path, lambda document: document.update(evidence=name))
    with pytest.raises(InputError, match="not a stored result"):
        Result.load(path)


def test_a_result_cannot_name_a_path_option_or_a_module(path):
    edit(path, lambda document: document["signature"]["options"].update(images="/", class_names="/absent.txt"))
    assert Result.load(path) == finding(16)
    edit(path, lambda document: document["signature"].update(protocol="this:s"))
    assert "the protocol was this:s" in failure_of(assert_no_regression, finding(16), path)
    assert "this" not in sys.modules


@on_posix
def test_nothing_is_written_through_a_link(path, tmp_path):
    (victim := tmp_path / "victim").write_text("mine")
    [evidence] = path.parent.glob("*.npz")
    evidence.unlink()
    evidence.symlink_to(victim)
    finding(16).save(path)
    assert recall_by_json_and_evidence(path) == (0.8, 0.8)
    path.unlink()
    path.symlink_to(victim)
    with pytest.raises(InputError, match="never written through"):
        finding(16).save(path)
    assert victim.read_text() == "mine"


@on_posix
def test_a_baseline_that_is_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "r.json")
    assert "no plain file" in failure_of(assert_no_regression, finding(16), tmp_path / "r.json")


@pytest.mark.parametrize(
    ("name", "table", "column", "value"),
    [
        ("video", "tracks", "size", 255),
        ("video", "tracks", "length", 2**31 - 1),
        ("mot", "tracks", "length", 2**40),
        ("robmots", "boxes", "cause", 200),
        ("mot", "alarms", "count", -1),
        *((name, None, "unit", 2**31 - 1) for name in SCORED),
    ],
)
def test_forged_evidence_is_refused_and_the_gate_still_judges(name, table, column, value, tmp_path):
    genuine = EXAMPLES[name].evaluate("steady")
    tables = {each: dict(columns) for each, columns in genuine.evidence.tables.items()}
    columns = tables[table or next(iter(tables))]
    columns[column] = np.full_like(columns[column], value)
    Result(genuine.signature, genuine.metrics, replace(genuine.evidence, tables=tables)).save(tmp_path / "r.json")
    worse = EXAMPLES[name].evaluate("sloppy")
    with capped():
        with pytest.raises(InputError, match="the evidence"):
            compare(Result.load(tmp_path / "r.json"), worse)
        assert "regressed" in failure_of(assert_no_regression, worse, tmp_path / "r.json", noise_limit=0.9)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_infinite_total_is_no_count(tmp_path):
    genuine = EXAMPLES["mot"].evaluate("steady")
    tables = dict(genuine.evidence.tables)
    tables["sequences"] = {**tables["sequences"], "IDSW": np.full(len(genuine.evidence.units), np.inf)}
    Result(genuine.signature, genuine.metrics, replace(genuine.evidence, tables=tables)).save(tmp_path / "r.json")
    assert Result.load(tmp_path / "r.json").slice(pattern="*")["IDSW"] == np.inf
