"""Metrics of one's own, as a user meets them: in conftest.py, in a gate file, and from an installed package."""

import json
import sys
import textwrap

import pytest

from deteval import protocols
from support.gates import TRUTH, Repo

METRICS = """
import deteval

@deteval.metric(better="higher")
def share_found(truth, predictions):
    return len(predictions) / len(truth)

@deteval.unit_metric(better="lower", summarize=lambda total: total["missed"] / total["objects"])
def share_missed(truth, predictions):
    return {"missed": len(truth) - len(predictions), "objects": len(truth)}
"""


@pytest.fixture
def repo(pytester):
    """Its detector finds 16 of 20 objects."""
    repo = Repo(pytester)
    pytester.makeconftest(METRICS)
    return repo


def gate_file(repo, metric, rules):
    (repo.path / "test_model.py").unlink()
    head = f"protocol: {metric}\nground_truth: truth.json\npredictions: model.json\n"
    repo.pytester.makefile(".deteval.yaml", gates=head + textwrap.dedent(rules))


@pytest.mark.parametrize("metric", ["share_found", "share_missed"])
def test_a_baseline_is_recorded_and_then_holds_the_model(repo, metric):
    repo.set_tests(f"""
        import deteval

        def test_gate(deteval_baseline):
            result = deteval.evaluate({metric!r}, "truth.json", "model.json")
            assert_no_regression(result, deteval_baseline, tolerance=0.05)
    """)
    assert "no baseline" in repo.run(failed=1).stdout.str()
    repo.run("--deteval-update", passed=1)
    for found in (20, 15):
        repo.set_model(found)
        repo.run(passed=1)
    repo.set_model(14)
    text = repo.run("--deteval-html=report.html", "--deteval-markdown=report.md", failed=1).stdout.str()
    assert f"{metric} regressed" in text
    assert ("with a worse share_missed" in text) == (metric == "share_missed")
    assert all(metric in (repo.path / name).read_text(encoding="utf-8") for name in ("report.html", "report.md"))


def test_a_gate_file_of_a_plain_function(repo):
    gate_file(repo, "share_found", "floors: {share_found: 0.75}\ntolerances: {share_found: 0.1}")
    repo.run("--deteval-update", passed=2)
    repo.set_model(14)
    repo.run(passed=1, failed=1)
    repo.set_model(13)
    repo.run(failed=2)


def test_a_gate_file_with_slices_and_noise(repo):
    rules = """
        tolerances: {share_missed: 0.0}
        noise_limit: 0.5
        slices:
          early: {units: [1, 2, 3, 4, 5, 6, 7, 8], ceilings: {share_missed: 0.0}}
    """
    gate_file(repo, "share_missed", rules)
    repo.run("--deteval-update", passed=2)
    repo.set_model(15)
    repo.run(passed=2)
    repo.set_model(7)
    repo.run(failed=2)


def test_a_plain_function_never_passes_as_noise(repo):
    gate_file(repo, "share_found", "tolerances: {share_found: 0.0}\nnoise_limit: 0.5")
    repo.run("--deteval-update", passed=1)
    repo.set_model(15)
    assert "@deteval.unit_metric" in repo.run(failed=1).stdout.str()


def test_a_new_revision_blames_the_metric(repo):
    gate_file(repo, "share_found", "tolerances: {share_found: 0.0}")
    repo.run("--deteval-update", passed=1)
    changed = METRICS.replace('"higher"', '"higher", changes={2: "a find counts half"}').replace(" / len", " / 2 / len")
    repo.pytester.makeconftest(changed)
    text = " ".join(repo.run(failed=1).stdout.str().split())
    assert "The metric itself has changed, which says nothing about the model. Revision 2: a find counts half." in text
    assert "regressed" not in text
    repo.run("--deteval-update", passed=1)
    repo.run(passed=1)


def test_a_law_is_a_test_item(repo):
    repo.pytester.makeconftest(METRICS.replace("len(predictions) / len(truth)", "min(len(predictions), 1)"))
    repo.set_tests("""
        from pytest_deteval.laws import parametrize_with_laws
        from pytest_deteval.strategies import Box, Scene

        @parametrize_with_laws("share_found", scenes=Scene(objects=(Box((0, 0, 64, 64)),), classes=(0, 1)))
        def test_laws(law):
            law.check()
    """)
    run = repo.run("-v", passed=11, failed=1)
    run.stdout.fnmatch_lines(["*test_laws[[]share_found-range] PASSED*", "*share_found-false_positive] FAILED*"])


@pytest.fixture
def install(pytester):
    """Lays out a distribution as pip does."""

    def install(name, *entry_points):
        folder = pytester.mkdir(f"{name}-1.0.dist-info")
        (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (folder / "entry_points.txt").write_text("\n".join(["[deteval.protocols]", *entry_points]))
        protocols._offered.cache_clear()

    Repo(pytester)
    pytester.makepyfile(boat_metrics=METRICS)
    pytester.syspathinsert()
    yield install
    protocols._offered.cache_clear()


def test_an_entry_point_is_loaded_when_it_is_asked_for(install, cli):
    install("boats", "share_missed = boat_metrics:share_missed")
    assert cli("evaluate", "coco", "truth.json", "model.json").exit_code == 0
    assert "boat_metrics" not in sys.modules
    run = cli("evaluate", "share_missed", "truth.json", "model.json", "--json")
    assert json.loads(run.stdout)["metrics"] == {"share_missed": 4 / len(TRUTH["annotations"])}


def test_an_entry_point_may_be_a_protocol(install, cli, pytester):
    pytester.makepyfile(boat_voc="from deteval.protocols.voc import Voc\nclass Boats(Voc): name = 'boats'")
    install("boats", "boats = boat_voc:Boats")
    run = cli("evaluate", "boats", "truth.json", "model.json", "--json")
    assert json.loads(run.stdout)["metrics"]["mAP"] == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (["no_such_module:mine"], "cannot be loaded"),
        (["boat_metrics:share_found"], "whose name is 'mine'"),
        (["boat_metrics:share_found", "boat_metrics:share_missed"], "Uninstall one"),
    ],
)
def test_a_faulty_entry_point_is_named(install, cli, targets, message):
    for number, target in enumerate(targets):
        install(f"package{number}", f"mine = {target}")
    run = cli("evaluate", "mine", "truth.json", "model.json")
    assert run.exit_code == 2
    assert message in run.output
