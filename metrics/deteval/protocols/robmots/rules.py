"""Which rows RobMOTS scores, in which class, and which false positives it excuses."""

from collections.abc import Sequence

import numpy as np

from deteval.data.arrays import Array, Flags, Indices
from deteval.data.catalog import Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key, ascending
from deteval.errors import InputError, some
from deteval.formats.listings import whole_numbers
from deteval.formats.robmots import BOX_BENCHMARKS, CLASS_NAMES, IGNORE_REGION
from deteval.protocols.shared.options import Names, distinct_names
from deteval.protocols.tracking.masks.batches import Batch, masks_of
from deteval.protocols.tracking.masks.protocol import MaskOptions, Rules
from deteval.protocols.tracking.masks.roles import EVERY_CLASS, UNSCORED, Members, Numbering, Roles
from deteval.protocols.tracking.timeline import EPSILON

ALL = "all"
OWN_BENCHMARK = "custom"
# Waymo labels vehicles as one class, so a true motorcycle, bus or truck also counts as a car.
CAR, WAYMO_VEHICLES = 3, (4, 6, 8)
# A prediction no longer than this share of the image's shorter side may be of an object too small to be labelled.
SMALL_SHARE = 1 / 8


class RobMotsOptions(MaskOptions, kw_only=True):
    benchmarks: Names | None = None
    classes: Names | None = None
    clsmap: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.j_and_f = bool(self.j_and_f)
        self.benchmarks = distinct_names(self.benchmarks)
        if self.classes is not None:
            named = {CLASS_NAMES.get(key, key) for key in self.classes}
            self.classes = tuple(sorted(named - {ALL}, key=ascending)) or (ALL,)


def benchmarks_of(units: Units) -> list[str]:
    """Each sequence's: its attribute `benchmark`, or else what its name has before a slash."""
    return [
        str(attributes.get("benchmark", str(key).partition("/")[0] if "/" in str(key) else OWN_BENCHMARK))
        for key, attributes in zip(units.ids, units.attributes, strict=True)
    ]


