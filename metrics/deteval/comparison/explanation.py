"""Where a candidate got worse: which parts, objects, images and tracks."""

import math
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from deteval.comparison.bootstrap import paired_evidence
from deteval.comparison.objects import ObjectChanges, object_changes
from deteval.errors import InputError
from deteval.results.result import Result


class Fall(msgspec.Struct):
    name: str
    metric: str
    delta: float


class Explanation(msgspec.Struct):
    related: list[Fall]  # other metrics that got worse
    breakdowns: dict[str, list[Fall]]  # by heading, the parts that got worse, worst first
    objects: ObjectChanges | None
    without_objects: str | None  # why there are none


def explain(baseline: Result, candidate: Result, failed: Sequence[str]) -> Explanation:
    """`failed` names the metrics to account for, the main one first."""
    protocol = candidate.protocol
    leading = next((name for name in failed if "/" not in name), None)
    others = {name: name for name in protocol.related if leading and name not in failed}
    headings = protocol.breakdowns(leading, candidate.metrics) if leading else {}
    breakdowns = {heading: _worst_first(baseline, candidate, parts) for heading, parts in headings.items()}
    objects, without_objects = None, None
    try:
        evidence = paired_evidence(baseline, candidate)
        before, after = (protocol.outcomes(side, candidate.options, baseline.metrics) for side in evidence)
        objects = object_changes(before, after, evidence[1], failed)
    except InputError as error:
        without_objects = str(error)
    related = list(_falls(baseline, candidate, others))
    return Explanation(
        related, {heading: falls for heading, falls in breakdowns.items() if falls}, objects, without_objects
    )


def _worst_first(baseline: Result, candidate: Result, parts: Mapping[str, str]) -> list[Fall]:
    return sorted(_falls(baseline, candidate, parts), key=lambda fall: -abs(fall.delta))


def _falls(baseline: Result, candidate: Result, parts: Mapping[str, str]) -> Iterable[Fall]:
    for part, metric in parts.items():
        delta = candidate.metrics.get(metric, math.nan) - baseline.metrics.get(metric, math.nan)
        if metric in candidate.metrics and candidate.declaration(metric).loss(delta) > 1e-9:
            yield Fall(part, metric, delta)
