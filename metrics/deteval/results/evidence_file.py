"""Evidence as a compressed NumPy archive. It holds plain arrays only, so loading one runs no code."""

import hashlib
import io
import zipfile
import zlib

import msgspec
import numpy as np

from deteval.data.arrays import Array
from deteval.data.catalog import Attribute, UnitKind, Units
from deteval.data.evidence import Evidence
from deteval.errors import InputError

DIGEST_LENGTH = 12


class _Catalog(msgspec.Struct):
    kind: UnitKind
    ids: list[int | str]
    attributes: list[dict[str, Attribute]]
    classes: list[str]
    # The type and shape of each `table.column`, and whether differences are stored.
    columns: dict[str, tuple[str, list[int], bool]]


def digest_of(evidence: Evidence) -> str:
    """Of the content, since two builds of zlib may compress it differently."""
    units = evidence.units
    state = hashlib.sha256(
        msgspec.json.encode([units.kind, units.ids, units.attributes, evidence.classes], order="sorted")
    )
    for name, values in _columns(evidence).items():
        state.update(msgspec.json.encode([name, values.dtype.str, values.shape]))
        state.update(values.reshape(-1).view(np.uint8).data)
    return state.hexdigest()[:DIGEST_LENGTH]


def encode(evidence: Evidence) -> bytes:
    planes, columns = {}, {}
    for name, values in _columns(evidence).items():
        words = values.reshape(-1).view(f"<u{_word_size(values.dtype)}")
        # A column that mostly runs one way, such as sorted scores or frames, has small steps.
        steps = values.dtype.kind in "if" and values.ndim == 1 and _mostly_sorted(values)
        if steps:
            words = np.diff(words, prepend=words.dtype.type(0))
        # Bytes of equal significance are much alike, and compress far better side by side.
        planes[name] = np.ascontiguousarray(words.view(np.uint8).reshape(-1, words.itemsize).T)
        columns[name] = (values.dtype.str, list(values.shape), steps)
    units = evidence.units
    catalog = _Catalog(units.kind, list(units.ids), list(map(dict, units.attributes)), list(evidence.classes), columns)
    archive = io.BytesIO()
    arrays = {"catalog": np.frombuffer(msgspec.json.encode(catalog, order="sorted"), np.uint8), **planes}
    np.savez_compressed(archive, **arrays)  # type: ignore[arg-type]
    return archive.getvalue()


def decode(content: bytes, digest: str, name: str) -> Evidence:
    """Refuses an archive that is damaged, or is not the one with this digest."""
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False) as archive:
            catalog = msgspec.json.decode(archive["catalog"].tobytes(), type=_Catalog)
            tables: dict[str, dict[str, Array]] = {}
            for key, (dtype, shape, steps) in catalog.columns.items():
                table, _, column = key.partition(".")
                tables.setdefault(table, {})[column] = _column(archive[key], np.dtype(dtype), shape, steps)
        evidence = Evidence(Units(catalog.kind, catalog.ids, catalog.attributes), catalog.classes, tables)
        if evidence.is_sound() and digest_of(evidence) == digest:
            return evidence
    except (
        AttributeError, EOFError, KeyError, MemoryError, OSError, RuntimeError, TypeError, ValueError,
        msgspec.DecodeError, zipfile.BadZipFile, zlib.error,
    ):  # fmt: skip
        pass
    raise InputError(f"{name}: the evidence is damaged, or is that of another result.")


def _columns(evidence: Evidence) -> dict[str, Array]:
    return {
        f"{name}.{column}": np.ascontiguousarray(values, values.dtype.newbyteorder("<"))
        for name, table in sorted(evidence.tables.items())
        for column, values in sorted(table.items())
    }


def _column(planes: Array, dtype: np.dtype[np.generic], shape: list[int], steps: bool) -> Array:
    words = np.ascontiguousarray(planes.T).reshape(-1).view(f"<u{_word_size(dtype)}")
    return (np.cumsum(words, dtype=words.dtype) if steps else words).view(dtype).reshape(shape)


def _word_size(dtype: np.dtype[np.generic]) -> int:
    return 4 if dtype.kind == "U" else dtype.itemsize


def _mostly_sorted(values: Array) -> bool:
    return bool(min((values[1:] < values[:-1]).sum(), (values[1:] > values[:-1]).sum()) < len(values) / 20)
