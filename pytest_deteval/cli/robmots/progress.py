"""Progress on standard error: a bar on a terminal, and in a log a line for each fifth of the work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

LINES_IN_A_LOG = 5


@contextmanager
def progress(label: str, *, shown: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the number of steps just done, and the number in all."""
    on_terminal, done = sys.stderr.isatty(), 0
    with click.progressbar(length=1, label=label, file=sys.stderr, hidden=not (shown and on_terminal)) as bar:

        def advance(steps: int, total: int) -> None:
            nonlocal done
            lines_before, done = done * LINES_IN_A_LOG // total, done + steps
            bar.length = total
            bar.update(steps)
            if shown and not on_terminal and done * LINES_IN_A_LOG // total > lines_before:
                click.echo(f"{label}: {done:,} of {total:,}", err=True)

        yield advance
