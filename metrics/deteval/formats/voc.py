"""Pascal VOC: XML annotations, the development kit's result files, and text files of pixel corners per image."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from deteval.data.arrays import Flags, Floats, Indices, Integers
from deteval.data.catalog import Classes, Units
from deteval.data.columns import checked_boxes
from deteval.data.keys import KeyColumn, factorize
from deteval.data.source import Source
from deteval.errors import InputError, some
from deteval.files import PathLike, plain_name, visible_entries
from deteval.formats.class_names import ClassNames, classes_named, read_class_names
from deteval.formats.image_files import FileNamedPredictions, FileNamedTruth, label_files, prediction_files
from deteval.formats.text_lines import TextLines
from deteval.formats.voc_xml import read_annotation

# Some detectors put a random word after the competition's number.
DEVKIT_FILE = re.compile(r"comp\d+(?:[_-][^_]+)?_det_[^_]+_(?P<label>.+)")


@dataclass(frozen=True, eq=False)
class _Objects:
    source: Source
    attributes: Sequence[Mapping[str, int]]  # of each file
    file: Indices
    names: list[str]
    corners: Floats
    difficult: Flags


@dataclass(frozen=True, eq=False, kw_only=True)
class _XmlFiles(Source):
    paths: Sequence[Path]
    file: Indices

    def locate(self, row: int) -> str:
        return f"{self.paths[self.file[row]]}, object {row - np.searchsorted(self.file, self.file[row]) + 1}"


def read_ground_truth(
    path: Path, class_names: ClassNames | None = None, image_set: PathLike | None = None
) -> FileNamedTruth:
    files = label_files(path, ".xml") or label_files(path, ".txt")
    if not files:
        raise InputError(
            f"{path}: no ground truth here. Expected an .xml or .txt file for each image, and found "
            f"{some(entry.name for entry in visible_entries(path))}. Name the folder that holds the files themselves."
        )
    if image_set is not None:
        listed = read_image_set(Path(image_set))
        if missing := listed - files.keys():
            raise InputError(f"{image_set} lists {some(sorted(missing))}, for which {path} has no annotation file.")
        files = {stem: file for stem, file in files.items() if stem in listed}
    paths = list(files.values())
    objects = (_read_xml if plain_name(paths[0]).suffix.lower() == ".xml" else _read_text)(path, paths)
    source = objects.source
    # macOS writes an accent as a character of its own, which must not make a second class.
    spellings: dict[str, str] = {}
    names = [spellings.setdefault(unicodedata.normalize("NFC", name), name) for name in objects.names]
    label = KeyColumn.of(names, "class", source)
    if class_names is None:
        classes = Classes.of(((key, str(key)) for key in label.keys), source)
    else:
        classes = classes_named(read_class_names(class_names))
    units = Units.of("image", zip(files, objects.attributes, strict=True), source)
    return FileNamedTruth(
        source=source,
        units=units,
        classes=classes,
        unit=units.index(KeyColumn(list(files), objects.file), source),
        label=classes.index(by_class_id(label, classes), source, "Add it to `class_names`."),
        boxes=checked_boxes(objects.corners, "xyxy", source),
        box_format="xyxy",
        extras={"difficult": objects.difficult},
    )


def read_predictions(path: Path) -> FileNamedPredictions:
    files, warnings = prediction_files(path)
    classes = _devkit_classes(path, files)
    layout = f"{'image' if classes else 'class'} score xmin ymin xmax ymax"
    lines = TextLines(path, list(files.values()), layout.split())
    names, numbers = _names_and_numbers(lines, lines.widths, layout, numbers_in_names=bool(classes))
    of_line = KeyColumn.of(names, "name", lines.source)
    if classes:
        # The development kit has a file also for a class without detections.
        filled, codes = factorize(lines.files())
        unit, label = of_line, KeyColumn([classes[file] for file in filled.tolist()], codes)
    else:
        unit, label = KeyColumn(list(files), lines.files()), of_line
    return FileNamedPredictions(
        source=lines.source,
        unit=unit,
        label=label,
        boxes=checked_boxes(numbers[:, 1:], "xyxy", lines.source),
        box_format="xyxy",
        scores=numbers[:, 0] + 0.0,
        file_per_unit=not classes,
        warnings=warnings,
    )


def read_image_set(path: Path) -> set[str]:
    """A file such as ImageSets/Main/val.txt: the stem of one image on each line."""
    lines = TextLines(path, [path])
    if not len(lines):
        raise InputError(f"{path}: the image set lists no image.")
    return {" ".join(lines.fields(line)) for line in range(len(lines))}


def by_class_id(written: KeyColumn, classes: Classes) -> KeyColumn:
    """Text files do not tell numbers from names. A class's name counts first, and then its id."""
    ids = {str(key): key for key in classes.ids} | dict(zip(classes.names, classes.ids, strict=True))
    return KeyColumn([ids.get(str(key), key) for key in written.keys], written.codes)


