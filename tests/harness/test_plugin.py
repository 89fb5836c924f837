import json
import re
from pathlib import PurePosixPath

import pytest

UPDATE = "--deteval-update"


def summary_of(run):
    return re.search(r"(?s)=+ deteval =+\n(.*?)\n=", run.stdout.str()).group(1)


def test_record_pass_fail_and_accept(repo):
    for _ in range(2):
        repo.run(failed=1).stdout.fnmatch_lines(
            ["*no baseline*", "*record it: pytest --deteval-update test_model.py::test_gate"]
        )
    assert not repo.baselines()
    repo.run(UPDATE, passed=1).stdout.fnmatch_lines(["*test_gate.json: recorded"])
    recorded = repo.baselines()
    repo.run(passed=1).stdout.fnmatch_lines(
        ["*metric*baseline*now*change*limit*", "*Recall*0.800*0.800*0.000*-0.05*ok"]
    )
    repo.run(UPDATE, passed=1).stdout.fnmatch_lines(["*test_gate.json: unchanged"])

    repo.set_model(10)
    run = repo.run(failed=1)
    run.stdout.fnmatch_lines(
        ["*Recall regressed: 0.800 -> 0.500*", "*accept this as the baseline: pytest*", "*Recall*FAILED"]
    )
    assert "assertions.py" not in run.stdout.str()
    assert repo.baselines() == recorded
    repo.run(UPDATE, passed=1)
    assert repo.recall_on_record() == 0.5
    assert len(repo.baselines()) == len(recorded) == 2


def test_verbose_shows_more(repo):
    repo.run(UPDATE)
    repo.set_model(5)
    assert "16.jpg" not in repo.run().stdout.str()
    assert "16.jpg" in repo.run("-v").stdout.str()


def test_the_ratchet_only_raises(repo):
    repo.run("--deteval-ratchet", failed=1)
    repo.run(UPDATE)
    repo.set_model(18)
    repo.run(passed=1).stdout.fnmatch_lines(["*improved", "The baseline can be raised for 1 test*"])
    assert repo.recall_on_record() == 0.8
    for found, outcome in [(18, "passed"), (17, "passed"), (10, "failed")]:
        repo.set_model(found)
        repo.run("--deteval-ratchet", **{outcome: 1})
        assert repo.recall_on_record() == 0.9


@pytest.mark.parametrize(
    "ending",
    [
        "assert_fscore_at_least(result, 0.99)",
        "pytest.skip()",
        "request.addfinalizer(lambda: 1 / 0)",
        "request.applymarker(pytest.mark.xfail)",
    ],
)
def test_only_a_test_that_passes_records(repo, ending):
    repo.set_tests(f"""
        def test_gate(request, result, deteval_baseline):
            assert_no_regression(result, deteval_baseline)
            {ending}
    """)
    repo.run(UPDATE).stdout.fnmatch_lines(["*left as it was*"])
    assert not repo.baselines()


@pytest.mark.parametrize("metric", ["AP/dog", "mAP"])
def test_an_update_records_no_gate_that_cannot_work(repo, metric):
    repo.set_tests(repo.GATE.replace("Recall", metric))
    repo.run(UPDATE, failed=1)
    assert not repo.baselines()


def test_an_update_never_writes_to_a_plain_path(repo):
    repo.set_tests("def test_gate(result): assert_no_regression(result, 'published.json')")
    repo.run(UPDATE, failed=1)
    assert not (repo.path / "published.json").exists()


MANY = """
    @pytest.mark.parametrize("name", ["a/b", "a-b", "A-B", "con", "ü:*?", "x" * 300])
    def test_gate(name, result, deteval_baseline):
        assert_no_regression(result, deteval_baseline)

    class TestDay:
        def test_gate(self, result, deteval_baseline):
            assert_no_regression(result, deteval_baseline)

    class TestNight(TestDay):
        pass
"""


def test_every_test_has_a_baseline_of_its_own_under_a_portable_name(repo):
    repo.set_tests(MANY)
    repo.run(UPDATE, passed=8)
    names = {PurePosixPath(name).name.lower() for name in repo.baselines() if name.endswith(".json")}
    assert len(names) == 8
    assert all(re.fullmatch(r"[a-z0-9_.-]{1,100}", name) for name in names)


def test_two_results_in_one_test(repo):
    source = """
        import deteval

        def test_gate(result, deteval_baseline):
            assert_map_regression(result, deteval_baseline)
            assert_fscore_regression(result, deteval_baseline)
            assert_no_regression(result.slice(pattern="1*"), deteval_baseline)
            capped = deteval.evaluate("coco", "truth.json", "model.json", max_detections=5)
            assert_no_regression(capped, deteval_baseline{})
    """
    repo.set_tests(source.format(""))
    repo.run(UPDATE, failed=1).stdout.fnmatch_lines(["*two different results*named*"])
    assert not repo.baselines()
    repo.set_tests(source.format(".named('capped')"))
    repo.run(UPDATE, passed=1)
    repo.run(passed=1)
    assert sum(name.endswith(".json") for name in repo.baselines()) == 3


