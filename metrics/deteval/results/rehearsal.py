"""Tries stored evidence once, as it is unpacked, so that no gate or report meets evidence that cannot be read.

A digest shows that a file is whole, not who wrote it. `Evidence.is_sound` keeps kernels within their arrays; only the
protocol knows which tables and columns it needs, and it shows that by using them.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from deteval.data.drawing import drawing_of
from deteval.data.evidence import Evidence
from deteval.data.outcomes import Outcomes
from deteval.errors import InputError, shorten
from deteval.protocols.base import Protocol


@contextmanager
def blaming(what: str) -> Iterator[None]:
    """For the first use of evidence from a file, where a missing or misshapen column is the file's fault."""
    try:
        yield
    except InputError:
        raise
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{what} does not fit its protocol: {shorten(repr(error))}.") from error


def rehearse(protocol: Protocol[Any], options: Any, evidence: Evidence, metrics: Mapping[str, float]) -> None:
    # A protocol may refuse all evidence, as that of a metric over the whole data set does.
    with blaming("the evidence"), suppress(InputError, NotImplementedError), np.errstate(all="ignore"):
        protocol.summarize(evidence, options, evidence.once_each)
        protocol.per_unit(evidence, options)
        protocol.support(evidence, options)
        protocol.strata(evidence)
        protocol.curves(evidence, options)
        _check_outcomes(protocol.outcomes(evidence, options, metrics), evidence)


def _check_outcomes(outcomes: Outcomes, evidence: Evidence) -> None:
    alarms = outcomes.alarms
    of_objects = [outcomes.credit, outcomes.cause, outcomes.overlap, outcomes.frame, *outcomes.scopes.values()]
    for unit, columns in ((outcomes.unit, of_objects), (alarms.unit, [alarms.cause, alarms.count])):
        if any(column is not None and (column.shape != unit.shape or column.dtype.kind == "U") for column in columns):
            raise ValueError("the outcomes have not one number a row")
    if outcomes.track is not None and len(outcomes.track) != len(outcomes.unit):
        raise ValueError("the tracks do not hold the objects")
    if any(cause.dtype.kind not in "iu" or cause.min(initial=0) < 0 for cause in (outcomes.cause, alarms.cause)):
        raise ValueError("a cause is no position in a list")
    if outcomes.cause.max(initial=0) >= len(outcomes.causes):
        raise ValueError("an object has an unknown cause")
    if alarms.count is not None and not ((alarms.count >= 0) & (alarms.count < 2**40)).all():
        raise ValueError("a count of false alarms is impossible")
    if (drawn := drawing_of(evidence).tables) and (outcomes.frame is None) == ("frame" in drawn["objects"]):
        raise ValueError("the drawing is of another kind of data")
