from pathlib import Path

import click

from deteval.errors import counted, printable
from pytest_deteval.candidates import plan_installs


@click.command("accept")
@click.argument("folder", type=Path)
@click.option("--into", type=Path, metavar="DIR", help="The baselines' folder. Default: that of the run, from here.")
@click.option("--dry-run", is_flag=True, help="Only list what would be installed.")
def command(folder: Path, into: Path | None, dry_run: bool) -> None:
    """Install the baselines that `pytest --deteval-candidates=FOLDER` left. Run it from pytest's rootdir."""
    installs = plan_installs(folder, into)
    for path, result in installs.items():
        verb = "replace" if path.exists() else "add"
        if not dry_run:
            result.save(path)
        click.echo(f"{verb} {printable(str(path))}")
    click.echo(f"{counted(len(installs), 'baseline')} {'would be ' * dry_run}installed.", err=True)
