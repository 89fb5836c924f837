"""Names the image or frame behind a `CrowdingError`, which kernels cannot."""

import numpy as np

from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions


def most_crowded(truth: GroundTruth, predictions: Predictions) -> str:
    places = []
    for side, unit in ((truth, truth.unit), (predictions, predictions.unit.codes)):
        if len(unit):
            frame = np.zeros(len(unit), np.int64) if side.frame is None else side.frame
            _, first, counts = np.unique(np.column_stack([unit, frame]), axis=0, return_index=True, return_counts=True)
            places.append(f"{counts.max():,} boxes from {side.source.locate(int(first[counts.argmax()]))} on")
    where = f"The most crowded has {', and '.join(places)}. " if places else ""
    return f"{where}Check the image ids or frame numbers, suppress duplicates, or cut the image into tiles."
