"""What the running test's assertions have found, kept until pytest knows whether the test passed."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pytest

from pytest_deteval.baselines import names_in_file

if TYPE_CHECKING:
    from deteval import Result
    from pytest_deteval.verdicts import Gate


class Staged(NamedTuple):
    result: "Result"
    gates: list["Gate"]


class Judged(NamedTuple):
    gate: "Gate"
    result: "Result"
    baseline: "Result | None"


class Ledger:
    def __init__(self, item: pytest.Item) -> None:
        self.item = item
        self.restart()

    def restart(self) -> None:
        """A rerun starts afresh: nothing of a failed attempt may be recorded."""
        self.gates: list[Gate] = []
        self.judged: list[Judged] = []  # only for the HTML report, since results are large
        self.staged: dict[Path, Staged] = {}
        self.contested: set[Path] = set()
        self.passed = True
        self.failed = False

    @property
    def mode(self) -> str:
        """One of check, update and ratchet. Given both flags, the one that accepts less applies."""
        options = self.item.config.option
        return "ratchet" if options.deteval_ratchet else "update" if options.deteval_update else "check"

    @property
    def verbose(self) -> bool:
        return int(self.item.config.getoption("verbose")) > 0

    @property
    def name(self) -> str:
        return "::".join([self.shown(self.item.path), *names_in_file(self.item)])

    @property
    def update_command(self) -> str:
        return f"pytest --deteval-update {quoted_test(self.name, on_windows=os.name == 'nt')}"

    def shown(self, path: Path) -> str:
        return shown_path(path, self.item.config)

    def note(self, gate: "Gate", result: "Result", baseline: "Result | None") -> None:
        self.gates.append(gate)
        if self.item.config.option.deteval_html:
            self.judged.append(Judged(gate, result, baseline))

    def stage(self, path: Path, result: "Result", gate: "Gate") -> bool:
        """False if the test has offered another result for this baseline."""
        staged = self.staged.setdefault(path, Staged(result, []))
        staged.gates.append(gate)
        if staged.result != result:
            self.contested.add(path)
        return path not in self.contested


def quoted_test(name: str, *, on_windows: bool) -> str:
    """No one quoting makes these marks safe in both cmd and PowerShell, so there the name stops short of them."""
    if not on_windows:
        return shlex.quote(name)
    while re.search(r'["$%!`\u201c-\u201e]', name):
        name = name.rpartition("[" if "[" in name else "/")[0] or "."
    return f'"{name}"'


def shown_path(path: Path, config: pytest.Config) -> str:
    """As seen from where pytest was started."""
    start = config.invocation_params.dir
    return Path(os.path.relpath(path, start) if path.anchor == start.anchor else path).as_posix()


def image_folders(config: pytest.Config) -> list[Path]:
    return [config.invocation_params.dir / folder for folder in config.option.deteval_images]


# A stack, since a test may itself run pytest.
_running: list[Ledger] = []


def current() -> Ledger | None:
    return _running[-1] if _running else None


@contextmanager
def kept_for(item: pytest.Item) -> Iterator[None]:
    _running.append(Ledger(item))
    try:
        yield
    finally:
        _running.pop()
