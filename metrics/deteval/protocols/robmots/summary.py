"""From classes to benchmarks to the final score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from deteval.data.arrays import Flags, Floats, Indices
from deteval.data.evidence import Evidence
from deteval.protocols.base import Metric
from deteval.protocols.robmots.rules import RobMotsOptions, benchmarks_of
from deteval.protocols.shared.ratios import mean_of_defined
from deteval.protocols.tracking import clear, hota, identity, scoring
from deteval.protocols.tracking.masks import by_class

# Beside the ones with a final score, these too are given over classes, as c_ and d_.
_ALSO_COMBINED = ("MOTA", "IDF1", "IDSW", "Dets", "GT_Dets", "J&F", "J-Mean", "F-Mean", "AP_all", "AR_all")


@dataclass(frozen=True, eq=False)
class Benchmark:
    name: str
    units: Flags
    classes: slice  # its labels, but for the last
    agnostic: int  # that one: `all`


def benchmarks(evidence: Evidence) -> list[Benchmark]:
    """Those that have any sequence here, which in a slice may be few."""
    of_unit = np.array(benchmarks_of(evidence.units))
    found = []
    for name in np.unique(of_unit).tolist():
        labels = [label for label, part in enumerate(evidence.classes) if part.startswith(f"{name}/")]
        found.append(Benchmark(name, of_unit == name, slice(labels[0], labels[-1]), labels[-1]))
    return found


def class_metrics(options: RobMotsOptions) -> dict[str, Metric]:
    return hota.METRICS | clear.METRICS | identity.METRICS | scoring.COUNTS | options.requested_metrics()


def metrics(options: RobMotsOptions) -> dict[str, Metric]:
    declared = class_metrics(options)
    for name in _combined_names(declared):
        metric = declared[name]
        declared[f"c_{name}"] = replace(metric, meaning=f"{metric.meaning}, over the listed classes")
        declared[f"d_{name}"] = replace(metric, meaning=f"{metric.meaning}, with all classes as one")
    return declared


def summarize(evidence: Evidence, options: RobMotsOptions, weights: Indices) -> dict[str, Floats]:
    declared, present = class_metrics(options), benchmarks(evidence)
    figures = {name: values for name, values in by_class.figures(evidence, weights).items() if name in declared}
    for benchmark in present:
        undrawn = ~weights[:, benchmark.units].any(axis=1)
        for values in figures.values():
            values[undrawn, benchmark.classes.start : benchmark.agnostic + 1] = np.nan

    final, averaged, agnostic = {}, {}, {}
    for name in _combined_names(declared):
        c = np.column_stack([by_class.combined(figures[name][:, each.classes], declared[name]) for each in present])
        d = figures[name][:, [each.agnostic for each in present]]
        averaged[f"c_{name}"], agnostic[f"d_{name}"] = c, d
        if name in hota.MAIN_METRICS:
            final[name] = np.sqrt(c * d)
    by_benchmark, every = final | averaged | agnostic, metrics(options)
    # Overall, the final score is the mean of the benchmarks' own, and not the root of the two overall figures.
    found = {name: by_class.combined(values, every[name]) for name, values in by_benchmark.items()}
    for index, benchmark in enumerate(present):
        found |= {f"{name}/{benchmark.name}": values[:, index] for name, values in by_benchmark.items()}
        for label in range(benchmark.classes.start, benchmark.agnostic + 1):
            found |= {f"{name}/{evidence.classes[label]}": values[:, label] for name, values in figures.items()}
    return found


def curves(evidence: Evidence) -> dict[str, Floats]:
    """Class-averaged and class-agnostic HOTA by threshold, each as a mean over the benchmarks."""
    scores = hota.curves(scoring.pooled(evidence, evidence.once_each))["HOTA"].T
    present = benchmarks(evidence)
    return {
        "c_HOTA": mean_of_defined(np.column_stack([mean_of_defined(scores[:, each.classes]) for each in present])),
        "d_HOTA": mean_of_defined(scores[:, [each.agnostic for each in present]]),
    }


def _combined_names(declared: Mapping[str, Metric]) -> list[str]:
    return [name for name in (*hota.MAIN_METRICS, *_ALSO_COMBINED) if name in declared]
