"""Reports a RobMOTS result as TrackEval does: a sheet for each benchmark and class, and the final table."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from deteval import Result
from deteval.data.evidence import Evidence
from deteval.protocols.robmots.rules import ALL
from deteval.protocols.robmots.summary import benchmarks
from deteval.protocols.tracking.hota import MAIN_METRICS
from deteval.protocols.tracking.masks.by_class import by_sequence
from pytest_deteval.cli.trackeval.output import print_table, write_csv
from pytest_deteval.cli.trackeval.sheets import Sheet, class_average, sheet_of

CLASS_AVERAGED, POOLED = "cls_comb_cls_av", "cls_comb_det_av"
COMBINATIONS = (ALL, CLASS_AVERAGED, POOLED)
_KINDS = {"f": "", "c": "c_", "d": "d_"}


def sheets(evidence: Evidence) -> Iterator[tuple[str, Sheet]]:
    """Each with the name of its benchmark."""
    for benchmark in benchmarks(evidence):
        own = evidence.select(benchmark.units)
        sequences = [str(name).removeprefix(f"{benchmark.name}/") for name in own.units.ids]
        combined, sums = [], []
        for label in range(benchmark.classes.start, benchmark.classes.stop):
            totals = by_sequence(own, label)
            sheet = sheet_of(evidence.classes[label].partition("/")[2], sequences, totals)
            combined.append(sheet.combined)
            sums.append({name: values.sum(axis=0) for name, values in totals.items()})
            yield benchmark.name, sheet
        yield benchmark.name, sheet_of(ALL, None, by_sequence(own, benchmark.agnostic))
        if combined:
            yield benchmark.name, class_average(CLASS_AVERAGED, combined)
            by_class = {name: np.array([row[name] for row in sums]) for name in sums[0]}
            yield benchmark.name, sheet_of(POOLED, None, by_class)


def write_final_results(result: Result, split: str, order: list[str], path: Path) -> None:
    columns = {f"{kind}___{name}": prefix + name for kind, prefix in _KINDS.items() for name in MAIN_METRICS}
    rows = [[title, *(result[name + part] for name in columns.values())] for title, part in _parts(order).items()]
    write_csv(path, [[split, *columns], *rows])


def print_final_results(result: Result, title: str, order: list[str]) -> None:
    names = [*MAIN_METRICS, "c_HOTA", "d_HOTA"]
    rows = [[row, *(f"{100 * result[name + part]:.3f}" for name in names)] for row, part in _parts(order).items()]
    print_table([f"Final results: {title}", *names], rows)


def _parts(order: list[str]) -> dict[str, str]:
    return {"overall": ""} | {benchmark: f"/{benchmark}" for benchmark in order}
