import stat
import zipfile
from pathlib import Path, PureWindowsPath

import click

from deteval import InputError
from deteval.files import staged
from deteval.formats.archive import ZIP_ERRORS, unpacked_size
from pytest_deteval.cli.mods.scores import Scores
from pytest_deteval.cli.mods.submission import EVALUATION, RESULTS

MOST_MEMBERS = 100_000
_MEBIBYTE = 2**20


@click.command("unpack-submission")
@click.argument("archive", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("target", type=Path)
@click.option(
    "--dataset-json-file", "dataset", type=Path, metavar="FILE", help="Score anew, and do not trust the archive."
)
@click.option(
    "--max-size",
    type=click.IntRange(min=1),
    default=1024,
    show_default=True,
    metavar="MIB",
    help="Refuse an archive that unpacks to more mebibytes.",
)
def unpack_submission(archive: Path, target: Path, dataset: Path | None, max_size: int) -> None:
    """Unpack a submission into the new folder TARGET, and print its scores. Alias: u."""
    if target.exists() or target.is_symlink():
        raise InputError(f"{target}: it exists already. Name a new folder, so that nothing is overwritten.")
    try:
        with zipfile.ZipFile(archive) as content:
            _check(content, archive, RESULTS if dataset else EVALUATION, max_size)
            with staged(target) as partial:
                content.extractall(partial)
    except (InputError, OSError):
        raise
    except ZIP_ERRORS as error:
        raise InputError(f"{archive}: cannot be unzipped: {error}. Ask for a new copy.") from None
    click.echo(f"Unpacked the submission into {str(target)!r}.", err=True)
    if dataset:
        Scores.of(dataset, target / RESULTS).show()
    else:
        click.echo("These are the submitted figures, unchecked. --dataset-json-file scores anew.", err=True)
        Scores.read(target / EVALUATION).show()


def _check(content: zipfile.ZipFile, path: Path, needed: str, max_size: int) -> None:
    members = content.infolist()
    if len(members) > MOST_MEMBERS:
        raise InputError(f"{path}: it has {len(members):,} members, and the limit is {MOST_MEMBERS:,}.")
    if (size := unpacked_size(content, path)) > max_size * _MEBIBYTE:
        raise InputError(
            f"{path}: it unpacks to {size:,} bytes, and the limit is {max_size:,} MiB. If you trust it, raise "
            "--max-size."
        )
    for member in members:
        if fault := _fault(member):
            raise InputError(f"{path}: the member {member.filename!r} {fault}. Nothing was unpacked.")
    if needed not in content.namelist():
        raise InputError(f"{path}: it holds no {needed}. `deteval mods prepare-submission` makes a submission.")


def _fault(member: zipfile.ZipInfo) -> str:
    # Windows' rules are the stricter ones: they know both separators, and drives.
    name = PureWindowsPath(member.filename)
    if name.anchor or ".." in name.parts:
        return "would land outside the target"
    if not name.parts and not member.filename.endswith("/"):
        return "has no name"
    if stat.S_ISLNK(member.external_attr >> 16):
        return "is a link, which could lead outside the target"
    return ""
