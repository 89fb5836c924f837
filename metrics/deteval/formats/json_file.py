"""Decodes a JSON file into typed records, and shows the record that does not fit."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from deteval.data.source import raise_or_note
from deteval.errors import InputError, shorten
from deteval.files import read_bytes, read_text

Shape = TypeVar("Shape")

NOT_AS_EXPECTED = (msgspec.DecodeError, UnicodeError, RecursionError)
# Few enough that a piece's records stay in the processor's cache, and that the next piece reuses their memory.
BYTES_PER_PIECE = 2**15
_BETWEEN_OBJECTS = re.compile(rb"\}\s*,\s*\{")


def read_json(path: Path, shape: type[Shape], advise: Callable[[Any], str]) -> Shape:
    """`advise` is given the whole document if it does not fit, and says what the file should hold."""
    return decode_json(read_bytes(path), path, shape, advise)


def decode_json(content: bytes, path: Path, shape: type[Shape], advise: Callable[[Any], str]) -> Shape:
    try:
        return msgspec.json.decode(content, type=shape)
    except NOT_AS_EXPECTED:
        pass
    # Only a search for every fault gets to the second turn, which reads on past NaN.
    for stand_in in ("<{}>".format, lambda constant: 0):
        document = _as_python_wrote_it(path, stand_in)
        try:
            return msgspec.json.decode(msgspec.json.encode(document), type=shape)
        except NOT_AS_EXPECTED as error:
            fault = f"{path}{_misfit(document, str(error))} {advise(document)}"
        raise_or_note(fault)
    raise InputError(fault)


def decode_in_pieces(stream: BinaryIO, record: type[Shape]) -> Iterator[list[Shape]]:
    """The objects of a list, some at a time. Raises one of `NOT_AS_EXPECTED` if it has to be decoded whole.

    The list is cut where two objects seem to meet. If that is inside a record or a string, the piece before the cut is
    not JSON, so no wrong cut goes unnoticed.
    """
    decoder = msgspec.json.Decoder(list[record])  # type: ignore[valid-type]
    pending = [stream.read(BYTES_PER_PIECE)]
    while ahead := stream.read(BYTES_PER_PIECE):
        if cut := _BETWEEN_OBJECTS.search(ahead):
            yield decoder.decode(b"".join([*pending, ahead[: cut.start()], b"}]"]))
            pending, ahead = [b"[{"], ahead[cut.end() :]
        pending.append(ahead)
    yield decoder.decode(b"".join(pending))


def _as_python_wrote_it(path: Path, stand_in: Callable[[str], object]) -> Any:
    """Python writes NaN and Infinity, which are not JSON. As text they matter only in a field that is read."""
    text = read_text(path)
    try:
        return json.loads(text, parse_constant=stand_in)
    except json.JSONDecodeError as error:
        if not text.strip():
            raise InputError(f"{path}: the file is empty, where JSON was expected.") from None
        cut_off = not text.rstrip().endswith(("]", "}")) and text.lstrip().startswith(("[", "{"))
        cause = " The file looks cut off." if cut_off else ""
        raise InputError(f"{path}, line {error.lineno}, column {error.colno}: not JSON: {error.msg}.{cause}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: the JSON is nested too deeply, or holds a number that is too long.") from None


def _misfit(document: Any, complaint: str) -> str:
    cause, _, place = complaint.partition(" - at `$")
    place = place.removesuffix("`")
    if not place:
        return f": {cause}."
    value = document
    for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", place):
        value = value[key or int(index)]
    if value in ("<NaN>", "<Infinity>", "<-Infinity>"):
        return f", {place.removeprefix('.')}: {value[1:-1]} is not a finite number."
    return f", {place.removeprefix('.')}: {cause}: {shorten(json.dumps(value, ensure_ascii=False), 120)}."
