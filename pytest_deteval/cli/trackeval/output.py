"""Prints a sheet, and writes it as TrackEval's summary, details and plots."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

import click
import numpy as np
from tabulate import tabulate

from deteval.errors import printable
from deteval.files import write_atomically
from deteval.protocols.tracking.hota import THRESHOLDS
from pytest_deteval.cli.spreadsheets import csv_bytes, never_a_formula
from pytest_deteval.cli.trackeval.flags import Flags
from pytest_deteval.cli.trackeval.sheets import COMBINED, COUNTS, DETAILED_FIELDS, SUMMARY_FIELDS, Row, Sheet

_PERCENTS = [round(100 * threshold) for threshold in THRESHOLDS.tolist()]


def is_reported(sheet: Sheet, flags: Flags) -> bool:
    return flags.output_empty_classes or bool(sheet.combined["Dets"] > 0)


def print_sheet(sheet: Sheet, title: str, families: Collection[str], flags: Flags) -> None:
    rows = [] if flags.print_only_combined else [(name, sheet.row(index)) for index, name in enumerate(sheet.sequences)]
    for family, fields in SUMMARY_FIELDS.items():
        if family in (*families, "Count"):
            names = fields.split()
            cells = [[name, *_summary(row, names)] for name, row in [*rows, (COMBINED, sheet.combined)]]
            print_table([f"{family}: {title}-{sheet.name}", *names], cells)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    cells = [list(map(printable, row)) for row in (headers, *rows)]
    click.echo("\n" + tabulate(cells, tablefmt="plain", disable_numparse=True))


def write_sheet(sheet: Sheet, title: str, families: Collection[str], folder: Path, flags: Flags) -> None:
    if flags.output_summary:
        names = _fields(SUMMARY_FIELDS, families)
        _write_rows(folder / f"{sheet.name}_summary.txt", [names, _summary(sheet.combined, names)], " ")
    if flags.output_detailed:
        names = _fields(DETAILED_FIELDS, families)
        header = [column for name in names for column in _columns(name, sheet.combined)]
        rows = [
            [name, *cells] for name, cells in zip([*sheet.sequences, COMBINED], _details(sheet, names), strict=True)
        ]
        write_csv(folder / f"{sheet.name}_detailed.csv", [["seq", *header], *rows])
    if flags.plot_curves and "HOTA" in families:
        from pytest_deteval.report.plots.hota import plot_hota
        from pytest_deteval.report.plots.style import save_figure

        figure = plot_hota(f"{title} - {sheet.name}", sheet.combined)
        for suffix in ("png", "pdf"):
            save_figure(figure, folder / f"{sheet.name}_plot.{suffix}")


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Each row begins with a name."""
    _write_rows(path, ([never_a_formula(str(name)), *cells] for name, *cells in rows), ",")


def _write_rows(path: Path, rows: Iterable[Sequence[object]], delimiter: str) -> None:
    write_atomically(path, csv_bytes(rows, delimiter=delimiter, line_end="\r\n"))


def _fields(by_family: Mapping[str, str], families: Collection[str]) -> list[str]:
    return [name for family, names in by_family.items() if family in (*families, "Count") for name in names.split()]


def _summary(row: Row, names: Sequence[str]) -> list[str]:
    return [str(int(row[name])) if name in COUNTS else f"{100 * row[name].mean():1.5g}" for name in names]


def _columns(name: str, row: Row) -> list[str]:
    return [f"{name}___{suffix}" for suffix in (*_PERCENTS, "AUC")] if row[name].ndim else [name]


def _details(sheet: Sheet, names: Sequence[str]) -> list[list[str]]:
    """Equal rows are worded once: most classes are absent from most sequences."""
    contents = [row.tobytes() for row in np.column_stack([sheet.fields[name] for name in names])]
    distinct = {content: index for index, content in enumerate(contents)}
    worded = {content: _detailed_row(sheet.row(index), names) for content, index in distinct.items()}
    return [worded[content] for content in contents]


def _detailed_row(row: Row, names: Sequence[str]) -> list[str]:
    cells: list[float] = []
    for name in names:
        value = row[name].tolist()
        cells += [*value, fmean(value)] if row[name].ndim else [int(value) if name in COUNTS else value]
    return list(map(str, cells))
