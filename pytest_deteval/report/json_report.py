"""Every verdict as one JSON object."""

from collections.abc import Sequence

import msgspec

from pytest_deteval.verdicts import TestRecord

FORMAT = 1


def json_report(records: Sequence[TestRecord], other_failures: Sequence[str] = (), *, run_passed: bool = True) -> bytes:
    """Undefined is null."""
    passed = run_passed and not other_failures and all(record.passed for record in records)
    report = {"format": FORMAT, "passed": passed, "tests": records, "other_failures": other_failures}
    return msgspec.json.format(msgspec.json.encode(report)) + b"\n"
