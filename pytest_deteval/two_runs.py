"""The options under which a baseline's predictions are scored beside a candidate's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from deteval.errors import InputError, some
from deteval.protocols.base import Protocol

# These name a file that is part of one run's predictions.
_OF_ONE_RUN = ("scores",)


def baseline_options(
    protocol: Protocol[Any], shared: Mapping[str, Any], own: Mapping[str, Any], how_to_give: str
) -> dict[str, Any]:
    """`own` are the baseline's alone, and may only say how its predictions are read."""
    for options in (shared, own):
        protocol.parse_options(options)
    if others := [name for name in own if name not in protocol.input_options + protocol.path_options]:
        raise InputError(f"Both runs are scored by the same rules, so the baseline cannot have its own {some(others)}.")
    for name in _OF_ONE_RUN:
        files = [Path(options[name]).resolve() for options in (shared, own) if options.get(name) is not None]
        if files and len(set(files)) < 2:
            raise InputError(
                f"The option `{name}` names a file of one run, so each of the two runs needs its own. "
                f"Give the baseline's with {how_to_give}."
            )
    return {**shared, **own}
