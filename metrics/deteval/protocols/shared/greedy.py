"""Greedy matching at a single threshold."""

from typing import NamedTuple

import numpy as np

from deteval.data.arrays import Flags, Indices, Integers
from deteval.kernels.greedy import match_greedily
from deteval.kernels.pairs import Pairs

# Added to `xywh` boxes whose corners both lie inside, which makes them a pixel wider and higher than their difference.
BOTH_ENDS = np.array([0.0, 0.0, 1.0, 1.0])


class Taken(NamedTuple):
    """Each in the order of the turns."""

    rows: Indices  # the detections that took a counted object
    entries: Integers  # by which entry of the pairs each of those did
    absorbed: Indices  # the detections that took an ignored one


def take_in_turn(
    pairs: Pairs,
    turns: Indices,
    label: Indices,
    true_label: Indices,
    threshold: float,
    *,
    ignored: Flags | None = None,
    reuse_ignored: bool = False,
    first_on_ties: bool = False,
) -> Taken:
    """By the rules of `match_greedily`. With `reuse_ignored`, an ignored object absorbs any number of detections."""
    if ignored is None:
        ignored = np.zeros(len(true_label), bool)
    _, absorptions, entries = match_greedily(
        pairs, turns, label, true_label, np.array([threshold]), ignored.astype(np.uint64), ignored & reuse_ignored,
        first_on_ties=first_on_ties,
    )  # fmt: skip
    return Taken(turns[entries >= 0], entries[entries >= 0], turns[absorptions > 0])
