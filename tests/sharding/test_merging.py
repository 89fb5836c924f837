import json
import pickle
import shutil

import msgspec
import pytest

import deteval
from deteval import InputError, Result, Shard
from pytest_deteval import assert_map_at_least, assert_no_regression
from support.parts import EXAMPLES, assert_same_bits, run_of


@pytest.fixture
def run():
    return run_of("coco")


@pytest.fixture
def halves(run, tmp_path):
    paths = [tmp_path / "even.shard", tmp_path / "odd.shard"]
    for rank, path in enumerate(paths):
        run.evaluator(run.units[rank::2]).shard().save(path)
    return paths


def ranks_of(units, world):
    """As torch's DistributedSampler deals them."""
    padded = (units * world)[: -(-len(units) // world) * world]
    return [padded[rank::world] for rank in range(world)]


def test_a_missing_shard(run, halves):
    with pytest.raises(InputError, match=rf"A shard is missing: .* none of '.*': {run.units[1]}, {run.units[3]}, "):
        deteval.merge(halves[:1])


@pytest.mark.parametrize("padded", [False, True])
def test_the_same_shard_twice(run, halves, padded):
    again = shutil.copy(halves[0], halves[0].with_name("again.shard"))
    with pytest.raises(InputError, match=rf"even.shard and .*again.shard both hold \d+ images: {run.units[0]}, "):
        deteval.merge([*halves, again], padded=padded)


@pytest.mark.parametrize(("case", "world"), [("coco", 7), ("voc", 7), ("mot", 7)])
def test_a_samplers_padding(case, world):
    run = run_of(case)
    assert len(run.units) % world
    # As all_gather_object sends them.
    shards = [pickle.loads(pickle.dumps(run.evaluator(own).shard())) for own in ranks_of(run.units, world)]
    with pytest.raises(InputError, match=r"shard 0 and shard \d both hold 1 .*padded=True"):
        deteval.merge(shards)
    assert_same_bits(deteval.merge(shards, padded=True), run.evaluate())


def test_padding_gives_way_to_the_first_copy(run):
    late = run.evaluator()
    late.add(run.batch([]), units=run.units[:1])
    assert_same_bits(deteval.merge([run.evaluator(run.units).shard(), late.shard()], padded=True), run.evaluate())


def test_other_options(run, halves):
    run.evaluator(run.units[1::2], score_threshold=0.3).shard().save(halves[1])
    with pytest.raises(InputError, match=r"odd.shard is of another .*even.shard: the option score_threshold was 0.5"):
        deteval.merge(halves)


def test_another_ground_truth(run, halves, tmp_path):
    truth = json.loads(run.truth.read_text())
    truth["annotations"][0]["bbox"][0] += 1
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    evaluator = deteval.Evaluator("coco", tmp_path / "truth.json")
    evaluator.add(run.batch(run.units[1::2]), units=run.units[1::2])
    with pytest.raises(InputError, match=r"shard 1 is of another evaluation .* the ground truth differs"):
        deteval.merge([halves[0], evaluator.shard()])


def test_another_revision(halves):
    shard = Shard.load(halves[0])
    Shard(msgspec.structs.replace(shard.signature, revision=0), shard.expected, shard.evidence).save(halves[0])
    with pytest.raises(InputError, match=r"even\.shard: made by another release"):
        deteval.merge(halves)


@pytest.mark.parametrize("damage", [lambda content: content[:-9], lambda content: content[:-900] + bytes(900)])
def test_a_damaged_file(halves, damage):
    halves[1].write_bytes(damage(halves[1].read_bytes()))
    with pytest.raises(InputError, match=r"odd\.shard: .*(cut short|damaged)"):
        deteval.merge(halves)


def test_what_is_no_shard(run, halves, tmp_path):
    run.evaluate().save(tmp_path / "result.json")
    faults = {"no shards": [], "takes a list": halves[0], "is a Result": [run.evaluate()]}
    for message, given in (faults | {"not a shard": [tmp_path / "result.json"]}).items():
        with pytest.raises(InputError, match=message):
            deteval.merge(given)


def test_a_shard_passes_no_gate_and_is_no_baseline(run, halves):
    shard = Shard.load(halves[0])
    with pytest.raises(InputError, match="is a Shard"):
        assert_map_at_least(shard, 0.0)
    with pytest.raises(InputError, match="is a Shard"):
        assert_no_regression(run.evaluate(), shard)
    with pytest.raises(InputError, match="not a stored result"):
        Result.load(halves[0])


def test_a_merged_result_is_stored_as_the_single_calls_is(run, halves, tmp_path):
    deteval.merge(halves).save(tmp_path / "merged.json")
    run.evaluate().save(tmp_path / "single.json")
    assert (tmp_path / "merged.json").read_bytes() == (tmp_path / "single.json").read_bytes()


@pytest.mark.parametrize("name", ["mot", "mots", "video"])
def test_a_ci_matrix_of_sequences(name, cli, tmp_path):
    example, shards = EXAMPLES[name], []
    for number, file in enumerate(sorted(example.predictions["sloppy"].iterdir())):
        (folder := tmp_path / str(number)).mkdir()
        shutil.copy(file, folder)
        shards.append(tmp_path / f"{number}.shard")
        assert cli("shard", name, example.ground_truth, folder, "--save", shards[-1]).exit_code == 0
    assert cli("merge", *shards, "--save", tmp_path / "merged.json").exit_code == 0
    assert_same_bits(Result.load(tmp_path / "merged.json"), example.evaluate("sloppy"))

    short = cli("merge", *shards[1:], "--save", tmp_path / "short.json")
    assert (short.exit_code, "A shard is missing" in short.stderr) == (2, True)
    assert not (tmp_path / "short.json").exists()

    (tmp_path / "all.txt").write_text("\n".join(map(str, run_of(name).units)))
    claiming = cli("shard", name, example.ground_truth, folder, "--units", tmp_path / "all.txt", "--save", shards[0])
    assert (claiming.exit_code, "there is no file for" in claiming.stderr) == (2, True)


def test_a_ci_matrix_of_images(run, cli, tmp_path):
    example = EXAMPLES["coco"]
    records = json.loads(example.predictions["sloppy"].read_text())
    for rank in range(2):
        own, stem = run.units[rank::2], tmp_path / str(rank)
        stem.with_suffix(".json").write_text(json.dumps([record for record in records if record["image_id"] in own]))
        stem.with_suffix(".txt").write_text("".join(f"{image}\r\n" for image in own))
        files = [stem.with_suffix(".json"), "--units", stem.with_suffix(".txt"), "--save", stem.with_suffix(".shard")]
        assert cli("shard", "coco", run.truth, *files).exit_code == 0
    merged = cli("merge", *tmp_path.glob("*.shard"), "--json")
    assert merged.stdout == cli("evaluate", "coco", run.truth, example.predictions["sloppy"], "--json").stdout
    assert cli("merge", tmp_path / "0.shard", "--save", tmp_path / "0.shard").exit_code == 2


def test_more_rows_than_a_kernel_can_number(run, halves, monkeypatch):
    monkeypatch.setattr("deteval.sharding.pile.MOST_ROWS", len(run.batch(run.units)) - 1)
    with pytest.raises(InputError, match=r"odd\.shard: one result holds at most"):
        deteval.merge(halves)
