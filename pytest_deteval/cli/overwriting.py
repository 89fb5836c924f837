"""Keeps a command from writing over its own files. It is asked before anything is written."""

from collections.abc import Hashable, Iterable
from pathlib import Path

import click


def refuse_overwriting(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """A pipe or a terminal may take any number of outputs."""
    read = {_identity(path) for path in inputs if path and path.exists()}
    written = set()
    for path in outputs:
        if path and (path.is_file() or not path.exists()):
            if (target := _identity(path)) in read:
                raise click.UsageError(f"writing {path} would overwrite an input.")
            if target in written:
                raise click.UsageError(f"two outputs would both be written to {path}.")
            written.add(target)


def _identity(path: Path) -> Hashable:
    """Not the name of a file that exists, since some file systems disregard letter case."""
    if not path.exists():
        return path.resolve()
    status = path.stat()
    return status.st_dev, status.st_ino
