"""The arguments that several of the commands take."""

import re
import warnings
from pathlib import Path

import click

from deteval import InputWarning

_LONGEST_RANGE = 100_000


def _sequence_ids(_context: click.Context, _parameter: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    ids: set[int] = set()
    for token in text.split(","):
        if token.count("-") > 1:
            warnings.warn(f"--sequences: {token!r} is skipped, as it has two hyphens.", InputWarning, stacklevel=1)
            continue
        ends = re.fullmatch(r"\s*(\d{1,18})\s*(?:-\s*(\d{1,18})\s*)?", token)
        span = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else range(0)
        if not 0 < len(span) <= _LONGEST_RANGE:
            raise click.BadParameter(f"{token!r} is neither an id nor a rising range of ids. Write, say, 1,3-5.")
        ids.update(span)
    if not ids:
        raise click.BadParameter("it names no sequence. Write, say, 1,3-5.")
    return sorted(ids)


dataset_argument = click.argument("dataset", metavar="DATASET_JSON", type=Path)
results_argument = click.argument("results", metavar="RESULTS_JSON", type=Path)
sequences_option = click.option(
    "--sequences", metavar="LIST", callback=_sequence_ids, help="Score only these ids and ranges, such as 1,3-5."
)
