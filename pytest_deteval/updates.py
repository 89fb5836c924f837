"""Settles a finished test: writes the baselines and candidates that it has earned."""

from pytest_deteval.baselines import baselines_folder
from pytest_deteval.candidates import candidates_folder
from pytest_deteval.ledger import Ledger
from pytest_deteval.verdicts import TestRecord


def settle(test: Ledger) -> TestRecord:
    """Every test has files of its own, so xdist's workers can each write theirs."""
    # A failure that the test expected, and caught, is no news.
    reported = [gate for gate in test.gates if not (gate.failed and test.passed)]
    record = TestRecord(test=test.name, passed=not test.failed, gates=reported)
    config = test.item.config
    for path, (result, gates) in test.staged.items():
        name = path.relative_to(baselines_folder(config)).as_posix()
        failed = any(gate.failed for gate in gates)
        raises_it = any(gate.has_improved for gate in gates) and not any(gate.has_worsened for gate in gates)
        if path in test.contested:
            continue
        if test.mode == "update" or (test.mode == "ratchet" and raises_it):
            if not test.passed:
                record.baselines[name] = "left as it was, as its test did not pass"
                continue
            before = path.read_bytes() if path.is_file() else None
            result.save(path)
            record.baselines[name] = (
                "recorded" if before is None else "unchanged" if path.read_bytes() == before else "updated"
            )
        elif (folder := candidates_folder(config)) and ((failed and test.failed) or (raises_it and test.passed)):
            result.save(folder / name)
            record.candidates.append(name)
    return record
