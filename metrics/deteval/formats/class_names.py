"""The names behind class numbers: a text file of one name a line, `names` in a YAML file, or COCO's categories."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from deteval.data.catalog import Classes
from deteval.data.source import Source
from deteval.errors import InputError
from deteval.files import PathLike, plain_name, read_text, visible_entries
from deteval.formats import coco

ClassNames = PathLike | Sequence[str] | Mapping[int, str]

_USUAL_FILES = ("classes.txt", "classes.names", "obj.names", "_darknet.labels", "data.yaml", "data.yml", "dataset.yaml")


class _Dataset(msgspec.Struct):
    names: list[str] | dict[int, str]


def read_class_names(given: ClassNames, *, by_position: bool = True) -> dict[int, str]:
    """COCO's categories are numbered from 0 in the order of their ids or, unless `by_position`, by those ids."""
    names = _read(Path(given), by_position) if isinstance(given, str | os.PathLike) else given
    return dict(names) if isinstance(names, Mapping) else dict(enumerate(names))


def classes_named(names: Mapping[int, str]) -> Classes:
    return Classes.of(names.items(), Source("The class names"))


def find_class_names(folders: Iterable[Path]) -> dict[int, str] | None:
    """From the first folder that has a file under one of the usual names."""
    for folder in folders:
        files = [file for file in visible_entries(folder) if file.name.lower().removesuffix(".gz") in _USUAL_FILES]
        if lists := [read_class_names(file) for file in files]:
            if rival := next((file for file, names in zip(files, lists, strict=True) if names != lists[0]), None):
                raise InputError(f"{files[0]} and {rival} list different classes. Choose one with `class_names`.")
            return lists[0]
    return None


def _read(path: Path, by_position: bool) -> Sequence[str] | Mapping[int, str]:
    suffix = plain_name(path).suffix.lower()
    if suffix == ".json":
        classes = coco.read_ground_truth(path).classes
        by_id = {key: name for key, name in zip(classes.ids, classes.names, strict=True) if isinstance(key, int)}
        return classes.names if by_position else by_id
    if suffix in (".yaml", ".yml"):
        return _read_yaml(path)
    names = [line.strip() for line in read_text(path).rstrip().splitlines()]
    if not names:
        raise InputError(f"{path}: it lists no class. Write one name on each line.")
    if "" in names:
        raise InputError(
            f"{path}, line {names.index('') + 1}: no class name. A name's line gives its number, so a blank "
            "one leaves the later numbers in doubt. Remove it, or give it a name."
        )
    if marked := [line for line, name in enumerate(names, 1) if name.startswith("#") and name != "#"]:
        raise InputError(
            f"{path}, line {marked[0]}: this may be a comment or a class, which leaves the later numbers in doubt. "
            "Remove the comment, or list the classes in a YAML file."
        )
    return names


def _read_yaml(path: Path) -> Sequence[str] | Mapping[int, str]:
    from deteval.formats import yaml_text

    try:
        # As text, so that a class called `no` or `007` keeps its name.
        return msgspec.convert(yaml_text.load(read_text(path), str(path), as_text=True), _Dataset, strict=False).names
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: expected `names`, a list of class names or a map from numbers: {error}") from None
