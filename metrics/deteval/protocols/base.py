"""What a protocol supplies. Gates, reports, slices and the bootstrap use nothing else."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, TypeVar

import msgspec
import numpy as np

from deteval.data.arrays import Array, Indices
from deteval.data.catalog import Units
from deteval.data.curve import Curve
from deteval.data.evidence import Evidence, Table
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import Outcomes
from deteval.data.predictions import Predictions
from deteval.data.selection import true_units
from deteval.errors import InputError, some, suggestion

Options = TypeVar("Options", bound=msgspec.Struct)
Better = Literal["higher", "lower"] | None
# Given a table, and its rows by unit, the same rows in the order in which `match` leaves them.
Ranking = Callable[[Table, Indices], Indices]


class ClassMapOptions(msgspec.Struct, kw_only=True):
    """For a protocol that reads labels. `class_map` describes the detector, so it belongs among the `path_options`."""

    class_map: str | tuple[int | str | None, ...] | dict[int | str, int | str | None] | None = None


@dataclass(frozen=True)
class Metric:
    """Declares `NAME` and every `NAME/part`. One that is neither better when higher nor lower cannot regress."""

    meaning: str
    better: Better = "higher"
    low: float = 0.0
    high: float = 1.0
    is_count: bool = False
    # Where that metric of the same part is defined, only the model can leave this one undefined: no floor excuses it.
    due_with: str | None = None

    @classmethod
    def count(cls, meaning: str, better: Better) -> "Metric":
        return cls(meaning, better, high=math.inf, is_count=True)

    def loss(self, delta: float) -> float:
        """By how much a change is for the worse; negative if it is for the better."""
        return {"higher": -delta, "lower": delta, None: 0.0}[self.better]


class Protocol(ABC, Generic[Options]):
    """Only the first section is required."""

    # --- The numbers ---

    name: str
    revision: int  # raised by any change that moves a number, or alters the evidence's layout
    options_type: type[Options]  # a msgspec Struct whose fields all have defaults
    headline: tuple[str, ...]  # what is gated when no metric is named

    @abstractmethod
    def metrics(self, options: Options) -> Mapping[str, Metric]: ...

    @abstractmethod
    def digest(self, truth: GroundTruth, options: Options) -> str:
        """Of everything in the ground truth that bears on the numbers. Called after `match` has accepted it."""

    @abstractmethod
    def match(self, truth: GroundTruth, predictions: Predictions, options: Options, warnings: list[str]) -> Evidence:
        """The costly step, run once. Adds to `warnings` whatever makes the numbers suspect."""

    @abstractmethod
    def summarize(self, evidence: Evidence, options: Options, weights: Indices) -> Mapping[str, Array]:
        """Each metric's value for each row of `weights`, which says how often every unit counts. NaN if undefined."""

    @abstractmethod
    def outcomes(self, evidence: Evidence, options: Options, baseline: Mapping[str, float]) -> Outcomes:
        """What became of each object. Both runs of a comparison get the same `baseline` metrics to judge by."""

    # --- Input ---

    # Options that only say where or how to read input. They are no part of the signature, so only reading and
    # matching see them. The second kind are paths, which a gate file gives relative to itself.
    input_options: ClassVar[tuple[str, ...]] = ()
    path_options: ClassVar[tuple[str, ...]] = ()

    def parse_options(self, given: Mapping[str, Any]) -> Options:
        fields = {field.name: field.type for field in msgspec.structs.fields(self.options_type)}
        parsed = {}
        for name, value in given.items():
            if name not in fields:
                raise InputError(f"The protocol {self.name} has no option {name!r}. {suggestion(str(name), fields)}")
            try:
                # Not strict, since YAML reads 1e-3 as text.
                parsed[name] = msgspec.convert(plain_option(value), fields[name], strict=False)
            except (msgspec.ValidationError, TypeError) as error:
                choices = getattr(fields[name], "__args__", ())
                listed = f" {suggestion(str(value), choices)}" if choices and isinstance(choices[0], str) else ""
                raise InputError(f"The option {name}={value!r} of {self.name}: {error}.{listed}") from None
        return self.options_type(**parsed)

    def read_ground_truth(self, path: Path, options: Options) -> GroundTruth:
        return GroundTruth.read(path, format=self.name)

    def read_predictions(self, path: Path, truth: GroundTruth, options: Options) -> Predictions:
        return Predictions.read(path, format=self.name)

    def tells_classes_apart(self, options: Options) -> bool:
        return True

    def class_map(self, truth: GroundTruth, options: Options) -> Any:
        """What the predictions' classes are in the ground truth's terms, if the options say."""
        return options.class_map if isinstance(options, ClassMapOptions) else None

    def adapt(self, truth: GroundTruth, predictions: Predictions, options: Options) -> tuple[GroundTruth, Predictions]:
        """Brings inputs of another format, read or given, to the protocol's own terms."""
        return truth, predictions

    # --- What a result says ---

    changes: Mapping[int, str] = {}  # what each revision after the first changed, for those who hold a baseline

    def options_in_effect(self, truth: GroundTruth, options: Options) -> Options:
        """What the signature states, where an option can make no difference on some ground truth."""
        return options

    def remark(self, options: Options) -> str:
        """What every result must say beyond the options that were changed, such as which definition it follows."""
        return ""

    def per_unit(self, evidence: Evidence, options: Options) -> Mapping[str, float]:
        """The metrics of single units, such as `HOTA/MOT17-02`, on which weights have no bearing."""
        return {}

    def doubts(self, evidence: Evidence, options: Options) -> Sequence[str]:
        """What makes the numbers suspect, and shows only once all units are matched."""
        return ()

    # --- Gates and the bootstrap ---

    shorthands: ClassVar[Mapping[str, str]] = {}  # the metric behind "fscore", "map", "hota", "vmap" and "lamr"

    def shorthand(self, kind: str, **which: object) -> str:
        """The metric behind an assertion such as `assert_fscore_at_least`, given its further arguments."""
        if kind not in self.shorthands:
            raise InputError(
                f"The protocol {self.name} has no {kind}. Name a metric, such as {self.headline[0]}, with "
                "assert_metric or assert_no_regression."
            )
        if unknown := which.keys() - {"part"}:
            raise InputError(
                f"The protocol {self.name} takes part= to name one of its {self.parts}, not {some(unknown)}."
            )
        return self.shorthands[kind] + (f"/{which['part']}" if which else "")

    def has_objects(self, metrics: Mapping[str, float]) -> bool:
        """For a benchmark that gives numbers, rather than none, for an empty ground truth. No gate passes on those."""
        return True

    def support(self, evidence: Evidence, options: Options) -> Mapping[str, int]:
        """For a metric of some objects only, such as one class, the number of units that hold any."""
        return {}

    def strata(self, evidence: Evidence) -> Indices:
        """A number for each unit. The bootstrap draws from each stratum as many units as it has."""
        return np.zeros(len(evidence.units), np.int32)

    # --- Reports ---

    related: ClassVar[tuple[str, ...]] = ()  # what a failure also shows, if it got worse
    parts: ClassVar[str] = "classes"  # what the parts in `NAME/part` are
    part_columns: ClassVar[tuple[str, ...]] = ()  # the metrics printed for each part; all of them if none is named

    def breakdowns(self, metric: str, names: Iterable[str]) -> Mapping[str, Mapping[str, str]]:
        """Where to look when `metric` falls: by heading, the metric of each part."""
        return {self.parts: parts_of(metric, names)}

    def curves(self, evidence: Evidence, options: Options) -> Sequence[Curve]:
        """The curves that people know the benchmark by."""
        return ()

    # --- The diagnosis of a score near zero ---

    def compares_boxes(self, options: Options) -> bool:
        """Rather than masks or poses."""
        return True

    def image_sizes(self, truth: GroundTruth, options: Options) -> Array:
        """A row of width and height for each unit that is scored, or for all. NaN where nothing states them."""
        return truth.units.sizes

    # --- Streams, shards and executors ---

    # For each table of the evidence whose rows do not stand by unit. None says that units cannot be matched apart.
    rankings: Mapping[str, Ranking] | None = None
    unit_options: ClassVar[tuple[str, ...]] = ()  # those that choose some units, and are None by default

    @property
    def module(self) -> str:
        """What another process imports to know this protocol."""
        return type(self).__module__

    def open_predictions(self, path: Path, truth: GroundTruth, options: Options) -> Predictions:
        """For an executor. Where each unit has a file, its rows may be left there for the worker's `match` to read."""
        return self.read_predictions(path, truth, options)

    def placed(self, truth: GroundTruth, predictions: Predictions) -> Predictions:
        """With a unit for each row, for a protocol that also lets its units be named in another way."""
        return predictions

    def part(self, truth: GroundTruth, options: Options, units: Units) -> tuple[GroundTruth, Options]:
        """As much of the adapted ground truth as `match` needs for some of the units, and the options to give it."""
        return true_units(truth, units), msgspec.structs.replace(options, **dict.fromkeys(self.unit_options))


def parts_of(metric: str, names: Iterable[str]) -> dict[str, str]:
    return {name.removeprefix(f"{metric}/"): name for name in names if name.startswith(f"{metric}/")}


def plain_option(value: object) -> Any:
    """A set is sorted, since its order changes from one process to the next."""
    return msgspec.to_builtins(sorted(value, key=repr) if isinstance(value, Set) else value, enc_hook=_plain)


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"a {type(value).__name__} cannot be an option")
