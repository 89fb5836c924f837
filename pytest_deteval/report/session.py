"""Hands the records of a pytest run to each report, in an order that does not depend on who ran what."""

import sys
from collections.abc import Mapping, Set
from typing import Any

import msgspec
import pytest

from deteval.files import write_atomically
from pytest_deteval.candidates import candidates_folder, write_manifest
from pytest_deteval.report.json_report import json_report
from pytest_deteval.report.markdown import markdown_report
from pytest_deteval.report.terminal import summary_lines
from pytest_deteval.verdicts import TestRecord


def write_summary(terminal: Any, plain_records: Mapping[str, object]) -> None:
    terminal.write_sep("=", "deteval")
    for line in summary_lines(_records(plain_records), verbose=terminal.verbosity > 0):
        terminal.write_line(line, red="FAILED" in line)


def write_files(
    session: pytest.Session, plain_records: Mapping[str, object], exhibits: Mapping[str, str], failed: Set[str]
) -> None:
    config, records, others = session.config, _records(plain_records), sorted(failed - plain_records.keys())
    start, run_passed = config.invocation_params.dir, session.exitstatus == pytest.ExitCode.OK
    try:
        if name := config.option.deteval_markdown:
            write_atomically(start / name, markdown_report(records, others, run_passed=run_passed).encode())
        if name := config.option.deteval_json:
            write_atomically(start / name, json_report(records, others, run_passed=run_passed))
        if name := config.option.deteval_html:
            from pytest_deteval.report.html.page import html_report
            from pytest_deteval.report.html.pytest_run import unpacked_exhibits

            page = html_report(records, unpacked_exhibits(exhibits), others, run_passed=run_passed)
            write_atomically(start / name, page)
        if folder := candidates_folder(config):
            left = [candidate for record in records for candidate in record.candidates]
            write_manifest(folder, str(config.getini("deteval_baselines")), left)
    except OSError as error:
        print(f"\ndeteval: a report could not be written: {error}", file=sys.stderr)
        session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR


def _records(plain_records: Mapping[str, object]) -> list[TestRecord]:
    return sorted(msgspec.convert(list(plain_records.values()), list[TestRecord]), key=lambda record: record.test)
