"""EvalLocalization's two thresholds. Both must be exceeded, not just reached."""

import math
from typing import Annotated

import msgspec

from deteval.protocols.shared.box_inputs import BoxInputOptions
from deteval.protocols.shared.options import require_finite_threshold


class LocalizationOptions(BoxInputOptions, kw_only=True):
    score_threshold: float = 0.5
    overlap_threshold: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.5

    def __post_init__(self) -> None:
        require_finite_threshold(self.score_threshold, "localization")

    @property
    def least_overlap(self) -> float:
        return math.nextafter(self.overlap_threshold, math.inf)

    def least_score(self, scored: bool) -> float:
        """Without scores every detection counts, under the stand-in score 0."""
        return math.nextafter(self.score_threshold, math.inf) if scored else 0.0
