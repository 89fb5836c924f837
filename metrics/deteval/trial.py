"""One pair of inputs under one protocol, from pairing them to their Result."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import CrowdingError, InputError
from deteval.files import PathLike
from deteval.protocols.base import Protocol
from deteval.protocols.shared.class_pairing import pair_classes
from deteval.protocols.shared.crowding import most_crowded
from deteval.protocols.shared.image_pairing import pair_entries
from deteval.results.result import Result
from deteval.results.signature import Signature


@dataclass(frozen=True, eq=False)
class Trial:
    """The inputs are as they were read or given."""

    rules: Protocol[Any]
    options: Any
    truth: GroundTruth
    predictions: Predictions

    def paired(self) -> Predictions:
        """Under the ground truth's image ids and classes. Every route to a score must lead through here."""
        predictions = pair_entries(self.truth, self.predictions)
        class_map = self.rules.class_map(self.truth, self.options)
        if class_map is not None or self.rules.tells_classes_apart(self.options):
            predictions = pair_classes(self.truth, predictions, class_map)
        return predictions

    def adapted(self) -> tuple[GroundTruth, Predictions]:
        """Both sides in the protocol's own terms."""
        return self.rules.adapt(self.truth, self.paired(), self.options)

    def run(self) -> Result:
        truth, predictions = self.adapted()
        doubts = [*truth.warnings, *predictions.warnings]
        try:
            evidence = self.rules.match(truth, predictions, self.options, doubts)
        except CrowdingError as error:
            raise CrowdingError(f"{error} {most_crowded(truth, predictions)}") from None
        doubts += self.rules.doubts(evidence, self.options)
        signature = Signature.for_truth(self.rules, self.options, truth)
        return Result.summarizing(evidence, signature, warnings=doubts)


def given_truth(rules: Protocol[Any], options: Any, given: GroundTruth | PathLike) -> GroundTruth:
    if isinstance(given, GroundTruth):
        return given
    return rules.read_ground_truth(as_path(given, "ground_truth", GroundTruth), options)


def given_predictions(
    rules: Protocol[Any], options: Any, truth: GroundTruth, given: Predictions | PathLike
) -> Predictions:
    if isinstance(given, Predictions):
        return given
    return rules.read_predictions(as_path(given, "predictions", Predictions), truth, options)


def as_path(given: object, argument: str, loaded: type) -> Path:
    if isinstance(given, str | os.PathLike):
        return Path(given)
    mend = f"See {loaded.__name__}.from_images, from_table and from_arrays."
    if isinstance(given, GroundTruth | Predictions):
        mend = "The two arguments are swapped: ground truth comes first."
    raise InputError(f"`{argument}` is a {type(given).__name__}, not a path or a {loaded.__name__}. {mend}")
