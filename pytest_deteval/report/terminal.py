"""The summary that closes a pytest run."""

import textwrap
from collections.abc import Iterator, Sequence

from deteval.errors import counted, printable
from pytest_deteval.report.tables import checks_table
from pytest_deteval.verdicts import Gate, TestRecord, raise_their_baseline


def summary_lines(records: Sequence[TestRecord], *, verbose: bool) -> Iterator[str]:
    for record in records:
        yield printable(record.test)
        for gate in merged(record.gates):
            lines = [printable(gate.title)]
            lines += (
                [f"FAILED: {printable(gate.problem)}"]
                if gate.problem
                else checks_table(gate, "plain", verbose=verbose).splitlines()
            )
            yield from textwrap.indent("\n".join(lines), "  ").splitlines()
        for name, outcome in record.baselines.items():
            yield f"  baseline {printable(name)}: {outcome}"
    if raisable := sum(map(can_be_raised, records)):
        yield f"The baseline can be raised for {counted(raisable, 'test')}: pytest --deteval-ratchet"
    if candidates := sum(len(record.candidates) for record in records):
        yield f"Left {counted(candidates, 'candidate baseline')} for `deteval accept`."


def can_be_raised(record: TestRecord) -> bool:
    stored = [gate for gate in record.gates if gate.command.startswith("pytest")]
    return raise_their_baseline(stored) and record.passed and not record.baselines


def merged(gates: Sequence[Gate]) -> list[Gate]:
    """Assertions on one result in a row make one table."""
    tables: list[Gate] = []
    for gate in gates:
        if tables and tables[-1].title == gate.title and not (gate.problem or tables[-1].problem):
            tables[-1].checks += gate.checks
        else:
            tables.append(
                Gate(title=gate.title, signature=gate.signature, checks=list(gate.checks), problem=gate.problem)
            )
    return tables
