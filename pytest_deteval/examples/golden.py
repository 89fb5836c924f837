"""Holds an installation to the golden results, and the golden results to their protocols' revisions."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from deteval import InputError, Result
from deteval.data.digest import digest
from deteval.formats.json_file import read_json
from pytest_deteval import checks
from pytest_deteval.examples import Example

TOLERANCE = 1e-9
SEALS = "reference_results/revisions.json"


class Seal(msgspec.Struct):
    """Says that these are the golden numbers of that revision, so that editing one does not go unnoticed."""

    revision: int
    numbers: str


def differences(example: Example, model: str, *, new_metrics: bool = False) -> list[str]:
    """Between the golden result and this installation's. With `new_metrics`, this one may have more."""
    try:
        golden, result = example.golden(model), example.evaluate(model)
        if problem := checks.incomparable(result, golden):
            return [problem]
        found = _moved(golden, result, new_metrics)
        if model == next(iter(example.predictions)):
            found += [f"from the stored evidence, {fault}" for fault in _stale_evidence(golden, result, new_metrics)]
    except InputError as error:
        return [str(error)]
    return found


def _moved(golden: Result, result: Result, new_metrics: bool) -> list[str]:
    return [
        f"{check.metric}: {check.reason or f'{_shown(check.value)} instead of {_shown(check.baseline)}'}"
        for check in checks.equality_checks(result, golden, TOLERANCE)
        if (check.status == "failed" or check.reason) and not (new_metrics and check.metric not in golden.metrics)
    ]


def _shown(value: float) -> str:
    return "undefined" if math.isnan(value) else repr(value)


def _stale_evidence(golden: Result, result: Result, new_metrics: bool) -> list[str]:
    """Users' baselines hold evidence like this, which must give today what it gave when it was stored."""
    if changed := sorted({name for name, _ in golden.evidence.layout().items() ^ result.evidence.layout().items()}):
        return [f"the layout differs in {', '.join(changed)}"]
    return _moved(golden, Result.summarizing(golden.evidence, golden.signature), new_metrics)


def seals_of(examples: Iterable[Example]) -> dict[str, Seal]:
    """By protocol, for the golden results as they stand."""
    goldens: dict[str, list[Result]] = {}
    for example in examples:
        goldens.setdefault(example.protocol, []).extend(map(example.golden, example.predictions))
    return {
        protocol: Seal(
            min(golden.signature.revision for golden in own),
            digest([(golden.signature.ground_truth, sorted(golden.metrics.items())) for golden in own]),
        )
        for protocol, own in goldens.items()
    }


def read_seals(root: Path) -> Mapping[str, Seal]:
    return read_json(root / SEALS, dict[str, Seal], lambda _: "Restore it from version control.")


def broken_seals(examples: Iterable[Example], root: Path) -> list[str]:
    """The protocols whose golden numbers are not those that were sealed."""
    sealed = read_seals(root)
    return [protocol for protocol, seal in seals_of(examples).items() if sealed.get(protocol) != seal]
