"""The protocol's options, as the commands take them."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from deteval.protocols import find_protocol
from pytest_deteval.cli.settings import set_option
from pytest_deteval.cli.video.output import protect_frames


def protocol_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `--set`, and checks it before any work, so that a key cannot be taken for another argument."""

    @wraps(command)
    def checked(**arguments: Any) -> None:
        find_protocol("video").parse_options(arguments["options"])
        protect_frames(arguments.get("output"), arguments["options"])
        command(**arguments)

    return set_option(checked)