def test_the_folder_is_an_ini_option(repo):
    repo.run(UPDATE, "-o", "deteval_baselines=gates/baselines")
    assert "test_model/test_gate.json" in repo.baselines("gates/baselines")


@pytest.mark.slow
def test_xdist_gives_the_same_files_summary_and_reports(repo):
    repo.set_tests(MANY)
    seen = []
    for folder, workers in [("serial", "0"), ("parallel", "2")]:
        common = ["-n", workers, "-o", f"deteval_baselines={folder}"]
        repo.set_model(16)
        recording = summary_of(repo.run(UPDATE, *common, passed=8))
        repo.set_model(12)
        run = repo.run(*common, "--deteval-json=r.json", "--deteval-markdown=r.md", "--junitxml=r.xml", failed=8)
        properties = sorted(re.findall("<property .*?/>", (repo.path / "r.xml").read_text(encoding="utf-8")))
        reports = [(repo.path / name).read_bytes() for name in ("r.json", "r.md")]
        seen.append((repo.baselines(folder), recording, summary_of(run), reports, properties))
    assert seen[0] == seen[1]
    assert all(seen[0])


def test_a_rerun_records_and_reports_only_its_last_attempt(repo):
    repo.set_tests("""
        attempts = []

        def test_gate(result, deteval_baseline):
            attempts.append(1)
            assert_no_regression(result if len(attempts) > 1 else result.slice(units=[1]), deteval_baseline)
            assert len(attempts) > 1
    """)
    repo.run(UPDATE, "--reruns=1", "--deteval-json=r.json")
    assert [name for name in repo.baselines() if name.endswith(".json")] == ["test_model/test_gate.json"]
    report = json.loads((repo.path / "r.json").read_text())
    assert (report["passed"], len(report["tests"][0]["gates"])) == (True, 1)


def test_a_rerun_does_not_turn_a_missing_baseline_into_a_pass(repo):
    assert repo.run("--reruns=2").ret == pytest.ExitCode.TESTS_FAILED


@pytest.mark.parametrize(
    "selection",
    [
        ["-k", "Day"],
        ["test_model.py::TestDay"],
        ["test_other.py"],
        pytest.param(["-n2", "-k", "Day"], marks=pytest.mark.slow),
    ],
)
def test_a_partial_run_leaves_the_other_baselines_alone(repo, selection):
    repo.set_tests(MANY)
    repo.set_tests("def test_other(): pytest.skip()", name="test_other")
    repo.run(UPDATE)
    recorded = repo.baselines()
    repo.run(UPDATE, "--deteval-unused", *selection).stdout.fnmatch_lines(["*0 unused baselines*"])
    assert repo.baselines() == recorded


@pytest.mark.parametrize("workers", ["0", pytest.param("2", marks=pytest.mark.slow)])
def test_unused_baselines_are_listed_and_kept(repo, workers):
    for name in ("test_deleted", "test_emptied"):
        repo.set_tests(repo.GATE, name)
    repo.run(UPDATE)
    recorded = repo.baselines()
    (repo.path / "test_deleted.py").unlink()
    repo.set_tests("def test_gate(result): assert result", "test_emptied")
    repo.set_tests(repo.GATE.replace("test_gate", "test_renamed"))
    run = repo.run("--deteval-unused", "-n", workers)
    run.stdout.fnmatch_lines(
        [
            "*3 unused baselines*",
            *(f"reference_results/test_{name}/test_gate.json" for name in ("deleted", "emptied", "model")),
        ]
    )
    assert repo.baselines() == recorded


def test_bad_input_is_shown_at_the_line_that_gave_it(repo):
    repo.set_tests("def test_gate(): import deteval; deteval.evaluate('coco', 'truth.json', 'truth.json')")
    brief, full = (repo.run(*flags, failed=1).stdout.str() for flags in ([], ["--full-trace"]))
    assert "InputError: truth.json" in brief
    assert "test_model.py:3: InputError" in brief
    assert "evaluation.py" not in brief
    assert "evaluation.py" in full


def test_a_suite_that_does_not_use_us_imports_nothing_heavy(pytester):
    pytester.makepyfile("""
        import sys

        def test_plain(pytestconfig):
            assert pytestconfig.pluginmanager.has_plugin("deteval")
            assert not {"numpy", "deteval", "msgspec", "yaml"} & set(sys.modules)
    """)
    run = pytester.runpytest_subprocess()
    run.assert_outcomes(passed=1)
    assert "= deteval =" not in run.stdout.str()
