"""What gates found, as plain data: it crosses from xdist's workers, and is what `--deteval-json` writes."""

import math
from collections.abc import Sequence
from typing import Literal

import msgspec

from deteval import Signature
from deteval.comparison.explanation import Explanation

Rule = Literal["at_least", "at_most", "tolerance", "equal"]
# "noise": worse than the tolerance, but within the noise limit and not to be told from sampling.
# "accepted": whatever it is, an update makes it the baseline.
Status = Literal["passed", "improved", "noise", "accepted", "failed"]


class Check(msgspec.Struct, kw_only=True):
    """One metric against one limit. A tolerance and a noise limit have the sign of a change for the worse."""

    metric: str
    rule: Rule
    status: Status
    value: int | float
    limit: float
    baseline: int | float = math.nan
    noise_limit: float = math.nan
    low: float = math.nan
    high: float = math.nan
    reason: str = ""

    @property
    def delta(self) -> float:
        return self.value - self.baseline


class Gate(msgspec.Struct, kw_only=True):
    """One assertion."""

    title: str
    signature: Signature
    checks: list[Check] = []
    problem: str = ""  # why nothing could be checked
    explanation: Explanation | None = None
    warnings: list[str] = []
    advice: str = ""  # what to do next, up to the command
    command: str = ""

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.status == "failed"]

    @property
    def failed(self) -> bool:
        return bool(self.problem or self.failures)

    @property
    def has_worsened(self) -> bool:
        """By any amount, even within the tolerance."""
        return self.failed or any(
            check.status != "improved" and abs(check.delta) > ROUNDING
            for check in self.checks
            if check.rule == "tolerance"
        )

    @property
    def has_improved(self) -> bool:
        return any(check.status == "improved" for check in self.checks)


def raise_their_baseline(gates: Sequence[Gate]) -> bool:
    return any(gate.has_improved for gate in gates) and not any(gate.has_worsened for gate in gates)


class TestRecord(msgspec.Struct, kw_only=True):
    __test__ = False

    test: str
    passed: bool
    gates: list[Gate]
    baselines: dict[str, str] = {}  # what an update did with each file, by its path within the baselines' folder
    candidates: list[str] = []  # likewise, the files left for `deteval accept`


# A difference that no limit is held to: summing in another order makes as much.
ROUNDING = 1e-9
