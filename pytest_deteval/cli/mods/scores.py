"""The toolkit's twelve figures: how they are worked out, printed and stored."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import click
import msgspec

import deteval
from deteval.errors import warn_of
from deteval.formats.json_file import read_json
from deteval.protocols.mods.options import SETUPS, SIZES, f_name

PROTOCOL = "mods-challenge"

_F = Annotated[float, msgspec.Meta(ge=0, le=1)]
_BySize = tuple[_F, _F, _F, _F]


class Scores(msgspec.Struct):
    """For each set-up the F of all, small, medium and large obstacles. This is the layout of the evaluation file."""

    setup1: _BySize
    setup2: _BySize
    setup3: _BySize

    @classmethod
    def of(cls, dataset: Path, results: Path, sequences: Sequence[int] | None = None) -> "Scores":
        result = deteval.evaluate(PROTOCOL, dataset, results, sequences=sequences)
        warn_of(result.diagnosis)
        click.echo(f"Scored by {result.title}.", err=True)
        by_setup = {f"setup{setup}": [result[f_name(setup, size)] for size in (None, *SIZES)] for setup in SETUPS}
        return msgspec.convert(by_setup, cls)

    @classmethod
    def read(cls, path: Path) -> "Scores":
        advice = "It should list four F-scores each for setup1, setup2 and setup3. --dataset-json-file scores anew."
        return read_json(path, cls, lambda _: advice)

    def encode(self) -> bytes:
        return json.dumps(msgspec.structs.asdict(self), indent=2).encode()

    def show(self) -> None:
        setups = msgspec.structs.astuple(self)
        rows = [f"Setup_{setup}: {_figures(by_size)}" for setup, by_size in zip(SETUPS, setups, strict=True)]
        click.echo("\n".join(["", "Results: F_all F_small F_medium F_large", *rows, ""]), err=True)
        first, second, third = (by_size[0] for by_size in setups)
        click.echo("Challenge results (F_avg, F_s1, F_s2, F_s3):")
        click.echo(_figures([(first + second + third) / 3, first, second, third]))


def _figures(values: Sequence[float]) -> str:
    return " ".join(f"{value:.3f}" for value in values)
