import json

import pytest

import deteval
from support.gates import finding, results_finding

COCO = ("coco", "truth.json", "model.json")


@pytest.fixture(autouse=True)
def in_repo(repo):
    (repo.path / "worse.json").write_text(json.dumps(results_finding(10)))


def test_evaluate_prints_a_table_or_json_and_saves(cli):
    assert "AP50  0.802" in cli("evaluate", *COCO).stdout
    printed = json.loads(cli("evaluate", *COCO, "--json", "--set", "max_detections=[1, 5]", "--save", "r.json").stdout)
    assert (printed["protocol"], printed["signature"]["options"]["max_detections"]) == ("coco", [1, 5])
    assert (printed["metrics"]["AR5"], printed["metrics"]["AP/dog"]) == (0.8, None)
    assert deteval.Result.load("r.json") == finding(16, max_detections=[1, 5])


def test_warnings_go_to_standard_error(cli, repo):
    (repo.path / "model.json").write_text(json.dumps([row | {"score": 1} for row in results_finding(3)]))
    run = cli("evaluate", *COCO, "--json")
    assert run.stderr.startswith("Warning: model.json: every score is 1")
    assert json.loads(run.stdout)["metrics"]["Recall"] == 0.15


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("cocoo", *COCO[1:]), "Did you mean 'coco'"),
        ((*COCO[:2], "absent.json"), "absent.json: cannot be read"),
        ((*COCO, "--set", "iou=0.5"), "no option 'iou'"),
        ((*COCO, "--set", "protocol=voc"), "no option 'protocol'"),
        ((*COCO, "--set", "classes"), "not key=value"),
        ((*COCO, "--set", "classes=[a"), "not YAML"),
        ((*COCO, "--save", "model.json"), "overwrite an input"),
        ((*COCO, "--set", "class_map=tox.ini", "--save", "tox.ini"), "overwrite an input"),
        ((*COCO, "--save", "truth.json/r.json"), "truth.json"),
    ],
)
def test_bad_input_exits_with_2(cli, arguments, message):
    run = cli("evaluate", *arguments)
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


def test_compare_is_the_same_gate(cli, repo):
    run = cli("compare", *COCO, "worse.json", "--markdown", "r.md")
    assert run.exit_code == 1
    assert "AP regressed: 0.802 -> 0.505" in run.stdout
    assert "6 lost" in (repo.path / "r.md").read_text(encoding="utf-8")
    assert cli("compare", *COCO, "worse.json", "--metric", "Recall", "--tolerance", "0.3").exit_code == 0
    assert cli("compare", *COCO, "worse.json", "--metric", "Recal").exit_code == 2
    assert json.loads(cli("compare", "coco", "truth.json", "worse.json", "model.json", "--json").stdout)["passed"]


def test_every_command_has_help(cli):
    run = cli("--help")
    assert run.exit_code == 0
    assert "evaluate" in run.stdout


@pytest.mark.slow
def test_the_demo_passes_one_gate_and_fails_the_other(cli, capfd):
    assert cli("demo", "example").exit_code == 0
    assert "1 failed, 1 passed" in capfd.readouterr().out
    assert cli("demo", "example").exit_code == 2
