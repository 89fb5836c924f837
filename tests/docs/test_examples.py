"""Runs the examples of every page. docs/development.md says how each kind of block is taken."""

import json
import re
import shlex
import socketserver
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from support.manual import PAGES, ROOT, all_blocks, blocks, text_of
from support.model_repos import lay_out, write

RUN, SHOWN = {"python", "yaml", "sh"}, {"text", "json", "toml"}


def files_of(page):
    files = defaultdict(str)
    for number, (language, text) in enumerate(all_blocks(page)):
        if default := {"python": "test_page.py", "yaml": f"{number}.deteval.yaml"}.get(language):
            named = re.match(r"# (\S+\.(?:py|ya?ml))\n", text)
            files[named[1] if named else default] += text
    return files


def commands_in(text):
    lines = text.replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True) for line in lines if line.startswith(("deteval ", "pytest"))]


def commands_of(page):
    return commands_in("".join(blocks(page, "sh")))


@pytest.fixture
def run_command(pytester, cli, monkeypatch):
    # `deteval view` gets as far as serving.
    monkeypatch.setattr(socketserver.BaseServer, "serve_forever", lambda server: None)

    def run(program, *arguments):
        if program == "pytest":
            assert pytester.runpytest_subprocess(*arguments).ret == pytest.ExitCode.OK
        else:
            done = cli(*arguments, *(["--port", "0", "--no-open"] if arguments[0] == "view" else []))
            assert done.exit_code == 0, f"deteval {shlex.join(arguments)}\n{done.output}"

    return run


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if files_of(page) or commands_of(page)])
def test_the_examples_work(page, pytester, run_command):
    files = files_of(page)
    # Not imported here: that would hide every entry point from later runs, once pytester has forgotten the modules.
    if "from distributed import" in "".join(files.values()) and not find_spec("distributed"):
        pytest.skip("needs the dask extra")
    lay_out(page, pytester)
    for name, text in files.items():
        write(name, text)
    if any(name.endswith((".py", ".deteval.yaml")) for name in files):
        # An example that is no test runs as its file is collected, and a run without tests would not pass.
        write("test_collected.py", "def test_collected(): pass")
        run_command("pytest", "--deteval-update", "-W", "error::deteval.InputWarning")
    for command in commands_of(page):
        run_command(*command)


@pytest.mark.parametrize("page", PAGES)
def test_no_example_is_passed_over(page):
    assert {language for language, _ in all_blocks(page)} <= RUN | SHOWN
    fences = re.findall(r"(?m)^[ >]*(?:```|~~~)", text_of(page))
    assert len(fences) == 2 * len(all_blocks(page)), "A fence is indented, or has more than a language."
    for text in blocks(page, "json"):
        json.loads(text)


@pytest.mark.parametrize("workflow", blocks("docs/ci.md", "yaml"), ids=["github", "gitlab"])
def test_ci_examples_leave_what_they_upload(pytester, cli, workflow):
    assert yaml.safe_load(workflow)
    lay_out("docs/gates.md", pytester)
    write("test_page.py", blocks("docs/gates.md", "python")[0])
    arguments = shlex.split(re.search(r"[:-] pytest (.*)", workflow)[1])
    assert pytester.runpytest(*arguments).ret == pytest.ExitCode.TESTS_FAILED
    assert "no baseline" in Path("gates.md").read_text(encoding="utf-8")
    assert cli("accept", "candidates").exit_code == 0
    assert pytester.runpytest(*arguments).ret == pytest.ExitCode.OK


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = (ROOT / page).parent / target if target else ROOT / page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
