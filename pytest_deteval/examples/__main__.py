"""`python -m pytest_deteval.examples`, for those who work on this project."""

import click

from deteval import InputError
from pytest_deteval.examples import ROOT
from pytest_deteval.examples.regenerate import regenerate


@click.command()
@click.option("--unreleased", is_flag=True, help="Let numbers and evidence change under the present revisions.")
def main(unreleased: bool) -> None:
    """Rewrite fixtures/ and reference_results/ in this checkout."""
    if not (ROOT / "pyproject.toml").exists():
        raise click.UsageError("this works in a checkout of pytest-deteval, installed with `pip install -e .`")
    try:
        regenerate(ROOT, unreleased=unreleased)
    except InputError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Rewrote fixtures/ and reference_results/ in {ROOT}.", err=True)


if __name__ == "__main__":
    main()
