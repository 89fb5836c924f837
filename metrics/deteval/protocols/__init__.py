"""One module or package a protocol: its rules, and nothing that another shares."""

from importlib import import_module
from typing import Any

from deteval.errors import InputError, suggestion
from deteval.protocols.base import Protocol

# Imported on first use, so that a run pays only for the protocol that it needs.
_BUILT_IN = {
    "coco": "coco:Coco",
    "localization": "localization:Localization",
    "mods": "mods:Mods",
    "mods-challenge": "mods:ModsChallenge",
    "mot": "mot:Mot",
    "mots": "mots:Mots",
    "pedestrian": "pedestrian:Pedestrian",
    "robmots": "robmots:RobMots",
    "video": "video:Video",
    "voc": "voc:Voc",
}
_loaded: dict[str, Protocol[Any]] = {}


def protocol_names() -> list[str]:
    return sorted({*_BUILT_IN, *_loaded})


def register_protocol(protocol: Protocol[Any]) -> None:
    """Makes a protocol of one's own available under its name, like a built-in one."""
    if protocol.name in _BUILT_IN:
        raise InputError(f"The protocol name {protocol.name!r} is taken by a built-in one.")
    _loaded[protocol.name] = protocol


def find_protocol(name: str) -> Protocol[Any]:
    if not isinstance(name, str) or name not in protocol_names():
        raise InputError(f"Unknown protocol {name!r}. {suggestion(str(name), protocol_names())}")
    if name not in _loaded:
        module, _, attribute = _BUILT_IN[name].partition(":")
        _loaded[name] = getattr(import_module(f"{__name__}.{module}"), attribute)()
    return _loaded[name]