def _read_xml(folder: Path, paths: list[Path]) -> _Objects:
    """No record outlives its file: the garbage collector would visit them all, again and again."""
    sizes, counts, names, corners, difficult = [], [], [], [], []
    for size, objects in map(read_annotation, paths):
        sizes.append(size)
        counts.append(len(objects))
        for each in objects:
            names.append(each.name)
            corners += each.corners
            difficult.append(each.difficult)
    file = np.repeat(np.arange(len(paths), dtype=np.int32), counts)
    source = _XmlFiles(str(folder), paths=paths, file=file)
    return _Objects(source, sizes, file, names, np.reshape(corners, (-1, 4)), np.array(difficult, bool))


def _read_text(folder: Path, paths: list[Path]) -> _Objects:
    layout = "class xmin ymin xmax ymax"
    lines = TextLines(folder, paths, layout.split())
    difficult = np.isnan(lines.values[lines.starts[1:] - 1])
    for line in np.flatnonzero(difficult).tolist():
        difficult[line] = lines.fields(line)[-1].lower() == "difficult"
    names, corners = _names_and_numbers(lines, lines.widths - difficult, layout)
    return _Objects(lines.source, [{}] * len(paths), lines.files(), names, corners, difficult)


def _names_and_numbers(
    lines: TextLines, widths: Integers, layout: str, *, numbers_in_names: bool = False
) -> tuple[list[str], Floats]:
    """Each line's first `widths` fields are a name, perhaps of several words, and then the numbers of `layout`."""
    count = layout.count(" ")
    words = widths - count
    names, wrong = lines.first_fields(), words < 1
    for line in np.flatnonzero(words > 1).tolist():
        names[line] = " ".join(lines.fields(line)[: words[line]])
        # A number where a name would go on is more likely a column too many.
        further = lines.values[lines.starts[line] + 1 : lines.starts[line] + words[line]]
        wrong[line] = not numbers_in_names and not np.isnan(further).all()
    lines.refuse_widths(
        wrong, f"Expected `{layout}`, parted by spaces or tabs. Ground truth comes first, predictions second."
    )
    return names, lines.numbers(words, count)


def _devkit_classes(folder: Path, files: Mapping[str, Path]) -> list[str]:
    """The class of each file; none if there is a file per image."""
    stem_of: dict[str, str] = {}
    for stem in files:
        if (named := DEVKIT_FILE.fullmatch(stem)) and stem_of.setdefault(named["label"], stem) != stem:
            raise InputError(
                f"{folder}: both {stem_of[named['label']]} and {stem} hold the class {named['label']!r}. Keep the "
                "results of one run and one split in the folder."
            )
    if stem_of and (others := files.keys() - stem_of.values()):
        raise InputError(
            f"{folder}: beside the development kit's files, one for each class, lie {some(sorted(others))}. Move "
            "those away."
        )
    return list(stem_of)
