import click

from deteval import InputError
from deteval.errors import counted, suggestion
from pytest_deteval import examples
from pytest_deteval.examples import golden

_SHOWN = 5


@click.command("verify")
@click.argument("protocols", nargs=-1)
def command(protocols: tuple[str, ...]) -> None:
    """Check this installation against the golden results. PROTOCOLS limits it to those."""
    every = examples.load(examples.ROOT).values()
    known = sorted({example.protocol for example in every})
    for name in protocols:
        if name not in known:
            raise InputError(f"There are no golden results for {name!r}. {suggestion(name, known)}")
    chosen = [example for example in every if example.protocol in (protocols or known)]

    faults = 0
    for example in chosen:
        found = {model: golden.differences(example, model) for model in example.predictions}
        click.echo(f"{example.name:<16}{'DIFFERS' if any(found.values()) else 'ok'}")
        for model, differences in found.items():
            faults += bool(differences)
            rest = [f"and {len(differences) - _SHOWN} more"] * (len(differences) > _SHOWN)
            for line in differences[:_SHOWN] + rest:
                click.echo(f"  {model}: {line}")
    total = counted(sum(len(example.predictions) for example in chosen), "golden result")
    if faults:
        click.echo(f"This installation misses {faults} of {total}. Do not trust its numbers.")
    elif edited := golden.broken_seals(chosen, examples.ROOT):
        click.echo(f"The golden results of {', '.join(edited)} were changed without raising the protocol's revision.")
    else:
        click.echo(f"All {total} hold, to {golden.TOLERANCE:g}.")
        return
    raise SystemExit(1)
