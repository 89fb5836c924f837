"""VmAP under each set criterion, for several detectors."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError, InputWarning
from deteval.files import PathLike
from deteval.protocols.video.options import Criterion
from deteval.protocols.video.sets import with_sets
from deteval.video.steps import PROTOCOL, load_inputs, load_truth, score

MIN_SCORE = 0.1
COLUMNS: Mapping[str, Criterion] = {"VmAPl": "location", "VmAPa": "appearance", "VmAPal": "both", "VmAPt": "time"}


@dataclass(frozen=True)
class CriteriaRow:
    detector: str
    metrics: Mapping[str, float]  # mAP, and then the paper's name for VmAP under each criterion


def compare_criteria(
    ground_truth: GroundTruth | PathLike, detectors: Mapping[str, Predictions | PathLike], **options: Any
) -> list[CriteriaRow]:
    """`options` are the protocol's. Without `images`, the two criteria that need them are NaN."""
    if "set_criterion" in options:
        raise InputError("This table has a column for each criterion. Leave out the option `set_criterion`.")
    parsed = PROTOCOL.parse_options({"min_score": MIN_SCORE} | options)
    truth = load_truth(ground_truth, parsed)
    by_column = {name: msgspec.structs.replace(parsed, set_criterion=criterion) for name, criterion in COLUMNS.items()}
    if parsed.images is None:
        warnings.warn("VmAPa and VmAPal need the option `images`, and are left undefined.", InputWarning, stacklevel=2)
        del by_column["VmAPa"], by_column["VmAPal"]
    alone = load_inputs(truth, None, parsed)
    objects = {name: with_sets(alone, own).objects for name, own in by_column.items()}

    rows = []
    for detector, predictions in detectors.items():
        inputs = load_inputs(truth, predictions, parsed)
        results = {name: score(replace(inputs, objects=objects[name]), own) for name, own in by_column.items()}
        values = {name: results[name]["VmAP"] if name in results else float("nan") for name in COLUMNS}
        rows.append(CriteriaRow(detector, {"mAP": results["VmAPl"]["mAP"]} | values))
    return rows
