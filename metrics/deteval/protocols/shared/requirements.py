"""The columns that the protocols for images need of their inputs."""

import numpy as np

from deteval.data.arrays import Floats
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError


def require_images(protocol: str, *sides: GroundTruth | Predictions) -> None:
    for side in sides:
        if side.frame is not None:
            raise InputError(f"{side.source.name}: {protocol} scores images, not sequences: pass image_ids=.")


def required_scores(protocol: str, predictions: Predictions) -> Floats:
    if predictions.scores is None and len(predictions):
        raise InputError(
            f"{predictions.source.name}: {protocol} ranks detections by score: pass scores=, an array to from_arrays "
            "or the score file of a cascade file."
        )
    return np.zeros(0) if predictions.scores is None else predictions.scores
