"""CSV files, and keeping users' text from running when a spreadsheet opens one."""

import csv
import io
from collections.abc import Iterable


def csv_bytes(rows: Iterable[Iterable[object]], *, delimiter: str = ",", line_end: str = "\n") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=line_end).writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")


def never_a_formula(text: str, guard: str = "'") -> str:
    """`guard` goes in front of text that a spreadsheet would run."""
    return guard + text if text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@")) else text
