import os
import warnings
import zipfile
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

import click

from deteval import InputError, InputWarning
from deteval.files import read_bytes, staged
from pytest_deteval.cli.mods.arguments import dataset_argument, results_argument
from pytest_deteval.cli.mods.scores import Scores
from pytest_deteval.cli.mods.submission import EVALUATION, RESULTS, SOURCE
from pytest_deteval.cli.overwriting import refuse_overwriting

# These hold credentials, and the archive goes to other people.
PRIVATE = (".git", ".git-credentials", ".env", ".env.*", ".netrc", ".pypirc", ".ssh", ".aws")


@click.command("prepare-submission")
@dataset_argument
@results_argument
@click.argument("source", metavar="SOURCE_CODE", type=click.Path(exists=True))
@click.option("--output-file", type=Path, metavar="FILE", default="submission.zip", show_default=True)
@click.option(
    "--include-private",
    is_flag=True,
    help=f"Also pack what links lead to outside SOURCE_CODE, and {', '.join(PRIVATE)}.",
)
def prepare_submission(dataset: Path, results: Path, source: str, output_file: Path, include_private: bool) -> None:
    """Score all sequences, and pack the results with the source code, a file or a folder. Alias: s."""
    root = Path(source)
    if output_file.exists() and not output_file.is_file():
        raise InputError(f"{output_file}: this is no ordinary file. Give --output-file the name of a zip archive.")
    # As in the toolkit, `method/` packs the folder's content, and `method` the folder.
    bare = source.endswith(("/", os.sep)) or root.name in ("", "..")
    name = SOURCE if bare else f"{SOURCE}/{root.name}"
    members = dict(_members(root, name, root.resolve(), frozenset(), include_private))
    members.pop(SOURCE, None)
    if _is_submission(output_file):
        members = {name: path for name, path in members.items() if not path.samefile(output_file)}
    refuse_overwriting([output_file], [dataset, results, root, *members.values()])

    scores = Scores.of(dataset, results)
    scores.show()
    with (
        staged(output_file) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        archive.writestr(RESULTS, read_bytes(results))
        archive.writestr(EVALUATION, scores.encode())
        archive.writestr(f"{SOURCE}/", "")
        for name, path in members.items():
            archive.write(path, name)
    click.echo(f"Saved the submission to {str(output_file)!r}.", err=True)


def _is_submission(path: Path) -> bool:
    """An earlier run's archive may be replaced, even among the source code. No other file there may."""
    try:
        with zipfile.ZipFile(path) as archive:
            return RESULTS in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def _members(
    path: Path, name: str, root: Path, above: frozenset[Path], include_private: bool
) -> Iterator[tuple[str, Path]]:
    """A file, or a folder and all in it, by name in the archive."""
    try:
        name.encode()
    except UnicodeEncodeError:
        raise InputError(f"{path}: the name is not UTF-8, which an archive needs. Rename it.") from None
    yield name, path
    if path.is_dir():
        above |= {path.resolve()}
        for entry in sorted(path.iterdir(), key=lambda entry: entry.name):
            if reason := _why_left_out(entry, root, above, include_private):
                warnings.warn(f"{entry} is left out of the archive: {reason}.", InputWarning, stacklevel=1)
            else:
                yield from _members(entry, f"{name}/{entry.name}", root, above, include_private)


def _why_left_out(entry: Path, root: Path, above: frozenset[Path], include_private: bool) -> str:
    if not (entry.is_file() or entry.is_dir()):
        return "it is neither a file nor a folder"
    if entry.resolve() in above:
        return "it links to a folder that holds it"
    if include_private:
        return ""
    if any(fnmatch(entry.name, pattern) for pattern in PRIVATE):
        return "it may hold credentials (--include-private packs it)"
    if not entry.resolve().is_relative_to(root):
        return "it links to a place outside the source code (--include-private packs it)"
    return ""
