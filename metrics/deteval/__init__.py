"""Detection and tracking metrics. `pytest_deteval` turns them into gates."""

from importlib import import_module
from typing import TYPE_CHECKING

from deteval.comparison.bootstrap import Change, Comparison, compare
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError, InputWarning
from deteval.evaluation import evaluate
from deteval.protocols import register_protocol
from deteval.protocols.base import Metric, Protocol
from deteval.protocols.custom import metric, unit_metric
from deteval.protocols.custom.rows import Rows, box_iou
from deteval.results.result import Result
from deteval.results.signature import Signature

if TYPE_CHECKING:
    from deteval.sharding.merging import merge
    from deteval.sharding.shard import Shard
    from deteval.sharding.streaming import Evaluator

__all__ = [
    "Change",
    "Comparison",
    "Evaluator",
    "GroundTruth",
    "InputError",
    "InputWarning",
    "Metric",
    "Predictions",
    "Protocol",
    "Result",
    "Rows",
    "Shard",
    "Signature",
    "box_iou",
    "compare",
    "evaluate",
    "merge",
    "metric",
    "register_protocol",
    "unit_metric",
]

# Imported on first use, so that a plain evaluation does not pay for them.
_SHARDING = {"Evaluator": "streaming", "Shard": "shard", "merge": "merging"}


def __getattr__(name: str) -> object:
    if name not in _SHARDING:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.sharding.{_SHARDING[name]}"), name)
