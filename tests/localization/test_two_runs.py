"""A score file is part of one run's predictions, so two runs cannot share one."""

import pytest

FILES = {
    "truth.txt": "a.png 1 0 0 10 10",
    "old.txt": "a.png 2 0 0 10 10 50 50 10 10",
    "new.txt": "a.png 2 0 0 10 10 50 50 10 10",
    "old-scores.txt": "2 0.9 0.6",
    "new-scores.txt": "2 0.6 0.9",
}
COMPARE = ["compare", "localization", "truth.txt", "old.txt", "new.txt", "--metric=AP", "--set=scores=new-scores.txt"]
GATE = """\
protocol: localization
ground_truth: truth.txt
predictions: new.txt
options: {scores: new-scores.txt}
baseline_predictions: old.txt
tolerances: {AP: 0}
"""


@pytest.fixture(autouse=True)
def files(pytester):
    for name, text in FILES.items():
        (pytester.path / name).write_text(text)


def test_each_run_is_ranked_by_its_own_scores(cli):
    run = cli(*COMPARE, "--set-baseline=scores=old-scores.txt")
    assert run.exit_code == 1
    assert "AP regressed: 1.000 -> 0.500" in run.output


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ([], "needs its own"),
        (["--set-baseline=scores=./new-scores.txt"], "needs its own"),
        (["--set-baseline=score_threshold=0.1"], "the same rules"),
    ],
)
def test_shared_scores_and_separate_rules_are_refused(cli, own, message):
    run = cli(*COMPARE, *own)
    assert run.exit_code == 2
    assert message in run.output


@pytest.mark.parametrize(
    ("own", "message"), [("", "needs its own"), ("baseline_options: {scores: old-scores.txt}", "1.000 -> 0.500")]
)
def test_a_gate_file_follows_the_same_rule(pytester, own, message):
    (pytester.path / "model.deteval.yaml").write_text(GATE + own)
    run = pytester.runpytest("-p", "no:hypothesispytest")
    assert run.ret != 0
    assert message in run.stdout.str()
