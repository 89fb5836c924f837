"""Runs the manual's examples in a repo that has the files they name."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from support.gates import TRUTH, results_finding

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))


@pytest.fixture
def model_repo(pytester):
    images = [image | {"light": "night" if image["id"] % 2 else "day"} for image in TRUTH["images"]]
    files = {
        "annotations": TRUTH | {"images": images},
        "detections": results_finding(16),
        "detections_onnx": results_finding(16),
    }
    pytester.makefile(".json", **{name: json.dumps(content) for name, content in files.items()})
    return pytester


@pytest.mark.parametrize("page", ["docs/gates.md", "docs/noise.md", "docs/inputs.md", "docs/html-report.md"])
def test_python_and_gate_files(model_repo, page):
    model_repo.makepyfile(test_page="\n".join([*blocks(page, "python"), "def test_page_runs(): assert deteval"]))
    for number, gate_file in enumerate(blocks(page, "yaml")):
        model_repo.makefile(".deteval.yaml", **{f"gate{number}": gate_file})
    assert model_repo.runpytest("--deteval-update").ret == model_repo.runpytest().ret == pytest.ExitCode.OK


@pytest.mark.slow
@pytest.mark.parametrize("page", ["docs/custom-metrics.md", "docs/laws.md", "docs/golden-results.md"])
def test_pages_on_metrics(model_repo, page):
    shared = [block for block in blocks(page, "python") if block.startswith("# conftest.py")]
    model_repo.makeconftest("\n".join(shared))
    model_repo.makepyfile(test_page="\n".join(block for block in blocks(page, "python") if block not in shared))
    for gate_file in blocks(page, "yaml"):
        model_repo.makefile(".deteval.yaml", gate=gate_file)
    assert model_repo.runpytest_subprocess("--deteval-update").ret == pytest.ExitCode.OK


@pytest.mark.parametrize("workflow", blocks("docs/ci.md", "yaml"), ids=["github", "gitlab"])
def test_ci_examples_leave_what_they_upload(model_repo, cli, workflow):
    assert yaml.safe_load(workflow)
    model_repo.makepyfile(test_page=blocks("docs/gates.md", "python")[0])
    arguments = shlex.split(re.search(r"[:-] pytest (.*)", workflow).group(1))
    assert model_repo.runpytest(*arguments).ret == pytest.ExitCode.TESTS_FAILED
    assert "no baseline" in (model_repo.path / "gates.md").read_text(encoding="utf-8")
    assert cli("accept", "candidates").exit_code == 0
    assert model_repo.runpytest(*arguments).ret == pytest.ExitCode.OK


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
