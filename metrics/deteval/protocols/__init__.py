"""One module or package a protocol: its rules, and nothing that another shares."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from deteval.errors import InputError, suggestion
from deteval.protocols.base import Protocol

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

ENTRY_POINT_GROUP = "deteval.protocols"

# Imported on first use, so that a run pays only for the protocol that it needs.
BUILT_IN = {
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
    return sorted({*BUILT_IN, *_loaded, *_offered().names})


def has_protocol(name: str) -> bool:
    return name in BUILT_IN or name in _loaded or name in _offered().names


def register_protocol(protocol: Protocol[Any]) -> None:
    """Makes a protocol of one's own available under its name, like a built-in one."""
    if not isinstance(protocol, Protocol):
        raise InputError(f"register_protocol takes an instance of a subclass of Protocol, not {protocol!r}.")
    if protocol.name in BUILT_IN:
        raise InputError(f"The protocol name {protocol.name!r} is taken by a built-in one.")
    _loaded[protocol.name] = protocol


def registered(name: str) -> Protocol[Any] | None:
    """The protocol that is in use under this name, without loading any."""
    return _loaded.get(name)


def find_protocol(name: str) -> Protocol[Any]:
    if not isinstance(name, str) or not has_protocol(name):
        raise InputError(
            f"Unknown protocol {name!r}. {suggestion(str(name), protocol_names())} "
            "A metric of your own is known once its module is imported, as by conftest.py."
        )
    if name not in _loaded:
        _loaded[name] = _built_in(name) if name in BUILT_IN else _of_another_package(name)
    return _loaded[name]


def _built_in(name: str) -> Protocol[Any]:
    module, _, attribute = BUILT_IN[name].partition(":")
    protocol: Protocol[Any] = getattr(import_module(f"{__name__}.{module}"), attribute)()
    return protocol


@cache
def _offered() -> "EntryPoints":
    """Reading every package's metadata takes longer than a small evaluation, so built-in names never get here."""
    from importlib.metadata import entry_points

    return entry_points(group=ENTRY_POINT_GROUP)


def _of_another_package(name: str) -> Protocol[Any]:
    targets = sorted({offer.value for offer in _offered().select(name=name)})
    if len(targets) > 1:
        raise InputError(f"The protocol {name!r} is offered as both {' and '.join(targets)}. Uninstall one.")
    where = f"The entry point `{name} = {targets[0]}` of the group {ENTRY_POINT_GROUP}"
    try:
        loaded = _offered()[name].load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"{where} cannot be loaded: {error}.") from error
    # A decorated metric registers itself as its module is imported.
    protocol = loaded() if isinstance(loaded, type) and issubclass(loaded, Protocol) else _loaded.get(name, loaded)
    if not isinstance(protocol, Protocol) or protocol.name != name:
        raise InputError(f"{where} must point at a decorated metric, or a Protocol, whose name is {name!r}.")
    return protocol
