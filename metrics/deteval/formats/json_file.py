"""Decodes a JSON file into typed records, and shows the record that does not fit."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from deteval.data.source import raise_or_note
from deteval.errors import InputError, shorten
from deteval.files import read_bytes, read_text

Shape = TypeVar("Shape")


def read_json(path: Path, shape: type[Shape], advise: Callable[[Any], str]) -> Shape:
    """`advise` is given the whole document if it does not fit, and says what the file should hold."""
    try:
        return msgspec.json.decode(read_bytes(path), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        pass
    # Only a search for every fault gets to the second turn, which reads on past NaN.
    for stand_in in ("<{}>".format, lambda constant: 0):
        document = _as_python_wrote_it(path, stand_in)
        try:
            return msgspec.json.decode(msgspec.json.encode(document), type=shape)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            fault = f"{path}{_misfit(document, str(error))} {advise(document)}"
        raise_or_note(fault)
    raise InputError(fault)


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
