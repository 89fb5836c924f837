"""The metrics: what each means, and its value under any weights."""

import math

import numpy as np

from deteval.data.arrays import Array, Flags, Floats, Indices
from deteval.data.evidence import Evidence
from deteval.kernels.miss_rates import sample_curve
from deteval.kernels.sums import weighted_sums
from deteval.protocols.base import Metric
from deteval.protocols.pedestrian.categories import FALSE_NAMES, GHOST, MISS_NAMES
from deteval.protocols.pedestrian.options import PedestrianOptions
from deteval.protocols.shared.ratios import ratio

# The benchmark's rounded figures, not exact powers of ten.
SAMPLED_FPPI = np.array([0.01, 0.0178, 0.0316, 0.0562, 0.1, 0.1778, 0.3162, 0.5623, 1.0])
# The original adds this to a category's miss rate and never takes it off, so such a metric runs up to 1.000001.
EPSILON = 1e-6

# In the order of the original's results.csv.
METRICS = {
    "LAMR": Metric("log-average miss rate, from 0.01 to 1 false positive per image", "lower"),
    "minMR": Metric("the least miss rate, at any score", "lower"),
    "FPPI": Metric("false positives per image where minMR is first reached", "lower", high=math.inf),
    **{
        f"{prefix}_{name}": Metric(f"log-average miss rate of {name}, against {axis}", "lower", high=1 + EPSILON)
        for prefix, axis in {"FLAMR": "all false positives", "FLAMRH": "ghost detections"}.items()
        for name in MISS_NAMES.values()
    },
    **{f"FLAMR_{name}": Metric(f"log-average miss rate, against {name}", "lower") for name in FALSE_NAMES.values()},
    **{
        f"CatFPPI_{name}": Metric(f"{name} per image where minMR is first reached", "lower", high=math.inf)
        for name in FALSE_NAMES.values()
    },
}
COUNTS = {
    "Missed": Metric.count("pedestrians not found at or above `score_threshold`", "lower"),
    **{f"Missed_{name}": Metric.count(f"Missed, of {name} alone", "lower") for name in MISS_NAMES.values()},
}


def members(evidence: Evidence) -> dict[int, Flags]:
    """The counted pedestrians behind each bit of `credits`: all of them, and then each category's, if it is known."""
    objects = evidence.tables["objects"]
    categories = MISS_NAMES if "category" in objects else {}
    return {0: np.ones(len(objects["unit"]), bool)} | {number: objects["category"] == number for number in categories}


def summarize(evidence: Evidence, options: PedestrianOptions, weights: Indices) -> dict[str, Array]:
    objects, curve = evidence.tables["objects"], evidence.tables["detections"]
    groups = np.column_stack(list(members(evidence).values()))
    categories = MISS_NAMES if "category" in objects else {}

    def total(rows: Flags) -> Floats:
        return weighted_sums(weights, objects["unit"], groups & rows[:, None])[:, 0]

    pedestrians = total(groups[:, 0])
    found, false = sample_curve(
        weights,
        curve["unit"],
        curve["score"],
        curve["kind"],
        1 + len(FALSE_NAMES),
        curve["credits"],
        groups.shape[1],
        np.append(SAMPLED_FPPI, np.inf),
    )
    miss_rate = 1 - ratio(found, pedestrians[:, None, None, :])
    sampled = miss_rate[:, :, :-1]
    fppi = np.where(pedestrians[:, :1] > 0, ratio(false, weights.sum(axis=1, keepdims=True)), np.nan)

    metrics = {"LAMR": _log_average(sampled[:, 0, :, 0]), "minMR": miss_rate[:, 0, -1, 0], "FPPI": fppi[:, 0]}
    for prefix, axis in {"FLAMR": 0, "FLAMRH": GHOST}.items():
        for number, name in categories.items():
            metrics[f"{prefix}_{name}"] = _log_average(sampled[:, axis, :, number] + EPSILON)
    metrics |= {f"FLAMR_{name}": _log_average(sampled[:, kind, :, 0]) for kind, name in FALSE_NAMES.items()}
    metrics |= {f"CatFPPI_{name}": fppi[:, kind] for kind, name in FALSE_NAMES.items()}
    if options.score_threshold is not None:
        missed = np.where(pedestrians > 0, total(objects["score"] < options.score_threshold), np.nan)
        metrics["Missed"] = missed[:, 0]
        metrics |= {f"Missed_{name}": missed[:, number] for number, name in categories.items()}
    return metrics


def _log_average(values: Floats) -> Floats:
    """The geometric mean of each row; 0 if any value is. Rounding must not take it out of the metric's range."""
    with np.errstate(divide="ignore"):
        mean = np.exp(np.log(np.ascontiguousarray(values)).mean(axis=1))
    within: Floats = np.clip(mean, values.min(axis=1), values.max(axis=1))
    return within
