"""From two inputs to a Result."""

from functools import partial
from typing import TYPE_CHECKING, Any

from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.diagnosis.misreading import diagnose, is_near_zero
from deteval.errors import warn_of
from deteval.files import PathLike
from deteval.protocols import find_protocol
from deteval.results.result import Result
from deteval.trial import Trial, given_predictions, given_truth

if TYPE_CHECKING:
    from concurrent.futures import Executor


def evaluate(
    protocol: str,
    ground_truth: GroundTruth | PathLike,
    predictions: Predictions | PathLike,
    *,
    executor: "Executor | None" = None,
    **options: Any,
) -> Result:
    """Scores predictions by a protocol's rules. Each input is a path or a loaded object.

    With an `executor`, its workers match the images or sequences, and the result has the same bits.
    """
    rules = find_protocol(protocol)
    parsed = rules.parse_options(options)
    if executor is not None:
        from deteval.sharding.executors import evaluate_on

        result = evaluate_on(executor, rules, parsed, ground_truth, predictions)
        warn_of(result.warnings)
        return result
    truth = given_truth(rules, parsed, ground_truth)
    trial = Trial(rules, parsed, truth, given_predictions(rules, parsed, truth, predictions))
    result = trial.run()
    if is_near_zero(result):
        result.diagnose = partial(diagnose, trial)
    warn_of(result.warnings)
    return result
