"""From shards to the Result of the whole."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from deteval.data.arrays import Array
from deteval.data.evidence import Evidence
from deteval.data.keys import Key
from deteval.errors import InputError, counted, some, warn_of
from deteval.files import PathLike
from deteval.protocols import find_protocol
from deteval.results.rehearsal import blaming
from deteval.results.result import Result
from deteval.results.signature import Signature
from deteval.sharding.pile import Pile
from deteval.sharding.shard import Shard


def merge(shards: Iterable[Shard | PathLike], *, padded: bool = False) -> Result:
    """The Result that one call would have given. Every image or sequence must be in exactly one of the shards.

    With `padded`, the shards are those of all ranks of a sampler that pads, in the order of the ranks. The few units
    that it repeats are then taken from the first shard that has them.
    """
    loaded = _loaded(shards)
    if (first := next(loaded, None)) is None:
        raise InputError("There are no shards to merge. Does the pattern match their files?")
    first_name, first_shard = first
    signature, expected, kind = first_shard.signature, first_shard.expected, first_shard.evidence.units.kind
    rules = find_protocol(signature.protocol)
    if not signature.is_current():
        raise InputError(
            f"{first_name}: made by another release, as {signature}. Merge with that one, or evaluate again."
        )
    coverage = _Coverage(kind, expected, padded=padded)
    pile = Pile(kind, coverage.position, rules.rankings or {})
    doubts: list[str] = []
    for name, shard in chain([first], loaded):
        _require_alike(shard, name, signature, expected, first_name)
        pile.add(coverage.claim(shard.evidence, name), name)
        doubts += shard.warnings
    coverage.require_complete()
    with blaming(f"The evidence of {some(coverage.names, 3)}"):
        result = whole_result(pile.take(), signature, doubts)
    warn_of(result.warnings)
    return result


def whole_result(evidence: Evidence, signature: Signature, doubts: Iterable[str]) -> Result:
    rules = find_protocol(signature.protocol)
    of_whole = rules.doubts(evidence, rules.parse_options(signature.options))
    return Result.summarizing(evidence, signature, warnings=list(dict.fromkeys([*doubts, *of_whole])))


def _loaded(shards: Iterable[Shard | PathLike]) -> Iterator[tuple[str, Shard]]:
    """One at a time, each with its name for messages."""
    if isinstance(shards, Shard | str | os.PathLike):
        raise InputError("merge takes a list of shards, or of the paths of their files.")
    for index, shard in enumerate(shards):
        if isinstance(shard, Shard):
            yield f"shard {index}", shard
        elif isinstance(shard, str | os.PathLike):
            yield os.fspath(shard), Shard.load(shard)
        else:
            raise InputError(f"shard {index} is a {type(shard).__name__}, not a path or what Evaluator.shard gives.")


def _require_alike(shard: Shard, name: str, signature: Signature, expected: Sequence[Key], first: str) -> None:
    differences = shard.signature.differences(signature)
    if not differences and shard.expected != expected:
        differences = [f"the ids were {some(expected)} and are {some(shard.expected)}"]
    if differences:
        raise InputError(
            f"{name} is of another evaluation than {first}: {'; '.join(differences)}. Every shard is made from the "
            "whole ground truth, with the same options."
        )


class _Coverage:
    """Which shard holds each unit."""

    def __init__(self, kind: str, expected: Sequence[Key], *, padded: bool) -> None:
        self._kind, self._expected, self._padded = kind, expected, padded
        self._holder = np.full(len(expected), -1)
        self.position = {key: index for index, key in enumerate(expected)}
        self.names: list[str] = []

    def claim(self, evidence: Evidence, name: str) -> Evidence:
        """A shard's evidence, less the unit that padding repeats."""
        if unlisted := set(evidence.units.ids) - self.position.keys():
            raise InputError(f"{name}: it is damaged: it holds {some(unlisted)}, and does not list it.")
        own = np.array([self.position[key] for key in evidence.units.ids], int)
        again = self._holder[own] >= 0
        if again.sum() > (1 if self._padded else 0):
            raise self._overlap(own[again], name)
        self._holder[own[~again]] = len(self.names)
        self.names.append(name)
        return evidence.select(~again) if again.any() else evidence

    def require_complete(self) -> None:
        if missing := self._ids(np.flatnonzero(self._holder < 0)):
            raise InputError(
                f"A shard is missing: {len(missing):,} of {counted(len(self._expected), self._kind)} are in none of "
                f"{some(self.names, 8)}: {some(missing)}. Did a job fail, or a sampler drop its last batch? A shard "
                f"must also list each {self._kind} in which nothing was found, as `units`."
            )

    def _overlap(self, repeats: Array, name: str) -> InputError:
        other = self._holder[repeats[0]]
        ids = self._ids(repeats[self._holder[repeats] == other])
        mend = (
            f"That is more than padding, which gives a rank one {self._kind} more at most."
            if self._padded
            else "A distributed sampler pads its ranks with repeats: for its shards, pass padded=True, or --padded."
        )
        return InputError(
            f"{self.names[other]} and {name} both hold {counted(len(ids), self._kind)}: {some(ids)}. {mend}"
        )

    def _ids(self, positions: Array) -> list[Key]:
        return [self._expected[index] for index in positions.tolist()]
