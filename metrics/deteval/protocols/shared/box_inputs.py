"""Lets any protocol for boxes in images read any format of them."""

from typing import TypeVar

import msgspec

from deteval.protocols.base import Protocol


class BoxInputOptions(msgspec.Struct, kw_only=True):
    """The options that say how to read the two inputs."""


Options = TypeVar("Options", bound=BoxInputOptions)


class BoxProtocol(Protocol[Options]):
    """Reads whichever format the paths hold."""
