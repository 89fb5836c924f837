"""From shards to the Result of the whole."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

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
    signature, expected, kind = first[1].signature, first[1].expected, first[1].evidence.units.kind
    if not signature.is_current():
        find_protocol(signature.protocol)
        raise InputError(
            f"{first[0]}: made by another release, as {signature}. Merge with that one, or evaluate again."
        )
    position = {key: index for index, key in enumerate(expected)}
    pile = Pile(kind, position, find_protocol(signature.protocol).rankings or {})
    holder = np.full(len(expected), -1)
    names: list[str] = []
    doubts: list[str] = []
    for name, shard in chain([first], loaded):
        names.append(name)
        _require_alike(shard, name, signature, expected, names[0])
        evidence, ids = shard.evidence, shard.evidence.units.ids
        if not position.keys() >= set(ids):
            raise InputError(
                f"{name}: it is damaged: it holds {some(set(ids) - position.keys())}, and does not list it."
            )
        own = np.array([position[key] for key in ids], int)
        if (again := holder[own] >= 0).any():
            # Padding gives a rank one unit more at most.
            if not padded or again.sum() > 1:
                twice = own[again & (holder[own] == holder[own][again][0])]
                pair = f"{names[holder[twice[0]]]} and {name}"
                raise InputError(_overlap(pair, [expected[index] for index in twice], kind, padded=padded))
            evidence = evidence.select(~again)
        holder[own[~again]] = len(names) - 1
        pile.add(evidence, name)
        doubts += shard.warnings
    if len(missing := np.flatnonzero(holder < 0)):
        raise InputError(
            f"A shard is missing: {len(missing):,} of {counted(len(expected), kind)} are in none of "
            f"{some(names, 8)}: {some(expected[index] for index in missing.tolist())}. Did a job fail, or a "
            f"sampler drop its last batch? A shard must also list each {kind} in which nothing was found, as `units`."
        )
    with blaming(f"The evidence of {some(names, 3)}"):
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


def _overlap(pair: str, ids: Sequence[Key], kind: str, *, padded: bool) -> str:
    mend = (
        f"That is more than padding, which gives a rank one {kind} more at most."
        if padded
        else "A distributed sampler pads its ranks with repeats: for its shards, pass padded=True, or --padded."
    )
    return f"{pair} both hold {counted(len(ids), kind)}: {some(ids)}. {mend}"
