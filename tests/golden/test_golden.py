import json
from dataclasses import replace

import pytest

import deteval
from deteval import InputError
from deteval.protocols import BUILT_IN, find_protocol
from pytest_deteval import assert_no_regression, examples
from pytest_deteval.examples import golden
from pytest_deteval.examples.recipes import write_fixtures
from pytest_deteval.examples.regenerate import regenerate

EXAMPLES = examples.load()


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A copy, which `deteval verify` takes for the installation's."""
    examples.copied_to(tmp_path / "copy")
    monkeypatch.setattr(examples, "ROOT", tmp_path / "copy")
    return tmp_path / "copy"


@pytest.fixture
def changed_metric(monkeypatch):
    voc = find_protocol("voc")
    summarize = voc.summarize

    def lower(*arguments):
        metrics = summarize(*arguments)
        return metrics | {"mAP": metrics["mAP"] - 1e-8}

    monkeypatch.setattr(type(voc), "summarize", staticmethod(lower))
    return type(voc)


def texts(folder):
    return {path.relative_to(folder): path.read_text() for path in folder.rglob("*.*") if path.suffix != ".npz"}


def test_this_installation_gives_every_golden_result(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("verify")
    assert run.exit_code == 0, run.output
    assert f"All {3 * len(EXAMPLES)} golden results hold" in run.output


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_protocol_has_an_example_and_explains_its_revisions(name):
    protocol = find_protocol(name)
    assert name in {example.protocol for example in EXAMPLES.values()}
    assert golden.read_seals(examples.ROOT)[name].revision == protocol.revision
    assert sorted(protocol.changes) == list(range(2, protocol.revision + 1))


def test_the_fixtures_are_the_generators(tmp_path):
    write_fixtures(tmp_path)
    assert texts(tmp_path) == texts(examples.ROOT / "fixtures")


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_stored_baseline_explains_why_the_other_models_fail(deteval_examples, name):
    example = deteval_examples[name]
    best, *others = example.predictions
    assert_no_regression(example.evaluate(best), example.golden_path(best))
    for model in others:
        with pytest.raises(AssertionError, match=r"(?s)regressed.*\d lost"):
            assert_no_regression(example.evaluate(model), example.golden_path(best))


def test_the_fixture_is_a_copy(deteval_examples):
    assert not deteval_examples["coco"].ground_truth.is_relative_to(examples.ROOT / "fixtures")
    with pytest.raises(InputError, match="Did you mean 'steady'"):
        deteval_examples["coco"].evaluate("stedy")


def test_a_metric_that_moves_fails_and_cannot_be_regenerated(cli, root, changed_metric):
    run, before = cli("verify", "voc"), texts(root)
    assert run.exit_code == 1
    assert "steady: mAP: " in run.output
    assert "misses 6 of 6" in run.output
    with pytest.raises(InputError, match="raise the `revision` of voc"):
        regenerate(root)
    assert texts(root) == before


def test_with_a_new_revision_it_can(cli, root, changed_metric, monkeypatch):
    monkeypatch.setattr(changed_metric, "revision", changed_metric.revision + 1)
    assert cli("verify", "voc").exit_code == 1
    regenerate(root)
    assert cli("verify", "voc").exit_code == 0


def test_baselines_that_still_hold_stay_as_they_were_written(root):
    stored = root / "reference_results/voc/steady.json"
    stored.write_text(json.dumps(json.loads(stored.read_text())))
    before = texts(root)
    regenerate(root)
    assert texts(root) == before


def test_before_a_release_the_revision_may_stay(cli, root, changed_metric):
    regenerate(root, unreleased=True)
    assert cli("verify", "voc").exit_code == 0


def test_storing_the_moved_numbers_by_hand_does_not_help(cli, root, changed_metric):
    for example in examples.load(root).values():
        for model in example.predictions if example.protocol == "voc" else ():
            example.evaluate(model).save(example.golden_path(model))
    run = cli("verify", "voc")
    assert run.exit_code == 1
    assert "changed without raising the protocol's revision" in run.output
    with pytest.raises(InputError, match="were edited"):
        regenerate(root)


def test_another_layout_of_the_evidence_is_noticed(cli, monkeypatch):
    voc = find_protocol("voc")
    match = voc.match

    def wider(*arguments):
        evidence = match(*arguments)
        return replace(evidence, tables={**evidence.tables, "more": {"unit": evidence.tables["objects"]["unit"]}})

    monkeypatch.setattr(type(voc), "match", staticmethod(wider))
    assert "the layout differs in more.unit" in cli("verify", "voc").output


def test_a_damaged_installation_is_reported(cli, root):
    next((root / "reference_results/mot").glob("*.npz")).unlink()
    (root / "fixtures/coco/sloppy.json").write_text("[]")
    run = cli("verify", "mot", "coco")
    assert run.exit_code == 1
    assert "evidence file is not at hand" in run.output
    assert "sloppy: AP: 0.0 instead of" in run.output
    assert cli("verify", "cocoa").exit_code == 2


@pytest.mark.parametrize(
    ("stored", "mend"), [(1, "record the baseline again with the model that made it"), (5, "upgrade the package")]
)
def test_another_revision_blames_the_metric(tmp_path, monkeypatch, stored, mend):
    example, voc = EXAMPLES["voc"], type(find_protocol("voc"))
    document = json.loads(example.golden_path("steady").read_text())
    document["signature"]["revision"] = stored
    (tmp_path / "old.json").write_text(json.dumps(document))
    monkeypatch.setattr(voc, "revision", 3)
    monkeypatch.setattr(voc, "changes", {2: "ties go to the first box", 3: "corners count."})

    with pytest.raises(AssertionError) as caught:
        assert_no_regression(example.evaluate("sloppy"), tmp_path / "old.json")
    text = str(caught.value)
    assert "The metric itself has changed, which says nothing about the model." in text
    assert ("Revision 2: ties go to the first box. Revision 3: corners count. " in text) == (stored == 1)
    assert mend in text
    assert "regressed" not in text
    assert deteval.Result.load(tmp_path / "old.json")["mAP"] == example.golden("steady")["mAP"]
