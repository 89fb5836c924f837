"""A report for a pull-request comment or a step summary."""

import re
from collections.abc import Iterator, Sequence

from deteval.errors import counted, printable
from pytest_deteval.report.failure import failure_text
from pytest_deteval.report.tables import checks_table
from pytest_deteval.report.terminal import merged
from pytest_deteval.verdicts import TestRecord

# GitHub refuses a comment of more than 65,536 characters.
LONGEST = 60_000


def markdown_report(
    records: Sequence[TestRecord], other_failures: Sequence[str] = (), *, run_passed: bool = True
) -> str:
    """`other_failures` are the tests that failed before any gate, as on bad input."""
    failed = [record for record in records if not record.passed]
    if failed or other_failures or not run_passed:
        verdict = (
            f"{counted(len(failed) + len(other_failures), 'test')} failed"
            if failed or other_failures
            else "the run did not finish"
        )
        heading = f"❌ deteval: {verdict}"
    else:
        heading = f"✅ deteval: {counted(len(records), 'test')} passed" if records else "⚠️ deteval: no gate ran"
    sections = [f"## {heading}"]
    if other_failures:
        listed = [f"- {_code(name)}" for name in other_failures[:20]] + ["- ..."] * (len(other_failures) > 20)
        sections.append("Failed without reaching a gate (see the log):\n\n" + "\n".join(listed))
    room = LONGEST - sum(map(len, sections))
    ordered = failed + [record for record in records if record.passed]
    for done, record in enumerate(ordered):
        section = "\n\n".join(_test(record))
        if (room := room - len(section) - 2) < 0:
            sections.append(f"And {counted(len(ordered) - done, 'more test')}, for which there is no room here.")
            break
        sections.append(section)
    return "\n\n".join(sections) + "\n"


def _test(record: TestRecord) -> Iterator[str]:
    yield f"### {'✅' if record.passed else '❌'} {_code(record.test)}"
    for gate in merged(record.gates):
        if gate.checks:
            yield _code(gate.title)
            yield checks_table(gate, "pipe", verbose=False, escape=lambda name: _code(name).replace("|", "\\|"))
    for gate in record.gates:
        if gate.failed:
            yield _block(failure_text(gate, verbose=False))
    if not record.passed and not any(gate.failed for gate in record.gates):
        yield "The gates above held, but the test failed: see the log."
    for name, outcome in record.baselines.items():
        yield f"Baseline {_code(name)}: {outcome}."


def _code(text: str) -> str:
    """Only in a code span does a name stay text on GitHub, with no links, mentions or emoji made of it."""
    fence = _fence(text, 1)
    return f"{fence} {printable(text)} {fence}" if "`" in text else f"`{printable(text)}`"


def _block(text: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
