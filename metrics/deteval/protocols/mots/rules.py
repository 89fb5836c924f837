"""Which rows MOTSChallenge and KITTI-MOTS score."""

from typing import Literal

import numpy as np

from deteval.data.arrays import Indices
from deteval.data.catalog import Units
from deteval.data.ground_truth import GroundTruth
from deteval.formats.mots import CAR, CLASS_NAMES, IGNORE_REGION, PEDESTRIAN
from deteval.protocols.tracking.masks.batches import Batch
from deteval.protocols.tracking.masks.protocol import MaskOptions, Rules
from deteval.protocols.tracking.masks.roles import EVERY_CLASS, UNSCORED, Members, Numbering, Roles


class MotsOptions(MaskOptions, kw_only=True):
    benchmark: Literal["MOTS", "KITTI-MOTS"] = "MOTS"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.j_and_f is None:
            self.j_and_f = not self.is_kitti

    @property
    def is_kitti(self) -> bool:
        return self.benchmark == "KITTI-MOTS"


class MotsRules(Rules):
    def __init__(self, units: Units, options: MotsOptions) -> None:
        self._benchmark = options.benchmark
        self._numbers = (CAR, PEDESTRIAN) if options.is_kitti else (PEDESTRIAN,)
        self._default = None if options.is_kitti else PEDESTRIAN
        self.first_frame = 0 if options.is_kitti else 1
        self.classes = [CLASS_NAMES[number] for number in self._numbers]
        self.part = np.zeros(len(units))

    def true_classes(self, truth: GroundTruth) -> Indices:
        numbers = Numbering(truth, CLASS_NAMES, self._default).of(truth)
        numbers[truth.flags("ignore")] = IGNORE_REGION
        return numbers

    def roles(self, batch: Batch, sizes: Indices) -> Roles:
        true = self.true_classes(batch.truth)
        predicted = Numbering(batch.truth, CLASS_NAMES, self._default).of(batch.predictions)
        region = true == IGNORE_REGION
        scored = " and ".join(f"{number} ({CLASS_NAMES[number]})" for number in self._numbers)
        return Roles(
            region=region,
            region_label=np.full(len(true), EVERY_CLASS, np.int32),
            true=self._members(true),
            predicted=self._members(predicted),
            excused=np.zeros(len(predicted), bool),
            doubts=[
                f"{data.source.name}: the masks of class {number} are left out. {self._benchmark} scores {scored}."
                for data, numbers in ((batch.truth, true[~region]), (batch.predictions, predicted))
                for number in np.setdiff1d(numbers, self._numbers)[:10]
            ],
        )

    def _members(self, numbers: Indices) -> Members:
        return Members.of(
            np.select([numbers == number for number in self._numbers], range(len(self.classes)), UNSCORED)
        )
