"""The order of the curves, for evidence that was matched in parts."""

from deteval.data.arrays import Indices
from deteval.data.evidence import PLACE, Table
from deteval.kernels.ordering import order_by_score


def by_score(table: Table, rows: Indices) -> Indices:
    """By class, if there are any, and falling score. Ties go by place in the input, if that is kept, or as `rows`."""
    if PLACE in table:
        rows = table[PLACE].argsort().astype(rows.dtype)
    label = table["label"].take(rows) if "label" in table else None
    classes = 1 if label is None else int(label.max(initial=0)) + 1
    return rows.take(order_by_score(table["score"].take(rows), label, classes)[0])