class RobMotsRules(Rules):
    """The evidence's classes are `<benchmark>/<class>`, and each benchmark's end with `<benchmark>/all`."""

    first_frame = 0

    def __init__(self, truth: GroundTruth, units: Units, options: RobMotsOptions) -> None:
        given = Numbering(truth, CLASS_NAMES).listed
        own = {number: name for number, name in given.items() if 0 <= number < IGNORE_REGION}
        self._names = CLASS_NAMES | {number: name for number, name in own.items() if name not in (str(number), ALL)}
        self._source = truth.source.name
        self.part = np.array(benchmarks := benchmarks_of(units))
        self._listed: dict[str, list[int]] = {}
        for index, benchmark in enumerate(benchmarks):
            listed = self._class_list(units, index, "classes") or sorted(own)
            if self._listed.setdefault(benchmark, listed) != listed or "/" in benchmark:
                raise InputError(
                    f"{self._source}: the benchmark {benchmark!r} needs a name with no slash, and the same "
                    "attribute `classes` for all its sequences."
                )
        ignored = [self._class_list(units, index, "ignored_classes") for index in range(len(units))]
        context = [benchmarks, self._listed, ignored, units.sizes.tolist()]
        # Metrics and the option `classes` go by these names.
        renamed = sorted(self._names.items() - CLASS_NAMES.items())
        self.context = [*context, renamed] if renamed else context

        names: list[str] = []
        self._labels: dict[str, dict[int, int]] = {}
        for benchmark, listed in sorted(self._listed.items()):
            scored = [number for number in listed if self._is_wanted(number, options.classes)]
            self._labels[benchmark] = {number: len(names) + place for place, number in enumerate(scored)}
            names += [f"{benchmark}/{name}" for name in (*map(self._name, scored), ALL)]
        self.classes = names

    def require_classes(self, wanted: Sequence[Key]) -> None:
        known = dict.fromkeys(self._name(number) for listed in self._listed.values() for number in listed)
        spelt = {ALL, *known, *(number for listed in self._listed.values() for number in listed)}
        if unknown := [key for key in wanted if key not in spelt]:
            raise InputError(f"The option `classes` names {some(unknown)}, but {self._source} lists {some(known, 10)}.")

    def boxed(self, units: Units) -> Flags:
        return np.array([benchmark in BOX_BENCHMARKS for benchmark in benchmarks_of(units)], bool)

    def true_classes(self, truth: GroundTruth) -> Indices:
        numbers = Numbering(truth, CLASS_NAMES).of(truth)
        numbers[truth.flags("ignore") & (numbers < IGNORE_REGION)] = IGNORE_REGION
        return numbers

    def roles(self, batch: Batch, sizes: Indices) -> Roles:
        benchmark, source = str(self.part[batch.first]), batch.predictions.source
        true, predicted = self.true_classes(batch.truth), Numbering(batch.truth, CLASS_NAMES).of(batch.predictions)
        source.refuse(
            predicted >= IGNORE_REGION,
            lambda row: f"the class is {predicted[row]}",
            f"Classes from {IGNORE_REGION} on mark ignore regions, which only the ground truth has.",
        )
        labels, agnostic = self._labels[benchmark], self.classes.index(f"{benchmark}/{ALL}")
        region = true >= IGNORE_REGION
        as_car = np.isin(true, WAYMO_VEHICLES) & (benchmark == "waymo")
        return Roles(
            region=region,
            region_label=np.where(true == IGNORE_REGION, EVERY_CLASS, _look_up(labels, true - IGNORE_REGION)),
            true=Members.of(
                _look_up(labels, true),
                np.where(as_car, labels.get(CAR, UNSCORED), UNSCORED),
                np.where(region, UNSCORED, agnostic),
            ),
            predicted=Members.of(_look_up(labels, predicted), np.full(len(predicted), agnostic)),
            excused=~np.isin(predicted, self._listed[benchmark]) | self._excused(batch, predicted, sizes),
            agnostic=agnostic,
            boxed=benchmark in BOX_BENCHMARKS,
            regions_are_masks_apart=False,
            doubts=[
                f"{source.name}: there is no class {number}, so its masks count only where they match, under `all`. "
                f"RobMOTS numbers COCO's classes from 1 to {len(CLASS_NAMES)}, without COCO's gaps."
                for number in np.setdiff1d(predicted, [*self._names, *self._listed[benchmark]])[:10]
            ],
        )

    def _excused(self, batch: Batch, predicted: Indices, sizes: Indices) -> Flags:
        """Small predictions, and those of a class that their sequence ignores."""
        units, sequence = batch.units, batch.predicted.sequence
        shorter = np.where(np.isnan(units.sizes).any(axis=1), sizes.min(axis=1), units.sizes.min(axis=1))
        small = masks_of(batch.predictions).boxes[:, 2:].max(axis=1) <= shorter[sequence] * SMALL_SHARE + EPSILON
        ignored = np.zeros((len(units), IGNORE_REGION), bool)
        for index in range(len(units)):
            ignored[index, self._class_list(units, index, "ignored_classes")] = True
        excused: Flags = small | ignored[sequence, predicted.clip(0)]
        return excused

    def _class_list(self, units: Units, index: int, attribute: str) -> list[int]:
        words = str(units.attributes[index].get(attribute, "")).replace(",", " ").split()
        place = f"{self._source}: the attribute `{attribute}` of {units.name(index)!r}"
        numbers = whole_numbers(words, place, "class numbers as text, such as '1 3'")
        return sorted({number for number in numbers if number < IGNORE_REGION})

    def _name(self, number: int) -> str:
        return self._names.get(number, str(number))

    def _is_wanted(self, number: int, wanted: Sequence[Key] | None) -> bool:
        return wanted is None or bool({number, self._name(number), CLASS_NAMES.get(number)} & set(wanted))


def _look_up(labels: dict[int, int], numbers: Array) -> Indices:
    table = np.full(IGNORE_REGION + 1, UNSCORED, np.int32)
    table[list(labels)] = list(labels.values())
    return table[np.where((numbers >= 0) & (numbers < IGNORE_REGION), numbers, IGNORE_REGION)]
