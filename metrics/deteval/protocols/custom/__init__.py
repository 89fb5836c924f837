"""Metrics of one's own, written as functions. Each becomes a protocol under its name."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar

from deteval.protocols.base import Better, Metric

Data = Literal["boxes", "masks", "video", "tracks"]
Summary = Callable[[Mapping[str, Any]], float]
Function = TypeVar("Function", bound=Callable[..., Any])


def metric(
    *,
    better: Better,
    low: float = 0.0,
    high: float = 1.0,
    data: Data = "boxes",
    name: str | None = None,
    changes: Mapping[int, str] | None = None,
) -> Callable[[Function], Function]:
    """Registers `function(truth, predictions, **options)`, which takes two `Rows` and returns a number.

    The name is the function's unless one is given. `changes` says what each revision from 2 on changed: add an entry
    whenever the numbers move, and baselines of the older revisions are refused with that text.
    """
    return _registering(None, better, low, high, data, name, changes)


def unit_metric(
    *,
    summarize: Summary,
    better: Better,
    low: float = 0.0,
    high: float = 1.0,
    data: Data = "boxes",
    name: str | None = None,
    changes: Mapping[int, str] | None = None,
) -> Callable[[Function], Function]:
    """Like `metric`, for a function that sees one image or sequence and returns its evidence as a dict.

    Over the units, the dict's numbers are added and its lists joined. `summarize` turns that dict into the metric,
    which can therefore be sliced and resampled.
    """
    return _registering(summarize, better, low, high, data, name, changes)


def _registering(
    summarize: Summary | None,
    better: Better,
    low: float,
    high: float,
    data: Data,
    name: str | None,
    changes: Mapping[int, str] | None,
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        # Only now, since `import deteval` should not pay for every file format.
        from deteval.protocols.custom.definition import Definition
        from deteval.protocols.custom.protocol import register_definition

        own_name = name or function.__name__
        meaning = (function.__doc__ or own_name).strip().partition("\n")[0]
        register_definition(
            Definition(own_name, function, summarize, Metric(meaning, better, low, high), data, changes or {})
        )
        return function

    return register
