"""Settles a finished test: writes the baselines and candidates that it has earned."""

from pathlib import Path

from deteval import Result
from pytest_deteval.baselines import baselines_folder
from pytest_deteval.candidates import candidates_folder
from pytest_deteval.ledger import Ledger
from pytest_deteval.verdicts import TestRecord, raise_their_baseline


def settle(test: Ledger) -> TestRecord:
    """Every test has files of its own, so xdist's workers can each write theirs."""
    # A failure that the test expected, and caught, is no news.
    reported = [gate for gate in test.gates if not (gate.failed and test.passed)]
    record = TestRecord(test=test.name, passed=not test.failed, gates=reported)
    config = test.item.config
    for path, (result, gates) in test.staged.items():
        if path in test.contested:
            continue
        name = path.relative_to(baselines_folder(config)).as_posix()
        failed, raises_it = any(gate.failed for gate in gates), raise_their_baseline(gates)
        if test.mode == "update" or (test.mode == "ratchet" and raises_it):
            record.baselines[name] = _save(result, path) if test.passed else "left as it was, as its test did not pass"
        elif (folder := candidates_folder(config)) and ((failed and test.failed) or (raises_it and test.passed)):
            result.save(folder / name)
            record.candidates.append(name)
    return record


def _save(result: Result, path: Path) -> str:
    """Says what that did to the file."""
    before = path.read_bytes() if path.is_file() else None
    result.save(path)
    return "recorded" if before is None else "unchanged" if path.read_bytes() == before else "updated"
