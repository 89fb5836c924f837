"""Finds the files of each sequence in the folder layouts that MOTChallenge uses."""

import configparser
import re
from pathlib import Path

from deteval.data.catalog import Attribute
from deteval.errors import InputError, some
from deteval.files import files_by_stem, name_as_text, read_text, visible_entries
from deteval.formats.archive import opened

# A lone file's name says nothing about its content, and must not make two results incomparable.
LONE_SEQUENCE = "sequence"

TEXT = (".txt", ".csv")
_ATTRIBUTE_NAMES = {"seqlength": "length", "imwidth": "width", "imheight": "height"}

SequenceFiles = dict[str, tuple[Path, dict[str, Attribute]]]


def ground_truth_files(path: Path) -> SequenceFiles:
    """Each sequence's file and attributes: from `<seq>/gt/gt.txt` folders, one such folder, or one file."""
    if not path.is_dir():
        return {LONE_SEQUENCE: (path, {})}
    folders = [path] if _annotation_file(path) else [entry for entry in visible_entries(path) if entry.is_dir()]
    found = {}
    for folder in folders:
        if file := _annotation_file(folder):
            name = folder.absolute().name if folder.name != ".." else folder.resolve().name
            found[name_as_text(name)] = (file, sequence_attributes(folder))
        elif _info_file(folder) or (folder / "img1").is_dir():
            raise InputError(f"{folder}: this sequence has no gt/gt.txt. Test splits are published without one.")
    if not found:
        raise InputError(
            f"{path}: no ground truth here. Expected <sequence>/gt/gt.txt, and found "
            f"{some(entry.name for entry in visible_entries(path))}. Are the two arguments swapped? "
            "Ground truth comes first."
        )
    return found


def prediction_files(path: Path) -> dict[str, Path]:
    """Each sequence's file: from a folder or zip archive of `<seq>.txt`, or one file."""
    folder = opened(path)
    if not folder.is_dir():
        return {LONE_SEQUENCE: path}
    # Zipping a folder puts the folder itself into the archive.
    path = folder if folder is path else innermost(folder)
    if found := files_by_stem(path, *TEXT):
        return found
    entries = some(entry.name for entry in visible_entries(path))
    raise InputError(f"{path}: no predictions here. Expected a <sequence>.txt for each sequence, and found {entries}.")


def innermost(folder: Path) -> Path:
    """Passes through folders that hold nothing but one folder."""
    while len(entries := visible_entries(folder)) == 1 and entries[0].is_dir():
        folder = entries[0]
    return folder


def _info_file(folder: Path) -> Path | None:
    return files_by_stem(folder, ".ini").get("seqinfo") if folder.is_dir() else None


def _annotation_file(folder: Path) -> Path | None:
    if not (folder / "gt").is_dir():
        return None
    return next((file for stem, file in files_by_stem(folder / "gt", *TEXT).items() if stem.lower() == "gt"), None)


def sequence_attributes(folder: Path) -> dict[str, Attribute]:
    """What the sequence's seqinfo.ini says, if it has one."""
    if (info := _info_file(folder)) is None:
        return {}
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    try:
        parser.read_file(read_text(info).splitlines(), str(info))
    except configparser.Error as error:
        raise InputError(f"{info}: not an ini file: {error}") from None
    attributes: dict[str, Attribute] = {
        _ATTRIBUTE_NAMES.get(key, key): _attribute(value)
        for section in parser.sections()
        if section.lower() == "sequence"
        for key, value in parser[section].items()
    }
    if not isinstance(length := attributes.get("length"), int):
        raise InputError(f"{info}: seqLength under [Sequence] must be the number of frames, and is {length!r}.")
    return attributes


def _attribute(written: str) -> Attribute:
    return int(number[1]) if (number := re.fullmatch(r'"?(\d{1,17})(\.0*)?"?', written)) else written
