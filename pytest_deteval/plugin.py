"""Options, the fixture and hooks. Nothing heavy is imported until a test uses a gate."""

import sys
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_deteval import ledger
from pytest_deteval.baselines import Baseline, baselines_folder

if TYPE_CHECKING:
    from pytest_deteval.examples import Example

_UNUSED = "deteval-unused"
_RECORD = "deteval_record"
_EXHIBITS = "deteval_exhibits"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("deteval", "detection and tracking gates")
    group.addoption("--deteval-update", action="store_true", help="Record the baselines of the tests that pass.")
    group.addoption(
        "--deteval-ratchet", action="store_true", help="Gate as usual, and raise the baselines that improved."
    )
    group.addoption("--deteval-unused", action="store_true", help="List the baselines that no test owns.")
    group.addoption("--deteval-candidates", metavar="DIR", help="Leave new baselines in DIR, for `deteval accept`.")
    group.addoption("--deteval-markdown", metavar="FILE", help="Write a report for a pull request or a step summary.")
    group.addoption("--deteval-html", metavar="FILE", help="Write a report with curves and a viewer.")
    group.addoption(
        "--deteval-images", metavar="DIR", action="append", default=[], help="A folder of photographs for that viewer."
    )
    group.addoption("--deteval-json", metavar="FILE", help="Write every gate's verdict as JSON.")
    parser.addini("deteval_baselines", "The baselines' folder, relative to the rootdir.", default="reference_results")
    parser.addini("deteval_summary", "Whether a run closes with a table of the gates.", "bool", default=True)


def pytest_configure(config: pytest.Config) -> None:
    if (given := config.option.deteval_candidates) is not None:
        candidates, baselines = (config.invocation_params.dir / given).resolve(), baselines_folder(config).resolve()
        if candidates.is_relative_to(baselines):
            raise pytest.UsageError("--deteval-candidates must lie outside the baselines' folder.")
    for folder in ledger.image_folders(config):
        if not folder.is_dir():
            raise pytest.UsageError(f"--deteval-images: {folder} is not a folder.")
    if config.option.deteval_unused:
        from pytest_deteval.unused import UnusedBaselines

        config.pluginmanager.register(UnusedBaselines(config), _UNUSED)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Reporter(config), "deteval-reporter")


@pytest.fixture
def deteval_baseline(request: pytest.FixtureRequest) -> Baseline:
    """This test's baseline. Pass it to an assertion; `pytest --deteval-update` records it."""
    return Baseline.of(request.node)


@pytest.fixture(scope="session")
def deteval_examples(tmp_path_factory: pytest.TempPathFactory) -> "dict[str, Example]":
    """A small data set for every protocol, by name, each with example models and their golden results."""
    from pytest_deteval.examples import copied_to

    return copied_to(tmp_path_factory.mktemp("deteval_examples"))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.lower().endswith((".deteval.yaml", ".deteval.yml")):
        return None
    from pytest_deteval.gates import GateFile

    return GateFile.from_parent(parent, path=file_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    with ledger.kept_for(item):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup() -> Generator[None, None, None]:
    if test := ledger.current():
        test.restart()
    return (yield)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    if call.excinfo:
        _hide_frames_of_the_core(call.excinfo)
    report = yield
    test = ledger.current()
    if test is None or test.item is not item:
        return report
    # A test that is expected to fail describes a model that is known to be bad, even when an update lets it pass.
    test.passed &= report.passed and not hasattr(report, "wasxfail")
    test.failed |= report.failed
    if report.when == "teardown":
        if unused := item.config.pluginmanager.get_plugin(_UNUSED):
            unused.note_finished(test)
        if test.gates:
            _attach_record(test, report)
        # A result holds all its evidence, and must not outlive its test.
        test.restart()
    return report


def _hide_frames_of_the_core(raised: pytest.ExceptionInfo[BaseException]) -> None:
    """Bad input is no fault of the code that noticed it, and pages of that code would bury the message."""
    if (errors := sys.modules.get("deteval.errors")) and isinstance(raised.value, errors.InputError):
        for entry in raised.traceback:
            if (module := entry.frame.f_globals).get("__name__", "").startswith("deteval."):
                module["__tracebackhide__"] = lambda shown: shown and isinstance(shown.value, errors.InputError)


def _attach_record(test: ledger.Ledger, report: pytest.TestReport) -> None:
    """On the last report, because that is what xdist sends on and the JUnit file is written from."""
    import msgspec

    from deteval import InputError
    from pytest_deteval.report.junit import properties
    from pytest_deteval.updates import settle

    try:
        record = settle(test)
    except (InputError, OSError) as error:
        report.outcome, report.longrepr = "failed", f"A baseline could not be written: {error}"
        return
    if record.gates:
        setattr(report, _RECORD, msgspec.to_builtins(record))
        report.user_properties.extend(properties(record))
        if test.judged:
            from pytest_deteval.report.html.pytest_run import packed_exhibits

            setattr(report, _EXHIBITS, packed_exhibits(test, record.gates))


class _Reporter:
    """Gathers the records of all tests in the one process that reports."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.records: dict[str, object] = {}
        self.exhibits: dict[str, str] = {}
        self.failed: set[str] = set()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "setup":
            self.records.pop(report.nodeid, None)
        if report.failed:
            self.failed.add(report.nodeid)
        if hasattr(report, _RECORD):
            self.records[report.nodeid] = getattr(report, _RECORD)
        if hasattr(report, _EXHIBITS):
            self.exhibits[report.nodeid] = getattr(report, _EXHIBITS)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.failed.add(report.nodeid)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        options = self.config.option
        if options.deteval_markdown or options.deteval_json or options.deteval_html or options.deteval_candidates:
            from pytest_deteval.report.session import write_files

            write_files(session, self.records, self.exhibits, self.failed)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.records and self.config.getini("deteval_summary"):
            from pytest_deteval.report.session import write_summary

            write_summary(terminalreporter, self.records)
