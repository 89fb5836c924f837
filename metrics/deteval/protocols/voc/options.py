"""The options of Pascal VOC."""

import math
from typing import Annotated

import msgspec

from deteval.data.keys import ascending
from deteval.errors import InputError
from deteval.protocols.shared.box_inputs import BoxInputOptions


class VocOptions(BoxInputOptions, kw_only=True):
    interpolation: str | int = "all"
    iou_threshold: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.5
    classes: Annotated[tuple[int | str, ...], msgspec.Meta(min_length=1)] | None = None
    score_threshold: float = 0.5

    def __post_init__(self) -> None:
        # Two spellings of one setting must give one signature.
        self.interpolation = str(self.interpolation)
        self.classes = self.classes and tuple(sorted(set(self.classes), key=ascending))
        if self.interpolation not in ("all", "11"):
            raise InputError(
                f"The option interpolation={self.interpolation!r} of voc: choose 'all' (VOC 2010 and later) or '11' "
                "(VOC 2007)."
            )
        if not math.isfinite(self.score_threshold):
            raise InputError(f"The option score_threshold={self.score_threshold} of voc is not a finite number.")
