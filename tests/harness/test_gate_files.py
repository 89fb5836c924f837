import json

import pytest

import deteval
from support.gates import results_finding

INPUTS = "protocol: coco\nground_truth: ../truth.json\npredictions: ../model.json\n"
GATE = """\
options:
  score_threshold: 1e-3
floors:
  Recall: 0.6
ceilings:
  Precision: 1
tolerances:
  AP: 0.01
  AP/*: 0.02
slices:
  teens:
    pattern: 1?.jpg
    floors: {Recall: 0.5}
    tolerances: {Recall: 0}
  first:
    units: [1, 2.jpg]
    attributes: {width: 640}
    floors: {Recall: 1}
"""


@pytest.fixture
def gate(repo):
    (repo.path / "gates").mkdir()

    def run(text, *arguments, **outcomes):
        (repo.path / "gates/model.deteval.yaml").write_text(text)
        return repo.run("gates", *arguments, **outcomes)

    return run


def test_a_file_outside_the_rootdir_has_no_place_for_its_baseline(repo, gate):
    (repo.path / "elsewhere").mkdir()
    run = gate(INPUTS + "tolerances: {AP: 0}", "--rootdir=elsewhere", "--deteval-update", failed=1)
    run.stdout.fnmatch_lines(["*lies outside the rootdir*Set --rootdir."])


def test_no_result_outlives_its_file(repo, gate):
    (repo.path / "gates/test_later.py").write_text(
        "import gc, deteval\n"
        "def test_none_is_left():\n"
        "    gc.collect()\n"
        "    results = [each for each in gc.get_objects() if type(each) is deteval.Result]\n"
        "    assert 'only here' not in [result.slice_name for result in results]\n"
    )
    gate(INPUTS + "slices: {only here: {units: [1], floors: {Recall: 1}}}", passed=2)


def test_an_item_a_check_from_one_evaluation(repo, gate, monkeypatch):
    evaluations = []
    monkeypatch.setattr(
        "pytest_deteval.gates.evaluate",
        lambda *inputs, **options: evaluations.append(1) or deteval.evaluate(*inputs, **options),
    )
    gate(INPUTS + GATE, "--deteval-update", passed=6)
    assert len(evaluations) == 1
    gate(INPUTS + GATE, "--deteval-unused", passed=6).stdout.fnmatch_lines(["*0 unused*"])
    repo.set_model(13)
    gate(INPUTS + GATE, "-rf", passed=3, failed=3).stdout.fnmatch_lines(
        [
            "AP regressed*",
            "*pytest --deteval-update gates/model.deteval.yaml::regression",
            "FAILED *::floor?teens-Recall?*",
        ]
    )


def test_parity_of_two_runs_needs_no_baseline(repo, gate):
    (repo.path / "float.json").write_text(json.dumps(results_finding(17)))
    text = INPUTS + "baseline_predictions: ../float.json\ntolerances: {Recall: %s}\n"
    gate(text % 0.05, "--deteval-update", passed=1)
    gate(text % 0.01, "--deteval-update", failed=1)
    assert not repo.baselines()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("flors: {AP: 0.5}", "line 4: unknown key 'flors'. Did you mean 'floors'?"),
        (GATE.replace("    tolerances", "    tolerance"), "line 17: unknown key 'tolerance'"),
        (GATE.replace("score_threshold", "score_treshold"), "line 5: unknown key 'score_treshold'"),
        (GATE.replace("1e-3", "low"), "line 5: The option score_threshold"),
        ("floors: {AP: 0.5}\nfloors: {AP: 0.1}", "line 5: the key 'floors' stands twice"),
        ("floors:\n  AP: high", "line 5: AP: Expected `float`"),
        ("floors:\n  AP:", "line 5: AP: Expected `float`"),
        ("floors:\n  AP: 0.1\n  mAP: 0.1", "line 6: No metric of coco matches 'mAP'"),
        ("tolerances:\n  AP: 0.1\n  mAP: 0.1", "line 6: No metric of coco matches 'mAP'"),
        ("floors:\n  AP: 55", "line 5: The threshold 55 is outside"),
        ("floors: {AP: 0.5}\nnoise_limit: 0.1", "line 5: noise_limit has no effect"),
        ("slices:\n  night:\n    pattern: night*\n    floors: {AP: 0.1}", "line 6: The slice (night*) is empty"),
        ("slices:\n  night:\n    pattern: night*", "line 6: nothing is checked"),
        ("", "line 1: nothing is checked"),
        ("floors: [", "line 4: not YAML"),
        ("floors:\n  AP: !!python/object/apply:os.getcwd []", "line 5: not YAML: could not determine a constructor"),
    ],
)
def test_a_mistake_is_an_error_with_its_line(gate, text, message):
    run = gate(INPUTS + text)
    assert run.ret in (pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.INTERRUPTED)
    assert f"model.deteval.yaml, {message}" in run.stdout.str()
