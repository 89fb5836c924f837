"""What the tools need of their input, and the order in which they take it."""

import math
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Floats, Indices, Integers
from deteval.data.keys import factorize_frames
from deteval.data.masks import Masks
from deteval.data.predictions import Predictions
from deteval.data.selection import predicted_rows
from deteval.errors import InputError

MIN_CONFIDENCE = 0.2


@dataclass(frozen=True, eq=False)
class Detections:
    sequence: Indices
    frame: Integers
    label: Indices
    confidence: Floats
    masks: Masks

    @classmethod
    def of(cls, predictions: Predictions) -> "Detections":
        frame, label, scores, masks = predictions.frame, predictions.label, predictions.scores, predictions.masks
        if frame is None or label is None or scores is None or masks is None:
            raise InputError(f"{predictions.source.name}: this needs sequences=, frames=, labels=, scores= and masks=.")
        return cls(predictions.unit.codes, frame, label.codes, scores, masks)

    def frames(self) -> Indices:
        """Each row's frame, numbered through all sequences."""
        return factorize_frames(self.sequence, self.frame)[2]

    def by_class(self) -> Array:
        """The rows by sequence, by class in the order of first appearance, and by frame."""
        key = self.sequence.astype(np.int64) * (int(self.label.max(initial=0)) + 1) + self.label
        _, first, kind = np.unique(key, return_index=True, return_inverse=True)
        return np.lexsort((self.frame, first[kind], self.sequence))

    def above(self, min_confidence: float) -> Array:
        """Those of `by_class` that are more confident."""
        if math.isnan(min_confidence):
            raise InputError("`min_confidence` is NaN; give a number.")
        order = self.by_class()
        rows: Array = order[self.confidence[order] > min_confidence]
        return rows


def threshold(detections: Predictions, min_confidence: float = MIN_CONFIDENCE) -> Predictions:
    """Keeps the masks whose confidence is above `min_confidence`."""
    return predicted_rows(detections, Detections.of(detections).above(min_confidence))
