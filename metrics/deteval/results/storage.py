"""A result on disk: a small sorted JSON file, and its evidence beside it.

The evidence file is named after its content and is written first. Replacing the JSON file is then the one step
that switches from the old result to the new, so no interruption can pair one's metrics with the other's evidence.
"""

import re
from pathlib import Path
from typing import Annotated

import msgspec

from deteval.data.evidence import Evidence
from deteval.errors import InputError
from deteval.files import read_bytes, write_atomically
from deteval.results import evidence_file
from deteval.results.signature import Signature

FORMAT = 1
_DIGEST = f"[0-9a-f]{{{evidence_file.DIGEST_LENGTH}}}"
# So that no difference overflows.
_Count = Annotated[int, msgspec.Meta(ge=-(2**62), le=2**62)]
_Figure = Annotated[float, msgspec.Meta(ge=-1e300, le=1e300)]


class Document(msgspec.Struct):
    format: int
    signature: Signature
    metrics: dict[str, _Count | _Figure | None]
    evidence: Annotated[str, msgspec.Meta(pattern=rf"^{_DIGEST}\Z")] | None = None
    slice: str | None = None


class _Versioned(msgspec.Struct):
    format: int


class StoredEvidence:
    """Read at once, since the file may be replaced later; unpacked only if it is needed."""

    def __init__(self, result_path: Path, digest: str) -> None:
        self._path, self._digest = _evidence_path(result_path, digest), digest
        self._content: bytes | InputError
        try:
            self._content = _read_file(self._path)
        except InputError as error:
            self._content = error

    def unpack(self) -> Evidence:
        if isinstance(self._content, InputError):
            raise InputError(f"the evidence file is not at hand: {self._content}")
        return evidence_file.decode(self._content, self._digest, str(self._path))


def read(path: Path) -> Document:
    content = _read_file(path)
    try:
        version = msgspec.json.decode(content, type=_Versioned).format
        if version != FORMAT:
            raise InputError(f"{path}: stored in format {version}, and this release reads up to {FORMAT}. Upgrade it.")
        return msgspec.json.decode(content, type=Document)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        cause = " The file looks cut off." if "truncated" in str(error) else ""
        if b"\n<<<<<<< " in content:
            cause = " It holds the markers of a merge conflict."
        raise InputError(f"{path}: not a stored result: {error}.{cause}") from None


def _read_file(path: Path) -> bytes:
    """A pull request can make a baseline a link to a device that never ends."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: not a stored result: it is no plain file.")
    return read_bytes(path)


def write(path: Path, document: Document, evidence: Evidence | None) -> None:
    if path.suffix.lower() in (".gz", ".npz"):
        raise InputError(f"{path}: a result is stored as plain JSON. Give a name that ends in .json.")
    # A link that came with a pull request could otherwise have any file overwritten.
    if path.is_symlink():
        raise InputError(f"{path}: this is a link, and a result is never written through one. Remove it first.")
    digest = None if evidence is None else evidence_file.digest_of(evidence)
    current = None if digest is None else _evidence_path(path, digest)
    had_evidence = current is not None and current.exists()
    if evidence is not None and digest is not None and not _holds(path, digest):
        _evidence_path(path, digest).unlink(missing_ok=True)
        write_atomically(_evidence_path(path, digest), evidence_file.encode(evidence))
    text = msgspec.json.encode(msgspec.structs.replace(document, evidence=digest), order="sorted")
    try:
        write_atomically(path, msgspec.json.format(text, indent=2) + b"\n")
    except OSError:
        if current is not None and not had_evidence:
            current.unlink()
        raise
    for outdated in evidence_files(path):
        if outdated != current:
            outdated.unlink(missing_ok=True)


def evidence_files(path: Path) -> list[Path]:
    own = re.compile(rf"{re.escape(_stem(path))}\.{_DIGEST}\.npz")
    return [sibling for sibling in path.parent.iterdir() if own.fullmatch(sibling.name)]


def _holds(path: Path, digest: str) -> bool:
    try:
        StoredEvidence(path, digest).unpack()
    except InputError:
        return False
    return True


def _evidence_path(path: Path, digest: str) -> Path:
    return path.with_name(f"{_stem(path)}.{digest}.npz")


def _stem(path: Path) -> str:
    return path.name.removesuffix(".json")
