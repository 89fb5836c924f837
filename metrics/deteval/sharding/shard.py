"""The evidence of some units, and its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from deteval.data.evidence import Evidence
from deteval.data.keys import Key
from deteval.errors import InputError, counted
from deteval.files import PathLike, read_bytes, write_atomically
from deteval.results import evidence_file
from deteval.results.signature import Signature

FORMAT = 1


class _Versioned(msgspec.Struct):
    shard_format: int


class _Document(_Versioned):
    signature: Signature
    expected: bytes  # as JSON, since MessagePack has no room for ids past 64 bits
    warnings: list[str]
    digest: str
    evidence: bytes


@dataclass(frozen=True, eq=False, repr=False)
class Shard:
    """Part of a result. It has no metrics, so that no gate can pass on it: `deteval.merge` makes a Result of all."""

    signature: Signature  # that of the whole
    expected: Sequence[Key]  # the ids of all units of the whole, in its order
    evidence: Evidence
    warnings: Sequence[str] = ()

    def __repr__(self) -> str:
        units = self.evidence.units
        return f"<Shard of {self.signature}: {len(units):,} of {counted(len(self.expected), units.kind)}>"

    def save(self, path: PathLike) -> None:
        """Writes one file, which holds plain data only."""
        stored = evidence_file.digest_of(self.evidence), evidence_file.encode(self.evidence)
        expected = msgspec.json.encode(list(self.expected))
        document = _Document(FORMAT, self.signature, expected, list(self.warnings), *stored)
        write_atomically(Path(path), msgspec.msgpack.encode(document))

    @classmethod
    def load(cls, path: PathLike) -> "Shard":
        content = read_bytes(Path(path))
        try:
            if (version := msgspec.msgpack.decode(content, type=_Versioned).shard_format) != FORMAT:
                raise InputError(f"{path}: a shard in format {version}, and this release reads format {FORMAT}.")
            stored = msgspec.msgpack.decode(content, type=_Document)
            expected = msgspec.json.decode(stored.expected, type=list[int | str])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(
                f"{path}: not a shard, or one that was cut short: {error}. `deteval shard` and Evaluator.shard make "
                "shards; a stored result is whole already."
            ) from None
        evidence = evidence_file.decode(stored.evidence, stored.digest, str(path))
        return cls(stored.signature, expected, evidence, stored.warnings)
