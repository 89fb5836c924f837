"""Whether a change can be told from the sampling of the test set, with one error rate for a whole gate."""

import math
from collections import Counter
from collections.abc import Collection

from deteval.comparison.bootstrap import Change

# Two-sided, like the interval that is shown. Only a fall fails a gate, so about half of this is spent.
ERROR_RATE = 0.05
# With four, even all of them getting worse happens by chance more often than one time in twenty.
FEWEST_UNITS = 5


def error_shares(names: Collection[str]) -> dict[str, float]:
    """Bonferroni's division, first between overall metrics and breakdowns, so that 80 classes do not blunt AP."""
    sizes = Counter("/" in name for name in names)
    return {name: ERROR_RATE / len(sizes) / sizes["/" in name] for name in names}


def can_judge(change: Change, units_in_all: int) -> bool:
    """What rests on one unit is the same in every resample. A rare class on a few is judged, by a wide margin."""
    return units_in_all >= FEWEST_UNITS and change.units > 1 and math.isfinite(change.spread)


def is_noise(change: Change, error_share: float) -> bool:
    """Student's test on the bootstrap's standard error.

    The resamples' own percentiles would not do: they are too narrow on few units, and a thousand of them cannot
    place a tail of 1 in 6,000.
    """
    from scipy.special import stdtrit

    standard_error = change.spread * math.sqrt(change.units / (change.units - 1))
    return bool(abs(change.delta) <= stdtrit(change.units - 1, 1 - error_share / 2) * standard_error)
