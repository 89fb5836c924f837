"""Every route gives the single call's bits, for every protocol."""

import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import pytest

import deteval
from deteval.protocols import BUILT_IN
from deteval.sharding import streaming
from support import mods
from support.dask_cluster import local_client
from support.parts import CASES, EXAMPLES, assert_same_bits, run_of

pytestmark = pytest.mark.filterwarnings("ignore:all tracks have one score")
every_case = pytest.mark.parametrize("case", CASES)


def test_the_cases_cover_every_protocol():
    assert {example.protocol for example in EXAMPLES.values()} >= set(BUILT_IN)


@every_case
@pytest.mark.parametrize("rows_per_match", [0, 10**6], ids=["matched often", "matched at the end"])
def test_streamed_in_any_order(case, rows_per_match, monkeypatch):
    monkeypatch.setattr(streaming, "ROWS_PER_MATCH", rows_per_match)
    run = run_of(case)
    units = random.Random(1).sample(run.units, len(run.units))
    evaluator = run.evaluator(*([unit] for unit in units))
    assert_same_bits(evaluator.result(), run.evaluate())


@every_case
def test_merged_from_files(case, tmp_path):
    run = run_of(case)
    paths = [tmp_path / f"{rank}.shard" for rank in range(3)]
    for rank, path in enumerate(paths):
        run.evaluator(run.units[rank::3]).shard().save(path)
    assert_same_bits(deteval.merge(reversed(paths)), run.evaluate())


@pytest.fixture(
    scope="module", params=["threads", *(pytest.param(name, marks=pytest.mark.slow) for name in ("spawn", "dask"))]
)
def executor(request):
    if request.param == "dask":
        with local_client() as client:
            yield client.get_executor()
    elif request.param == "spawn":
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            yield pool
    else:
        with ThreadPoolExecutor(2) as pool:
            yield pool


@every_case
def test_arrays_on_an_executor(case, executor):
    """With the rows in no order, by which VOC breaks its ties."""
    run = run_of(case)
    predictions = run.batch(run.units, shuffled=True)
    assert_same_bits(run.evaluate(predictions, executor=executor), run.evaluate(predictions))


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_files_on_an_executor(example, executor):
    result, single = example.evaluate("sloppy", executor=executor), example.evaluate("sloppy")
    assert_same_bits(result, single)
    assert result.warnings == single.warnings


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_a_whole_file_as_one_batch(example):
    evaluator = deteval.Evaluator(example.protocol, example.ground_truth, **example.options("sloppy"))
    evaluator.add(example.predictions["sloppy"], units=evaluator.missing)
    single = example.evaluate("sloppy")
    assert_same_bits(evaluator.result(), single)


@pytest.mark.parametrize("case", ["mot", "mots", "robmots", "video"])
def test_the_sequences_that_an_option_chooses(case, executor):
    run = run_of(case)
    chosen = {"sequences": run.units[-1:]}
    example = EXAMPLES[case]
    assert_same_bits(example.evaluate("sloppy", executor=executor, **chosen), example.evaluate("sloppy", **chosen))
    assert_same_bits(run.evaluator(run.units[1:], run.units[:1], **chosen).result(), run.evaluate(**chosen))


@pytest.mark.parametrize("protocol", ["mods", "mods-challenge"])
@pytest.mark.parametrize("options", [{}, {"sequences": [1, 2]}], ids=["all", "some"])
def test_mods_has_one_first_obstacle_in_all_its_files(protocol, options, tmp_path, executor):
    """Twelve frames, since their ids do not sort as text."""
    sequences = [mods.sequence(*mods.random_frames(seed, 12)) for seed in range(3)]
    truth, results = mods.write(tmp_path, *sequences)
    single = deteval.evaluate(protocol, truth, results, **options)
    assert_same_bits(deteval.evaluate(protocol, truth, results, executor=executor, **options), single)

    evaluator = deteval.Evaluator(protocol, truth, **options)
    for number in (2, 0, 1):
        _, own = mods.write(tmp_path, *sequences, results=f"{number}.json")
        mods.edit(own, lambda listed, number=number: listed.__setitem__(slice(None), [listed[number]]))
        evaluator.add(own)
    assert_same_bits(evaluator.result(), single)


def test_a_metric_of_ones_own(executor):
    """The workers have not imported its module."""
    from support import own_metrics

    run, name = run_of("coco"), own_metrics.mean_score.__name__
    single = deteval.evaluate(name, run.truth, run.batch(run.units))
    assert_same_bits(deteval.evaluate(name, run.truth, run.batch(run.units), executor=executor), single)
    evaluators = [deteval.Evaluator(name, run.truth) for _ in range(2)]
    for index, unit in enumerate(reversed(run.units)):
        evaluators[index % 2].add(run.batch([unit]), units=[unit])
    assert_same_bits(deteval.merge(evaluator.shard() for evaluator in evaluators), single)


def test_a_tracker_that_names_classes_in_only_one_sequence(executor):
    rows = {"sequences": ["a", "b"], "frames": [1, 1], "track_ids": [1, 1], "boxes": [[0, 0, 9, 9]] * 2}
    truth = deteval.GroundTruth.from_arrays(**rows, box_format="xywh", labels=[3, 3])
    tracks = deteval.Predictions.from_arrays(**rows, box_format="xywh", labels=[3, -1])
    evaluate = partial(deteval.evaluate, "mot", truth, tracks, benchmark="custom", classes=[3])
    assert_same_bits(evaluate(executor=executor), evaluate())
    assert evaluate()["MOTA"] == 1


def test_a_class_that_only_one_benchmark_lists(executor):
    rows = {"sequences": ["ovis/a", "davis/b"], "frames": [0, 0], "track_ids": [1, 1], "labels": [1, 3]}
    rows["masks"] = [[[True] * 4] * 4] * 2
    listed = {"ovis/a": {"classes": "1"}, "davis/b": {"classes": "3"}}
    inputs = deteval.GroundTruth.from_arrays(**rows, attributes=listed), deteval.Predictions.from_arrays(**rows)
    evaluate = partial(deteval.evaluate, "robmots", *inputs, classes=[1])
    assert_same_bits(evaluate(executor=executor), evaluate())
    assert evaluate()["HOTA/ovis"] == 1
