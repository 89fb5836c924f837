"""From two inputs to a Result."""

import os
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.diagnosis.misreading import diagnose, is_near_zero
from deteval.errors import InputError, InputWarning
from deteval.files import PathLike
from deteval.protocols import find_protocol
from deteval.results.result import Result
from deteval.trial import Trial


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

    trial = Trial(rules, parsed, truth, predictions)
    result = trial.run()
    if is_near_zero(result):
        result.diagnose = partial(diagnose, trial)
    for doubt in result.warnings:
        warnings.warn(doubt, InputWarning, stacklevel=2)
    return result


def warn_of_misreading(*results: Result) -> None:
    for result in results:
        for finding in result.diagnosis:
            warnings.warn(finding, InputWarning, stacklevel=2)


def _as_path(given: object, argument: str, loaded: type) -> Path:
    if isinstance(given, str | os.PathLike):
        return Path(given)
    mend = f"See {loaded.__name__}.from_images, from_table and from_arrays."
    if isinstance(given, GroundTruth | Predictions):
        mend = "The two arguments are swapped: ground truth comes first."
    raise InputError(f"`{argument}` is a {type(given).__name__}, not a path or a {loaded.__name__}. {mend}")
