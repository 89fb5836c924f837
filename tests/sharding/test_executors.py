import multiprocessing
import os
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import pytest

import deteval
from deteval import InputError
from deteval.protocols import find_protocol
from support.dask_cluster import local_client
from support.lost_workers import LosingAWorker
from support.parts import EXAMPLES, assert_same_bits, run_of


class Watching(ThreadPoolExecutor):
    def __init__(self, look=lambda part: None):
        super().__init__(1)
        self.parts, self._look = [], look

    def submit(self, function, part):
        self.parts.append(part)
        self._look(part)
        return super().submit(function, part)


@pytest.mark.slow
def test_dask_does_a_lost_workers_tasks_again(tmp_path):
    run, marker = run_of("coco"), tmp_path / "lost"
    with local_client() as client:
        before = set(client.run(os.getpid).values())
        result = run.evaluate(executor=LosingAWorker(client.get_executor(), marker))
    assert int(marker.read_text()) in before
    assert_same_bits(result, run.evaluate())


def test_a_pool_that_loses_a_worker_gives_no_result(tmp_path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool, pytest.raises(BrokenProcessPool):
        run_of("coco").evaluate(executor=LosingAWorker(pool, tmp_path / "lost"))


@pytest.mark.parametrize("name", ["mot", "mots", "robmots"])
def test_workers_are_sent_the_paths_of_their_sequences(name, monkeypatch):
    example = EXAMPLES[name]
    monkeypatch.chdir(example.ground_truth.parent)
    with Watching() as pool:
        result = deteval.evaluate(name, "truth", "sloppy", executor=pool, **example.options("sloppy"))
    assert [part.predictions.unit.keys for part in pool.parts] == [[key] for key in result.evidence.units.ids]
    for part in pool.parts:
        assert len(part.predictions) == 0
        assert all(file.path.is_absolute() for file in part.predictions.files.values())


def test_a_worker_is_sent_its_own_images_alone():
    run = run_of("coco")
    with Watching() as pool:
        run.evaluate(executor=pool)
    assert len(pool.parts) == 8
    assert [key for part in pool.parts for key in part.truth.units.ids] == run.units
    assert sum(len(part.predictions) for part in pool.parts) == len(run.batch(run.units))


@pytest.mark.parametrize("name", ["mot", "mots", "video"])
@pytest.mark.parametrize("fault", ["missing file", "bad row"])
def test_bad_input_gets_the_single_calls_error(name, fault, tmp_path):
    example = EXAMPLES[name]
    folder = shutil.copytree(example.predictions["sloppy"], tmp_path / "run")
    file = max(path for path in folder.rglob("*") if path.is_file())
    if fault == "missing file":
        file.unlink()
    else:
        file.write_text(file.read_text() + "1 x\n")
    with pytest.raises(InputError) as single:
        deteval.evaluate(name, example.ground_truth, folder)
    with Watching() as pool, pytest.raises(InputError) as shared:
        deteval.evaluate(name, example.ground_truth, folder, executor=pool)
    assert str(shared.value) == str(single.value)


def test_an_unknown_image_is_refused():
    stray = deteval.Predictions.from_arrays(
        image_ids=[999], boxes=[[0, 0, 9, 9]], box_format="xywh", labels=[1], scores=[0.5]
    )
    with Watching() as pool, pytest.raises(InputError, match="does not list the image 999"):
        run_of("coco").evaluate(stray, executor=pool)


def test_a_worker_of_another_release_is_refused(monkeypatch):
    def upgrade(part):
        monkeypatch.setattr(type(find_protocol("coco")), "revision", 99)

    with Watching(upgrade) as pool, pytest.raises(InputError, match="A worker has revision 99 of coco"):
        run_of("coco").evaluate(executor=pool)


def test_what_is_no_executor():
    with pytest.raises(InputError, match="`executor` is a int"):
        run_of("coco").evaluate(executor=4)
