"""Video object detection: ImageNet VID's XML or the VmAP authors' CSV, and a file of detections for each video."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from deteval.data import columns
from deteval.data.arrays import Floats
from deteval.data.catalog import Attribute, Classes, Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key, KeyColumn
from deteval.data.predictions import Predictions
from deteval.data.source import Source
from deteval.errors import InputError, some
from deteval.files import files_by_stem, name_as_text, visible_entries
from deteval.formats import video_xml
from deteval.formats.json_file import read_json
from deteval.formats.number_table import NumberTable, TableFiles
from deteval.formats.sequence_folders import prediction_files
from deteval.formats.video_tables import CORNERS, PREDICTED_LAYOUT, TRUE_LAYOUT, as_id, read_attributes, read_boxes

_ABOUT_VIDEOS = {"video_lengths": ("length",), "video_shapes": ("width", "height")}


@dataclass(frozen=True, eq=False)
class VideoFolder:
    """A folder of ground truth, listed but not yet read."""

    path: Path
    videos: Mapping[str, Path]  # a CSV file, or a folder of XML files
    attributes: Mapping[str, Mapping[str, Attribute]]
    classes: Classes

    @classmethod
    def open(cls, path: Path) -> "VideoFolder":
        videos = files_by_stem(path, ".csv")
        attributes: dict[str, dict[str, Attribute]] = {}
        for stem in [stem for stem in videos if stem.lower() in _ABOUT_VIDEOS]:
            for video, values in read_attributes(videos.pop(stem), _ABOUT_VIDEOS[stem.lower()], videos).items():
                attributes.setdefault(video, {}).update(values)
        only_xml = not videos
        for folder in filter(video_xml.holds_frames, visible_entries(path)):
            if videos.setdefault(name := name_as_text(folder.name), folder) != folder:
                raise InputError(f"{path}: both {videos[name].name} and a folder hold one video. Remove one.")
        if not videos:
            raise InputError(
                f"{path}: no ground truth here. Expected <video>.csv, <video>/000000.xml or <video>/gt/gt.txt, and "
                f"found {some(entry.name for entry in visible_entries(path))}. Are the two arguments swapped? "
                "Ground truth comes first."
            )
        return cls(path, videos, attributes, _read_classes(path, only_xml))

    def read(self, names: Collection[str]) -> GroundTruth:
        tables, attributes = {}, {}
        for name in names:
            if self.videos[name].is_dir():
                tables[name], attributes[name] = video_xml.read_video(self.videos[name])
            else:
                tables[name] = read_boxes(self.videos[name], TRUE_LAYOUT)
                attributes[name] = dict(self.attributes.get(name, {}))
        rows = _Rows(self.path, tables)
        units = Units.of("sequence", attributes.items(), rows.source)
        label = rows.ids(2)
        known = self.classes.position
        named = KeyColumn([key if key in known else video_xml.NAMES.get(key, key) for key in label.keys], label.codes)
        return GroundTruth(
            source=rows.source,
            units=units,
            classes=self.classes,
            unit=units.index(rows.unit, rows.source),
            label=self.classes.index(named, rows.source, "Add it to label_map.json."),
            boxes=rows.boxes,
            box_format="xyxy",
            frame=rows.frame,
            track=rows.ids(1),
        )


def read_ground_truth(path: Path, sequences: Iterable[Key] | None = None) -> GroundTruth:
    """With `sequences`, the files of other videos are not opened."""
    folder = VideoFolder.open(path)
    names = list(folder.videos if sequences is None else dict.fromkeys(map(str, sequences)))
    if not names or not folder.videos.keys() >= set(names):
        unknown = [name for name in names if name not in folder.videos]
        raise InputError(f"`sequences` names {some(unknown)}, but {path} has {some(folder.videos, 10)}.")
    return folder.read(names)


def read_predictions(path: Path, sequences: Iterable[Key] | None = None) -> Predictions:
    """With `sequences`, the files of other videos are not opened. Pairing reports any that is missing."""
    files = prediction_files(path)
    wanted = {name: files[name] for name in map(str, sequences or ()) if name in files}
    return predictions_from(path, wanted or files)


def predictions_from(path: Path, files: Mapping[str, Path]) -> Predictions:
    """Of these videos. Messages call the whole `path`."""
    rows = _Rows(path, {name: read_boxes(file, PREDICTED_LAYOUT) for name, file in files.items()})
    return Predictions(
        source=rows.source,
        unit=rows.unit,
        label=rows.ids(1),
        boxes=rows.boxes,
        box_format="xyxy",
        scores=columns.finite_column(rows.numbers(2), "scores", "score", rows.source),
        frame=rows.frame,
        file_per_unit=True,
    )


def _read_classes(folder: Path, only_xml: bool) -> Classes:
    advice = 'It maps each class id to a name, such as {"1": "airplane", "3": "bear"}.'
    file = next((file for stem, file in files_by_stem(folder, ".json").items() if stem.lower() == "label_map"), None)
    if file is None:
        if only_xml:
            return Classes.of(enumerate(video_xml.NAMES.values(), 1), Source("ImageNet VID"))
        raise InputError(f"{folder}: label_map.json is missing. {advice} Are the two arguments swapped?")
    names = read_json(file, dict[str, str], lambda _: advice)
    if odd := [key for key in names if not isinstance(as_id(key), int)]:
        raise InputError(f"{file}: {some(odd)} is no class id. {advice}")
    return Classes.of(((as_id(key), name) for key, name in names.items()), Source(str(file)))


class _VideoFiles(TableFiles):
    def locate_in(self, path: Path, row: int) -> str:
        return video_xml.locate(path, row) if path.is_dir() else super().locate_in(path, row)


class _Rows:
    """The columns that both sides share, of several videos one after the other."""

    def __init__(self, folder: Path, tables: Mapping[str, NumberTable]) -> None:
        self._tables: Sequence[NumberTable] = list(tables.values())
        paths, counts = [table.path for table in self._tables], [len(table.values) for table in self._tables]
        self.source = _VideoFiles.of(folder, paths, counts)
        self.unit = self.source.unit_column(tables)
        self.frame = columns.frame_column(self.numbers(0), self.source)
        self.boxes = columns.box_column(self.numbers(CORNERS), "xyxy", self.source, owned=True)
        columns.inverted_boxes(self.boxes, "xmin ymin xmax ymax", self.source)

    def numbers(self, column: int | slice) -> Floats:
        return np.concatenate([table.values[:, column] for table in self._tables])

    def ids(self, column: int) -> KeyColumn:
        parts = [
            KeyColumn(list(map(as_id, table.words[column])), table.values[:, column].astype(np.int32))
            for table in self._tables
        ]
        return KeyColumn.concatenate(parts)
