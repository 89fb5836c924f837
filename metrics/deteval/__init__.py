"""Detection and tracking metrics. `pytest_deteval` turns them into gates."""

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

__all__ = [
    "Change",
    "Comparison",
    "GroundTruth",
    "InputError",
    "InputWarning",
    "Metric",
    "Predictions",
    "Protocol",
    "Result",
    "Rows",
    "Signature",
    "box_iou",
    "compare",
    "evaluate",
    "metric",
    "register_protocol",
    "unit_metric",
]
