"""Mask tracks for a viewer. Their files are read again, since no result holds a whole data set's masks."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from deteval.data.arrays import Array
from deteval.data.catalog import Units
from deteval.data.drawing import ROW, Details, Drawing, Outlines, Tables
from deteval.data.keys import Key
from deteval.errors import InputError
from deteval.protocols.tracking import scoring
from deteval.protocols.tracking.drawing import drawn_tracks
from deteval.protocols.tracking.inputs import Tracks
from deteval.protocols.tracking.masks.batches import Batch, each_batch, read_batch


def drawing(
    evidence: Tables,
    score: Callable[[Batch], scoring.Tables],
    units: Units,
    sides: tuple[Tracks, Tracks],
    *,
    part: Array,
    boxed: Array,
) -> Drawing:
    """`score` gives a batch's tables with their rows. `part` and `boxed` go by sequence."""

    def draw(batch: Batch) -> tuple[scoring.Tables, scoring.Tables]:
        scored = score(batch)
        drawn = drawn_tracks(scored, *batch.sides, batch.first)
        # Masks are later read a sequence at a time, so rows count from the start of theirs.
        for name, side in {"objects": batch.true, "ignored": batch.true, "detections": batch.predicted}.items():
            within = np.empty(len(side.order), np.int64)
            within[side.order] = np.arange(len(within)) - side.starts[side.sequence[side.order]]
            drawn[name][ROW] = within[drawn[name][ROW]]
        return scored, drawn

    def make() -> Tables:
        try:
            scored, drawn = map(scoring.joined, zip(*each_batch(draw, units, *sides, part), strict=True))
        except InputError:
            return {}
        unchanged = all(
            np.array_equal(values, scored[name][column])
            for name in ("boxes", "alarms")
            for column, values in evidence[name].items()
        )
        return drawn if unchanged else {}

    @lru_cache(maxsize=4)
    def details(sequence: Key) -> Details:
        index = units.position[sequence]
        try:
            batch = read_batch(units, *sides, (index, index + 1))
        except InputError:
            return Details()
        return Details(Outlines(None if boxed[index] else batch.truth.masks), Outlines(batch.predictions.masks))

    return Drawing(make, details)
