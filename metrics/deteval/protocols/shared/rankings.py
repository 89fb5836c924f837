"""The order of the curves, for evidence that was matched in parts."""

from itertools import pairwise

import numpy as np

from deteval.data.arrays import Indices
from deteval.data.evidence import PLACE, Table
from deteval.kernels.ordering import order_by_group, order_by_score


def by_score(table: Table, rows: Indices) -> Indices:
    """By class, if there are any, and falling score. Ties go by place in the input, if that is kept, or as `rows`."""
    if PLACE in table:
        rows = table[PLACE].argsort().astype(rows.dtype)
    # Class by class, and without `take`, which would copy all the rows to a wider type.
    label = table["label"][rows] if "label" in table else np.zeros_like(rows)
    order, starts = order_by_group(label, int(label.max(initial=0)) + 1)
    rows = rows[order]
    for first, stop in pairwise(starts.tolist()):
        own = rows[first:stop]
        own[:] = own[order_by_score(table["score"][own])[0]]
    return rows
