"""Baselines that a CI job leaves as an artefact, for `deteval accept` to install without running the model."""

from collections.abc import Iterable
from os.path import realpath
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING

import msgspec

from deteval import InputError, Result
from deteval.files import write_atomically
from deteval.formats.json_file import read_json

if TYPE_CHECKING:
    import pytest

MANIFEST = "deteval-candidates.json"


class Manifest(msgspec.Struct):
    """Lists one run's candidates, so that what an earlier run left in the folder is never installed."""

    baselines_folder: str  # relative to pytest's rootdir
    candidates: list[str]


def candidates_folder(config: "pytest.Config") -> Path | None:
    given: str | None = config.option.deteval_candidates
    return None if given is None else config.invocation_params.dir / given


def write_manifest(folder: Path, baselines_folder: str, candidates: Iterable[str]) -> None:
    text = msgspec.json.encode(Manifest(baselines_folder, sorted(candidates)))
    write_atomically(folder / MANIFEST, msgspec.json.format(text) + b"\n")


def plan_installs(folder: Path, into: Path | None) -> dict[Path, Result]:
    """Each candidate by the path that it goes to. An artefact may come from anyone, so all are checked first."""
    if not (folder / MANIFEST).exists():
        raise InputError(f"{folder}: no {MANIFEST} here. Give the folder that `pytest --deteval-candidates` wrote.")
    manifest = read_json(folder / MANIFEST, Manifest, lambda _: "pytest --deteval-candidates writes this file.")
    target = into or _inside(Path(), manifest.baselines_folder, folder, "Name the baselines' folder with --into.")
    installs = {}
    for name in dict.fromkeys(manifest.candidates):
        source, path = _inside(folder, name, folder), _inside(target, name, folder)
        if path.suffix != ".json":
            raise InputError(f"{folder / MANIFEST}: {name!r} is not the name of a baseline.")
        installs[path] = Result.load(source)
        try:
            installs[path].evidence  # noqa: B018 (unpacks and checks it)
        except InputError as error:
            raise InputError(f"{source}: {error} Nothing was installed.") from None
        if path.exists():
            try:
                Result.load(path)
            except InputError as error:
                raise InputError(f"{error} It would be overwritten: remove it first, if that is meant.") from None
    return installs


def _inside(folder: Path, name: str, artefact: Path, mend: str = "") -> Path:
    parts = PurePosixPath(name.replace("\\", "/")).parts
    climbs = PureWindowsPath(name).anchor or any(part == ".." or part.lower() == ".git" for part in parts)
    # A link in a checked-out pull request can lead anywhere.
    if climbs or "\0" in name or not Path(realpath(folder.joinpath(*parts))).is_relative_to(realpath(folder)):
        raise InputError(f"{artefact / MANIFEST}: {name!r} leads out of its folder. {mend}".strip())
    return folder.joinpath(*parts)
