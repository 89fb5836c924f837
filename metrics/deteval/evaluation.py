"""From two inputs to a Result."""

import os
import warnings
from pathlib import Path
from typing import Any

from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError, InputWarning
from deteval.files import PathLike
from deteval.protocols import find_protocol
from deteval.results.result import Result
from deteval.results.signature import Signature


def evaluate(
    protocol: str, ground_truth: GroundTruth | PathLike, predictions: Predictions | PathLike, **options: Any
) -> Result:
    """Scores predictions by a protocol's rules. Each input is a path or a loaded object."""
    rules = find_protocol(protocol)
    parsed = rules.parse_options(options)
    truth = ground_truth
    if not isinstance(truth, GroundTruth):
        truth = rules.read_ground_truth(_as_path(truth, "ground_truth", GroundTruth), parsed)
    if not isinstance(predictions, Predictions):
        predictions = rules.read_predictions(_as_path(predictions, "predictions", Predictions), truth, parsed)

    truth, predictions = rules.adapt(truth, predictions, parsed)
    doubts = [*truth.warnings, *predictions.warnings]
    evidence = rules.match(truth, predictions, parsed, doubts)
    signature = Signature.of(rules, parsed, rules.digest(truth, parsed))
    for doubt in doubts:
        warnings.warn(doubt, InputWarning, stacklevel=2)
    return Result.summarizing(evidence, signature, warnings=doubts)


def _as_path(given: object, argument: str, loaded: type) -> Path:
    if isinstance(given, str | os.PathLike):
        return Path(given)
    swapped = isinstance(given, GroundTruth | Predictions)
    mend = (
        "The two arguments are swapped: ground truth comes first." if swapped else f"See {loaded.__name__}.from_arrays."
    )
    raise InputError(f"`{argument}` is a {type(given).__name__}, not a path or a {loaded.__name__}. {mend}")
