"""YOLO text: a file per image, with lines of `class cx cy w h` in fractions of the image."""

import os
from pathlib import Path
from typing import Literal

import numpy as np

from deteval.data.arrays import Floats
from deteval.data.catalog import Attribute, Units
from deteval.data.columns import checked_boxes
from deteval.data.keys import KeyColumn
from deteval.errors import InputError, counted, some
from deteval.files import PathLike, name_as_text, visible_entries
from deteval.formats.class_names import ClassNames, classes_named, find_class_names, read_class_names
from deteval.formats.image_files import FileNamedPredictions, FileNamedTruth, label_files, prediction_files
from deteval.formats.pictures import picture_size, pictures_beside, pictures_in
from deteval.formats.text_lines import TextLines

ScoreColumn = Literal["last", "second"]

# A box may reach past the edge of its image, but a number beyond this is in pixels.
LARGEST_FRACTION = 2.0
MOST_CLASSES = 100_000
_BOX = ("cx", "cy", "w", "h")


def read_ground_truth(
    path: Path,
    class_names: ClassNames | None = None,
    images: PathLike | None = None,
    image_size: tuple[int, int] | None = None,
) -> FileNamedTruth:
    files = label_files(path, ".txt")
    if not files:
        raise InputError(f"{path}: no .txt label files here, only {some(e.name for e in visible_entries(path))}.")
    lines = TextLines(path, list(files.values()), ("class", *_BOX))
    lines.refuse_widths(
        lines.widths != 5,
        "A label is `class cx cy w h`. Six fields are a prediction (are the two arguments swapped?); more are a "
        "polygon or a pose, which are not read.",
    )
    label, boxes = _labels(lines), _boxes(lines, 1)
    folder = path if path.is_dir() else path.parent
    names = _find_names(folder) if class_names is None else read_class_names(class_names)
    classes = classes_named(names or {key: str(key) for key in range(max(map(int, label.keys), default=-1) + 1)})

    pictures = pictures_beside(folder) if images is None else pictures_in(Path(images))
    if (pictures or images is not None) and (orphans := [files[stem].name for stem in files if stem not in pictures]):
        raise InputError(
            f"{path}: no picture for {counted(len(orphans), 'label file')}: {some(orphans)}. Add the pictures, or name "
            "their folder with the option `images`."
        )
    stems = pictures if pictures and path.is_dir() else files
    units = Units.of("image", ((stem, _attributes(pictures.get(stem), image_size)) for stem in stems), lines.source)
    unit = units.index(KeyColumn(list(files), lines.files()), lines.source)
    sized = bool(pictures or image_size)
    return FileNamedTruth(
        source=lines.source,
        units=units,
        classes=classes,
        unit=unit,
        label=classes.index(label, lines.source, "Name the right list of classes with the option `class_names`."),
        boxes=in_pixels(boxes, units.sizes[unit]) if sized else boxes,
        normalised=not sized,
        box_format="cxcywh",
        warnings=_overrun_warnings(path, boxes, "Are they corners, rather than a centre and a size?"),
    )


def read_predictions(
    path: Path, class_names: ClassNames | None = None, score_column: ScoreColumn = "last"
) -> FileNamedPredictions:
    if score_column not in ("last", "second"):
        raise InputError(f"`score_column` is {score_column!r}; give 'last' or 'second'.")
    files, warnings = prediction_files(path)
    layout = ("class", *_BOX, "score") if score_column == "last" else ("class", "score", *_BOX)
    lines = TextLines(path, list(files.values()), layout)
    lines.refuse_widths(
        ~np.isin(lines.widths, (6, 7)),
        "A prediction is `class cx cy w h score`, perhaps with a track id. Ultralytics writes the score only with "
        "save_conf=True. Polygons and poses are not read.",
    )
    first_of_box, score = (1, 5) if score_column == "last" else (2, 1)
    boxes = _boxes(lines, first_of_box)
    tracked = np.flatnonzero(lines.widths == 7)
    is_no_id = np.zeros(len(lines), bool)
    seventh = lines.values[lines.starts[tracked] + 6]
    is_no_id[tracked] = seventh != np.trunc(seventh)
    lines.source.refuse(is_no_id, lambda line: f"field 7 of {lines.quote(line)} is no track id", "Is it a polygon?")
    doubt = f"The score is taken to stand {score_column}; the option `score_column` is `last` or `second`."
    found_in = [path] if path.is_dir() else []
    return FileNamedPredictions(
        source=lines.source,
        unit=KeyColumn(list(files), lines.files()),
        label=_labels(lines),
        boxes=boxes,
        scores=lines.numbers(score, 1)[:, 0],
        file_per_unit=True,
        normalised=True,
        box_format="cxcywh",
        class_names=find_class_names(found_in) if class_names is None else read_class_names(class_names),
        warnings=warnings + _overrun_warnings(path, boxes, doubt),
    )


def in_pixels(boxes: Floats, image_sizes: Floats) -> Floats:
    return boxes * np.tile(image_sizes, 2)


def _labels(lines: TextLines) -> KeyColumn:
    index = lines.numbers(0, 1)[:, 0]
    lines.source.refuse(
        (index < 0) | (index >= MOST_CLASSES) | (index != np.trunc(index)),
        lambda line: f"the class is {index[line]:g}",
        f"A class is a whole number from 0 to {MOST_CLASSES - 1:,}.",
    )
    return KeyColumn.of(index, "class", lines.source)


def _boxes(lines: TextLines, first: int) -> Floats:
    numbers = lines.numbers(first, 4)
    if np.abs(numbers).max(initial=0) > LARGEST_FRACTION:
        lines.source.refuse(
            np.abs(numbers).max(axis=1) > LARGEST_FRACTION,
            lambda line: f"the box is {numbers[line].tolist()}",
            "YOLO boxes are fractions of the image, not pixels. Divide them by its width and height.",
        )
    return checked_boxes(numbers, "cxcywh", lines.source)


def _overrun_warnings(path: Path, boxes: Floats, doubt: str) -> list[str]:
    """Columns in another order are still numbers from 0 to 1, but they seldom make boxes that fit the image."""
    overrun = int(((boxes[:, :2] < -0.05) | (boxes[:, :2] + boxes[:, 2:] > 1.05)).any(axis=1).sum())
    return (
        [f"{path}: {overrun / len(boxes):.0%} of the boxes overrun the image. {doubt}"]
        if overrun > len(boxes) / 4
        else []
    )


def _find_names(labels: Path) -> dict[int, str] | None:
    """Among the label files, beside their folder, or at the root of `labels/<split>` or `<split>/labels`."""
    labels = Path(os.path.normpath(labels.absolute()))
    is_split = "labels" in (labels.name.lower(), labels.parent.name.lower())
    return find_class_names([labels, *labels.parents[: 1 + is_split]])


def _attributes(picture: Path | None, size: tuple[int, int] | None) -> dict[str, Attribute]:
    attributes: dict[str, Attribute] = {"file_name": name_as_text(picture.name)} if picture else {}
    if known := size or (picture and picture_size(picture)):
        attributes["width"], attributes["height"] = known
    return attributes
