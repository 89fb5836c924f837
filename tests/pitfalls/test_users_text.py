"""Names that a terminal, a shell or a spreadsheet would obey. Markdown and HTML have their tests with the reports."""

import csv
import json
import os
import re
import shlex
import shutil

import pytest

from deteval import InputError
from pytest_deteval.ledger import quoted_test
from support.data_sets import NAMES, data_set

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows allows no such file names")

# A formula, a command to the window, one that clears the screen, and a mark that turns the text round.
HOSTILE = "=a\x1b]0x\x07\x9b2J\u202eb"
OBEYED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def with_hostile_names(name, parent):
    """Of the folder, a sequence or image, and a class."""
    data = data_set(name, parent / HOSTILE)
    old = re.compile("walk-01|000001" if name.startswith("voc") else r"walk-01|000001(?=\.)|(?<![a-z])car(?![a-z])")
    for path in sorted(data.folder.rglob("*"), reverse=True):
        if path.is_file() and path.suffix not in (".xml", ".yaml"):
            spelt = json.dumps(HOSTILE)[1:-1] if path.suffix == ".json" else HOSTILE
            path.write_text(old.sub(lambda found, spelt=spelt: spelt + found[0], path.read_text()))
        path.rename(path.with_name(old.sub(lambda found: HOSTILE + found[0], path.name)))
    return data


def settings_of(data):
    return [f"--set={name}={json.dumps(value, default=str)}" for name, value in data.options.items()]


@pytest.fixture
def shown(cli):
    """What a command prints to a terminal."""

    def run(*arguments, status=0):
        outcome = cli(*arguments, color=True)
        assert outcome.exit_code == status, outcome.output
        assert not OBEYED.search(outcome.output), ascii(outcome.output)
        return outcome.output

    return run


@pytest.mark.parametrize("name", NAMES)
def test_results_checks_and_errors_on_the_command_line(name, tmp_path, shown):
    data = with_hostile_names(name, tmp_path)
    for command in ("evaluate", "check"):
        shown(command, data.protocol, data.truth, data.predictions, *settings_of(data))
        assert r"\x1b]0" in shown(command, data.protocol, data.predictions, data.truth, *settings_of(data), status=2)


@pytest.mark.parametrize("name", ["coco", "video", "mot", "robmots"])
def test_a_failure_and_its_markdown(name, tmp_path, shown):
    data = with_hostile_names(name, tmp_path)
    if name == "coco":
        (worse := tmp_path / "worse.json").write_text("[]")
    else:
        shutil.copytree(data.predictions, worse := tmp_path / "worse")
        next(worse.rglob("*walk-01.txt")).write_text("")
    arguments = [data.protocol, data.truth, data.predictions, worse, "-v", "--markdown", tmp_path / "report.md"]
    assert r"\x1b]0" in shown("compare", *arguments, status=1)
    assert not OBEYED.search((tmp_path / "report.md").read_text())


def test_an_input_error_in_a_users_own_test(tmp_path):
    data = with_hostile_names("mot", tmp_path)
    (data.predictions / "walk-02.txt").write_text("1,2,3\n")
    with pytest.raises(InputError, match="walk-02") as raised:
        data.evaluate()
    assert not OBEYED.search(str(raised.value))


def test_the_benchmarks_own_commands_and_their_sheets(tmp_path, shown):
    data, out = with_hostile_names("localization", tmp_path), tmp_path / HOSTILE
    shown("localization", data.predictions, data.truth, out / "summary.csv", "-s", data.options["scores"])
    data = with_hostile_names("pedestrian", tmp_path)
    (models := data.folder / "models").mkdir()
    data.predictions.rename(models / f"{HOSTILE}.json")
    shown("pedestrian", models, data.truth, "--out", out / "scores", "--figures=none")
    sheets = list(out.rglob("*.csv"))
    cells = [cell for sheet in sheets for row in csv.reader(sheet.read_text().splitlines()) for cell in row]
    assert len([cell for cell in cells if HOSTILE in cell]) >= 2
    assert not [cell for cell in cells if cell.startswith("=")]


@pytest.mark.parametrize("parameter", ["$(touch x); `id` 'a' \"b\" *", "a\x1b[2Jb\nc", "東京"])
def test_the_suggested_command_is_one_argument_that_runs_the_test(repo, parameter):
    repo.set_tests(f"""
        @pytest.mark.parametrize("case", [{parameter!r}, "other"])
        def test_gate(result, deteval_baseline, case):
            assert_no_regression(result, deteval_baseline)
    """)
    [command, *_] = re.findall(r"record it: (.*)", repo.run("--tb=short", failed=2).stdout.str())
    program, *arguments = shlex.split(command)
    assert (program, len(arguments)) == ("pytest", 2)
    repo.run(*arguments, passed=1)


@pytest.mark.parametrize(
    ("name", "quoted"), [("t.py::test[a & b]", '"t.py::test[a & b]"'), ('t.py::test[" & $(calc)]', '"t.py::test"')]
)
def test_on_windows_the_command_leaves_out_what_cannot_be_quoted(name, quoted):
    assert quoted_test(name, on_windows=True) == quoted
