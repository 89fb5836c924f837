"""Finds baselines that no test owns. It lists only what is certain, and deletes nothing."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_deteval.baselines import Baseline, baselines_folder
from pytest_deteval.ledger import Ledger, shown_path

_WORKER_OUTPUT = "deteval_owners"


class UnusedBaselines:
    """Registered for `--deteval-unused`."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        # For each test collected, by its baselines' folder and stem: the files it checked, or None if it did not pass.
        self.owners: dict[str, dict[str, list[str] | None]] = {}

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        """This comes before -k and -m take their pick."""
        self._note(item, None)

    def note_finished(self, test: Ledger) -> None:
        self._note(test.item, [path.name for path in test.staged] if test.passed else None)

    def _note(self, item: pytest.Item, checked: list[str] | None) -> None:
        if item.path.is_relative_to(self.config.rootpath):
            baseline = Baseline.of(item)
            self.owners.setdefault(str(baseline.folder), {})[baseline.test_stem] = checked

    def pytest_sessionfinish(self) -> None:
        if hasattr(self.config, "workeroutput"):
            self.config.workeroutput[_WORKER_OUTPUT] = self.owners

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        for folder, tests in getattr(node, "workeroutput", {}).get(_WORKER_OUTPUT, {}).items():
            known = self.owners.setdefault(folder, {})
            known |= {stem: checked for stem, checked in tests.items() if known.get(stem) is None}

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        from deteval.errors import counted, printable
        from deteval.results.storage import evidence_files

        unused = list(self._unused())
        terminalreporter.write_sep("-", f"deteval: {counted(len(unused), 'unused baseline')}")
        for path in unused:
            for file in (path, *evidence_files(path)):
                terminalreporter.write_line(printable(shown_path(file, self.config)))

    def _unused(self) -> Iterator[Path]:
        root = baselines_folder(self.config)
        # These collect only a part of a file, so a test that was not seen may still exist.
        whole_files = not self.config.getoption("lf", False) and not any(
            "::" in argument for argument in self.config.args
        )
        for path in sorted(root.glob("*/**/*.json")):
            tests, stem = self.owners.get(str(path.parent)), path.stem.partition("@")[0]
            if tests is None:
                test_file = self.config.rootpath / path.parent.relative_to(root)
                unused = all(sibling.stem != test_file.name for sibling in test_file.parent.glob("*.*"))
            elif stem in tests:
                unused = (checked := tests[stem]) is not None and path.name not in checked
            else:
                unused = whole_files
            if unused:
                yield path
