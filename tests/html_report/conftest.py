import os

import pytest

# pytester forgets the modules that a run imported, and compiled ones cannot be imported twice.
from matplotlib.backends import backend_svg  # noqa: F401

from pytest_deteval.report.html import write_html
from support.browser import NEEDS, start_browser
from support.pages import Page


@pytest.fixture
def report(tmp_path):
    return tmp_path / "report.html"


@pytest.fixture
def page_of(report):
    def write(candidate, baseline=None, **options):
        write_html(report, candidate, baseline, **options)
        return Page(report)

    return write


@pytest.fixture(scope="session")
def browser():
    if (started := start_browser()) is None:
        (pytest.fail if os.environ.get("DETEVAL_REQUIRE_BROWSER") else pytest.skip)(f"The viewer's test {NEEDS}")
    with started:
        yield started
