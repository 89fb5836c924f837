import json
from xml.etree import ElementTree

import pytest

from pytest_deteval import checks, limits
from pytest_deteval.report.markdown import markdown_report
from pytest_deteval.verdicts import TestRecord
from support.gates import finding


@pytest.fixture
def regressed(repo):
    repo.run("--deteval-update")
    repo.set_model(10)
    return repo


def test_markdown_json_and_junit(regressed):
    regressed.run("--deteval-markdown=out/r.md", "--deteval-json=out/r.json", "--junitxml=out/r.xml", failed=1)
    out = regressed.path / "out"
    markdown = (out / "r.md").read_text(encoding="utf-8")
    assert markdown.startswith("## ❌ deteval: 1 test failed")
    assert "6 lost (6 not detected)" in markdown

    report = json.loads((out / "r.json").read_text())
    [gate] = report["tests"][0]["gates"]
    assert report["passed"] is False
    assert gate["checks"][0].items() >= {"metric": "Recall", "baseline": 0.8, "value": 0.5, "status": "failed"}.items()
    assert gate["explanation"]["objects"]["lost"] == {"not detected": 6}

    properties = {node.get("name"): node.get("value") for node in ElementTree.parse(out / "r.xml").iter("property")}
    assert properties.items() >= {"deteval.Recall": "0.5", "deteval.Recall.baseline": "0.8"}.items()


def test_a_report_is_not_green_when_no_gate_was_reached(repo):
    (repo.path / "model.json").write_text("[{}]")
    repo.run("--deteval-markdown=r.md", "--deteval-json=r.json", errors=1)
    assert "❌" in (repo.path / "r.md").read_text(encoding="utf-8")
    assert json.loads((repo.path / "r.json").read_text())["passed"] is False


def failed_record(name):
    after = finding(10)
    gate = checks.regression_gate(after, finding(16), limits.regression_limits(after, None, 0, None), None)
    return TestRecord(test=name, passed=False, gates=[gate])


def test_names_stay_text_in_markdown():
    record = failed_record("test[`@all`\n<img src=x>]")
    record.gates[0].checks[0].metric = "AP/a|b```"
    markdown = markdown_report([record])
    assert "### ❌ `` test[`@all`\\n<img src=x>] ``" in markdown
    assert "```` AP/a\\|b``` ````" in markdown
    assert "\n````text\n" in markdown


def test_markdown_fits_a_comment():
    markdown = markdown_report([failed_record("test_gate")] * 200)
    assert len(markdown) < 65_536
    assert "200 tests failed" in markdown


def test_candidates_are_accepted_without_running_the_model(regressed, cli):
    recorded = regressed.baselines()
    regressed.run("--deteval-candidates=artefact", failed=1)
    assert cli("accept", "artefact", "--dry-run").stdout.startswith("replace reference_results")
    assert regressed.baselines() == recorded
    assert cli("accept", "artefact").exit_code == 0
    accepted = regressed.baselines()
    regressed.run(passed=1)
    regressed.run("--deteval-update")
    assert regressed.baselines() == accepted != recorded


def test_an_earlier_runs_candidates_are_not_accepted(regressed, cli):
    regressed.run("--deteval-candidates=artefact", failed=1)
    regressed.set_model(16)
    regressed.run("--deteval-candidates=artefact", passed=1)
    assert "0 baselines installed" in cli("accept", "artefact").stderr
    assert regressed.recall_on_record() == 0.8


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"candidates": ["../model.json"]}, "leads out"),
        ({"baselines_folder": "/elsewhere"}, "leads out"),
        ({"baselines_folder": ".git"}, "leads out"),
        ({"baselines_folder": ".", "candidates": ["truth.json"]}, "would be overwritten"),
    ],
)
def test_an_artefact_cannot_write_outside_the_baselines(regressed, cli, change, message):
    regressed.run("--deteval-candidates=artefact")
    finding(10).save(regressed.path / "artefact/truth.json")
    manifest = regressed.path / "artefact/deteval-candidates.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    before = regressed.baselines(".")
    run = cli("accept", "artefact")
    assert (run.exit_code, regressed.baselines(".")) == (2, before)
    assert message in run.stderr


def test_a_candidate_without_its_evidence_is_refused(regressed, cli):
    regressed.run("--deteval-candidates=artefact")
    next((regressed.path / "artefact").rglob("*.npz")).unlink()
    assert cli("accept", "artefact").exit_code == 2
    assert regressed.recall_on_record() == 0.8
