"""Evidence as a compressed NumPy archive. It holds plain arrays only, so loading one runs no code."""

import hashlib
import io
import math
import sys
import zlib
from tokenize import TokenError
from typing import Annotated, Literal, cast, get_args
from zipfile import ZipFile

import msgspec
import numpy as np

from deteval.data.arrays import Array
from deteval.data.catalog import Attribute, UnitKind, Units
from deteval.data.drawing import Drawing, DrawnEvidence, drawing_of
from deteval.data.evidence import Evidence
from deteval.errors import InputError
from deteval.files import most_unpacked
from deteval.formats.archive import ZIP_ERRORS, unpacked_size

DIGEST_LENGTH = 12

# "steps" are the differences from row to row, which are small or few in a sorted column. "planes" put bytes of equal
# significance side by side, since those are much alike. Either can make a column several times smaller.
_Packing = Literal["planes", "steps", "step planes"]
_Type = Annotated[str, msgspec.Meta(pattern=r"^(\|[biu]1|<[iuf][248]|<U\d{1,6})\Z")]
_Size = Annotated[int, msgspec.Meta(ge=0)]
_TRIAL_ROWS = 20_000
_WIDEST = 2**16
_DRAWN = "drawn-"  # before the names of the drawing's tables


class _Catalog(msgspec.Struct):
    kind: UnitKind
    ids: list[int | str]
    attributes: list[dict[str, Attribute]]
    classes: list[str]
    columns: dict[str, tuple[_Type, list[_Size], _Packing]]  # the type, shape and packing of each `table.column`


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
    packed, columns = {}, {}
    for name, values in _columns(evidence).items():
        words = values.reshape(-1).view(f"<u{_word_size(values.dtype)}")
        sizes = {way: len(zlib.compress(_pack(words[:_TRIAL_ROWS], way).data, 1)) for way in get_args(_Packing)}
        packing = min(sizes, key=sizes.__getitem__)
        packed[name], columns[name] = _pack(words, packing), (values.dtype.str, list(values.shape), packing)
    units = evidence.units
    catalog = _Catalog(units.kind, list(units.ids), list(map(dict, units.attributes)), list(evidence.classes), columns)
    archive = io.BytesIO()
    arrays = {"catalog": np.frombuffer(msgspec.json.encode(catalog, order="sorted"), np.uint8), **packed}
    np.savez_compressed(archive, **arrays)  # type: ignore[arg-type]
    return archive.getvalue()


def decode(content: bytes, digest: str, name: str) -> Evidence:
    """Refuses an archive that is damaged, or is not the one with this digest."""
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False) as archive:
            if unpacked_size(cast(ZipFile, archive.zip), name) > (limit := most_unpacked(len(content))):
                raise InputError(f"{name}: the evidence unpacks to more than {limit:,} bytes, which is the limit.")
            catalog = msgspec.json.decode(archive["catalog"].tobytes(), type=_Catalog)
            tables: dict[str, dict[str, Array]] = {}
            for key, (dtype, shape, packing) in catalog.columns.items():
                table, _, column = key.partition(".")
                tables.setdefault(table, {})[column] = _unpack(archive[key], np.dtype(dtype), packing).reshape(shape)
        drawn = {name.removeprefix(_DRAWN): tables.pop(name) for name in list(tables) if name.startswith(_DRAWN)}
        units = Units(catalog.kind, catalog.ids, catalog.attributes)
        evidence = DrawnEvidence(units, catalog.classes, tables, Drawing.of(drawn))
        if evidence.is_sound() and _is_well_formed(evidence) and digest_of(evidence) == digest:
            return evidence
    except InputError:
        raise
    # NumPy reads an array's header as Python source, and takes the size that it states on trust.
    except (*ZIP_ERRORS, AttributeError, LookupError, MemoryError, SyntaxError, TokenError, TypeError):
        pass
    raise InputError(f"{name}: the evidence is damaged, or is that of another result.")


def _is_well_formed(evidence: Evidence) -> bool:
    """The width has a limit because a column without rows takes no room in the file, however wide it is."""
    names = evidence.units.ids, evidence.classes
    return all(len(set(own)) == len(own) for own in names) and all(
        math.prod(max(side, 1) for side in values.shape[1:]) <= _WIDEST
        and (values.dtype.kind != "U" or _is_text(values))
        for values in _columns(evidence).values()
    )


def _is_text(values: Array) -> bool:
    codes = values.reshape(-1).view("<u4")
    return not ((codes > sys.maxunicode) | (codes >> 11 == 0xD800 >> 11)).any()


def _columns(evidence: Evidence) -> dict[str, Array]:
    drawn = {_DRAWN + name: table for name, table in drawing_of(evidence).stored().items()}
    return {
        f"{name}.{column}": np.ascontiguousarray(values, values.dtype.newbyteorder("<"))
        for name, table in sorted({**evidence.tables, **drawn}.items())
        for column, values in sorted(table.items())
    }


def _pack(words: Array, packing: _Packing) -> Array:
    if packing != "planes":
        words = np.diff(words, prepend=words.dtype.type(0))
    by_row = words.view(np.uint8).reshape(-1, words.itemsize)
    return (by_row if packing == "steps" else by_row.T).ravel()


def _unpack(packed: Array, dtype: np.dtype[np.generic], packing: _Packing) -> Array:
    size = _word_size(dtype)
    words = (packed if packing == "steps" else packed.reshape(size, -1).T.ravel()).view(f"<u{size}")
    return (words if packing == "planes" else np.cumsum(words, dtype=words.dtype)).view(dtype)


def _word_size(dtype: np.dtype[np.generic]) -> int:
    return 4 if dtype.kind == "U" else dtype.itemsize
