import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import click

TEMPLATE = Path(__file__).with_name("demo_repo")


@click.command("demo")
@click.argument("folder", type=Path, required=False)
def command(folder: Path | None) -> None:
    """Watch a gate catch a worse model. It writes a small model repo into FOLDER, and runs its tests."""
    if folder is None:
        names = ("deteval-demo" + (f"-{number}" if number > 1 else "") for number in count(1))
        folder = next(Path(name) for name in names if not Path(name).exists())
    elif folder.exists() and any(folder.iterdir()):
        raise click.BadParameter(f"{folder} is not empty.", param_hint="FOLDER")
    shutil.copytree(TEMPLATE, folder, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)

    _say(f"Wrote a toy detector and its two gates to {folder}. First, record the baseline:")
    if _pytest(folder, "--deteval-update") != 0:
        raise click.ClickException("the gates should have passed while recording.")
    (folder / "model.json").write_text('{"stride": 8}\n', encoding="utf-8")
    _say("Now a pull request makes the detector faster: its stride in model.json goes from 2 to 8.")
    if _pytest(folder) != 1:
        raise click.ClickException("one gate should have failed.")
    _say(f"As intended, the floor held and the regression gate failed. The gates are in {folder / 'test_gates.py'}.")


def _say(text: str) -> None:
    click.secho(f"\n{text}", bold=True, err=True)


def _pytest(folder: Path, *arguments: str) -> int:
    click.echo(" ".join(["$ pytest", *arguments]), err=True)
    environment = {name: value for name, value in os.environ.items() if name != "PYTEST_ADDOPTS"}
    return subprocess.run([sys.executable, "-m", "pytest", *arguments], cwd=folder, env=environment).returncode
