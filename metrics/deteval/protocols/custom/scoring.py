"""The two kinds of function: what each leaves as evidence, and how that gives the metric."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from deteval.data.arrays import Array, Floats, Indices
from deteval.data.evidence import Evidence, Table
from deteval.data.outcomes import Alarms, Outcomes
from deteval.errors import InputError, some
from deteval.kernels.sums import weighted_sums
from deteval.protocols.custom import Summary
from deteval.protocols.custom.definition import Definition
from deteval.protocols.custom.rows import Rows

# A key that is no identifier, so that no list of the user's can have it.
_NUMBERS = "per unit"


@dataclass(frozen=True)
class Whole:
    """One number for the data set. Every unit holds it, and the count of units that it is true of."""

    definition: Definition

    def tables(self, truth: Rows, predictions: Rows, arguments: Mapping[str, Any]) -> dict[str, Table]:
        units = _units(self.definition, truth)
        value = self.definition.checked(self.definition.function(truth, predictions, **arguments))
        return {"whole": {"unit": units, "value": np.full(len(units), value), "units": np.full_like(units, len(units))}}

    def values(self, evidence: Evidence, weights: Indices) -> Floats:
        whole = evidence.tables["whole"]
        if whole["units"][0] != len(evidence.units) or (weights != 1).any():
            raise self._refusal(evidence)
        return np.full(len(weights), whole["value"][0])

    def outcomes(self, evidence: Evidence) -> Outcomes:
        raise self._refusal(evidence)

    def _refusal(self, evidence: Evidence) -> InputError:
        return InputError(
            f"{self.definition.name} is one number for the whole data set, with no evidence per {evidence.units.kind} "
            "to slice, resample or compare. Write it with @deteval.unit_metric for that."
        )


@dataclass(frozen=True)
class ByUnit:
    """The numbers of all units are one table, and each list is a table of its own."""

    definition: Definition
    summarize: Summary

    def tables(self, truth: Rows, predictions: Rows, arguments: Mapping[str, Any]) -> dict[str, Table]:
        units = _units(self.definition, truth)
        found = [
            self._arrays(self.definition.function(true, predicted, **arguments), true)
            for true, predicted in zip(truth.by_unit(), predictions.by_unit(), strict=True)
        ]
        forms = [{key: values.ndim for key, values in own.items()} for own in found]
        if (odd := next((index for index, form in enumerate(forms) if form != forms[0]), None)) is not None:
            raise self.definition.error(
                f"it gave {_describe(forms[0])} for {truth.units.name(0)!r}, but {_describe(forms[odd])} for "
                f"{truth.units.name(odd)!r}. Return the same keys for every {truth.units.kind}, empty ones too."
            )
        numbers: dict[str, Array] = {"unit": units}
        tables: dict[str, Table] = {_NUMBERS: numbers}
        for key, is_list in forms[0].items():
            parts = [own[key] for own in found]
            if is_list:
                tables[key] = {"unit": np.repeat(units, list(map(len, parts))), "value": np.concatenate(parts)}
            else:
                numbers[f"sum of {key}"] = np.array(parts)
        return tables

    def values(self, evidence: Evidence, weights: Indices) -> Floats:
        numbers = evidence.tables[_NUMBERS]
        totals = {
            key: weighted_sums(weights, numbers["unit"], column[:, None]).reshape(len(weights))
            for key, column in _numbers(evidence).items()
        }
        lists = _lists(evidence).items()
        return np.array(
            [
                self._value(
                    {key: sums[row] for key, sums in totals.items()}
                    | {key: np.repeat(table["value"], copies[table["unit"]]) for key, table in lists}
                )
                for row, copies in enumerate(weights)
            ]
        )

    def outcomes(self, evidence: Evidence) -> Outcomes:
        """The evidence says nothing of objects, so each unit stands as one, with its own value for credit."""
        unit = evidence.tables[_NUMBERS]["unit"]
        columns: dict[str, Any] = _numbers(evidence) | {
            key: np.split(table["value"].copy(), np.searchsorted(table["unit"], unit[1:]))
            for key, table in _lists(evidence).items()
        }
        alone = [self._value({key: column[index] for key, column in columns.items()}) for index in unit]
        name, kind = self.definition.name, evidence.units.kind
        return Outcomes(
            basis=f"each {kind} as one object, which is lost if its own {name} got worse",
            unit=unit,
            credit=np.array([-self.definition.metric.loss(value) for value in alone]),
            cause=np.zeros(len(unit), np.uint8),
            causes=[f"with a worse {name}"],
            alarms=Alarms(unit=unit[:0], cause=np.zeros(0, np.uint8)),
        )

    def _value(self, totals: Mapping[str, Any]) -> float:
        # The totals are NumPy's numbers, so that a ratio over nothing, as in one empty image, is merely undefined.
        with np.errstate(divide="ignore", invalid="ignore"):
            value = self.summarize(totals)
        return math.nan if isinstance(value, float) and math.isinf(value) else self.definition.checked(value)

    def _arrays(self, given: object, truth: Rows) -> dict[str, Floats]:
        place = f"for the {truth.units.kind} {truth.units.name(0)!r}"
        if not isinstance(given, Mapping) or not given:
            raise self.definition.error(f"{place} it gave {some([given])}. Return a dict of numbers and lists.")
        arrays = {}
        for key, values in given.items():
            try:
                arrays[key] = array = np.array(values, np.float64)
                sound = array.ndim <= 1 and bool(np.isfinite(array).all())
            except (TypeError, ValueError):
                sound = False
            if not (sound and isinstance(key, str) and key.isidentifier()):
                raise self.definition.error(
                    f"{place} it gave {key!r}: {some([values])}. A key is a Python name, and a value a finite number "
                    "or a flat list of them."
                )
        return arrays


def _units(definition: Definition, truth: Rows) -> Indices:
    if not len(truth.units):
        raise definition.error(f"the ground truth lists no {truth.units.kind}.")
    return np.arange(len(truth.units), dtype=np.int32)


def _numbers(evidence: Evidence) -> dict[str, Any]:
    return {key.removeprefix("sum of "): column for key, column in evidence.tables[_NUMBERS].items() if key != "unit"}


def _lists(evidence: Evidence) -> dict[str, Table]:
    return {key: table for key, table in evidence.tables.items() if key != _NUMBERS}


def _describe(form: Mapping[str, int]) -> str:
    return ", ".join(f"the {'list' if is_list else 'number'} {key}" for key, is_list in form.items())
