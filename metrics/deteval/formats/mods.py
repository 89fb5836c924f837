"""The JSON files of MODS: the data set's `mods.json`, and a detector's results."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from deteval.data import columns
from deteval.data.arrays import Floats, Indices, Integers
from deteval.data.catalog import Attribute, Classes, Units
from deteval.data.keys import Key, KeyColumn, as_keys, ascending, refuse_repeats
from deteval.data.source import Source
from deteval.errors import InputError
from deteval.formats import mods_records as records
from deteval.formats.json_file import read_json
from deteval.formats.mods_camera import DatasetFolder
from deteval.formats.mods_dataset import CLASSES, ModsGroundTruth, ModsPredictions, Recording, image_id
from deteval.kernels.coverage import Polygons
from deteval.kernels.pairs import starts_of

# Far past any picture, and small enough for exact integer geometry.
EDGE_LIMIT = 1_000_000
_TYPES = Classes(range(len(CLASSES) + 1), (*CLASSES, "negative"))


@dataclass(frozen=True, eq=False, kw_only=True)
class _InFrames(Source):
    frames: Sequence[tuple[Key, Key]]  # the ids of sequence and frame
    starts: Integers

    def locate(self, row: int) -> str:
        index = int(np.searchsorted(self.starts, row, "right")) - 1
        sequence, frame = self.frames[index]
        return f"{self.name}, sequence {sequence}, frame {frame}, {self.record}[{row - self.starts[index]}]"

    def frame_of_rows(self) -> Indices:
        return np.repeat(np.arange(len(self.frames), dtype=np.int32), np.diff(self.starts))


def read_ground_truth(path: Path) -> ModsGroundTruth:
    sequences = read_json(path, records.DatasetFile, records.dataset_advice).dataset.sequences
    frame_ids, sequences = _by_id(sequences, path)
    obstacles, source = _rows(sequences, frame_ids, "obstacles", path)
    boxes, unit = _boxes(obstacles, source), source.frame_of_rows()
    label = _TYPES.index(_types(obstacles, source), source, "Correct its `type`.")
    area = np.array([obstacle.area for obstacle in obstacles], float)
    area = np.where(np.isnan(area), boxes[:, 2] * boxes[:, 3], area)
    source.refuse(area < 0, lambda row: f"the area is {area[row]}", "An area cannot be negative.")

    real = label < len(CLASSES)
    negatives, negatives_so_far = boxes[~real], starts_of(~real)
    negative_starts = negatives_so_far[source.starts]
    folder, recordings = DatasetFolder(path.parent), []
    attributes: list[dict[str, Attribute]] = []
    for (key, frames), sequence in zip(frame_ids.items(), sequences, strict=True):
        starts = negative_starts[len(attributes) : len(attributes) + len(frames) + 1]
        own_negatives = negatives[starts[0] : starts[-1]]
        recordings.append(_recording(sequence, key, frames, own_negatives, starts - starts[0], folder, path))
        attributes += _frame_attributes(sequence, recordings[-1])
    return ModsGroundTruth(
        source=Source(str(path), "obstacle"),
        # Not by ascending id, since the order of the frames in the file is the order of the curves.
        units=Units("image", [image_id(*frame) for frame in source.frames], attributes),
        classes=Classes(range(len(CLASSES)), CLASSES),
        unit=unit[real],
        label=label[real],
        boxes=boxes[real],
        extras={"area": area[real], "negatives_before": (negatives_so_far[:-1] - negative_starts[unit])[real]},
        recordings=recordings,
    )


def read_predictions(path: Path) -> ModsPredictions:
    sequences = read_json(path, records.ResultsFile, records.results_advice).dataset.sequences
    frame_ids, sequences = _by_id(sequences, path)
    detections, source = _rows(sequences, frame_ids, "detections", path)
    warnings = []
    if not detections and any(frame.obstacles for sequence in sequences for frame in sequence.frames):
        warnings.append(f"{path}: its frames have `obstacles` and no `detections`. Is this the ground truth?")
    return ModsPredictions(
        source=source,
        unit=KeyColumn([image_id(*frame) for frame in source.frames], source.frame_of_rows()),
        label=_types(detections, source),
        boxes=_boxes(detections, source),
        scores=None,
        frames_listed=frame_ids,
        warnings=warnings,
    )


def _by_id(sequences: list[Any], path: Path) -> tuple[dict[Key, list[Key]], list[Any]]:
    """The frame ids of each sequence, and the sequences, both by ascending id."""
    keys = as_keys((sequence.id for sequence in sequences), f"{path}: the id of a sequence")
    refuse_repeats(keys, f"{path}: `sequences`")
    ordered = sorted(zip(keys, sequences, strict=True), key=lambda entry: ascending(entry[0]))
    frame_ids = {}
    for key, sequence in ordered:
        frame_ids[key] = as_keys((frame.id for frame in sequence.frames), f"{path}, sequence {key}: the id of a frame")
        refuse_repeats(frame_ids[key], f"{path}, sequence {key}: `frames`")
    return frame_ids, [sequence for _, sequence in ordered]


def _rows(sequences: list[Any], frame_ids: dict[Key, list[Key]], field: str, path: Path) -> tuple[list[Any], _InFrames]:
    by_frame = [getattr(frame, field) or () for sequence in sequences for frame in sequence.frames]
    frames = [(key, frame) for key, ids in frame_ids.items() for frame in ids]
    source = _InFrames(str(path), field, frames=frames, starts=_starts(by_frame))
    return list(chain.from_iterable(by_frame)), source


def _starts(groups: Sequence[Sequence[object]]) -> Integers:
    return starts_of(np.fromiter(map(len, groups), np.int64, len(groups)))


def _types(rows: list[Any], source: Source) -> KeyColumn:
    return KeyColumn.of(list(map(attrgetter("type"), rows)), "type", source)


def _boxes(rows: list[Any], source: Source) -> Floats:
    numbers = np.fromiter(chain.from_iterable(map(attrgetter("bbox"), rows)), float, 4 * len(rows))
    return columns.checked_boxes(numbers.reshape(-1, 4), "xywh", source)


def _recording(
    sequence: records.Sequence,
    key: Key,
    frames: list[Key],
    negatives: Floats,
    negative_starts: Integers,
    folder: DatasetFolder,
    path: Path,
) -> Recording:
    name = sequence.path.removeprefix("/").partition("/")[0]
    if name in ("", ".", "..") or "\\" in name or not name.isprintable():
        raise InputError(f"{path}, sequence {key}: the `path` {sequence.path!r} is not of the form /NAME/frames/.")
    annotated = [frame.exhaustive is None or frame.exhaustive > 0 for frame in sequence.frames]
    return Recording(
        id=key,
        name=name,
        frames=frames,
        roll=np.array([frame.roll for frame in sequence.frames], float),
        pitch=np.array([frame.pitch for frame in sequence.frames], float),
        exhaustive=np.array(annotated, bool) & (sequence.exhaustive > 0),
        land=_land(sequence, f"{path}, sequence {key}"),
        negatives=negatives,
        negative_starts=negative_starts,
        has_static_mask=bool(sequence.mask),
        folder=folder,
    )


def _land(sequence: records.Sequence, place: str) -> Polygons:
    """Each water edge, closed along the top of the image."""
    xs: list[float] = []
    ys: list[float] = []
    of_frame, starts = [0], [0]
    for frame in sequence.frames:
        for edge in frame.water_edges:
            x, y = edge.x_axis, edge.y_axis
            # An edge without points, or of two bare numbers, bounds nothing.
            if isinstance(x, list) and isinstance(y, list) and x and y:
                if len(x) != len(y):
                    raise InputError(
                        f"{place}, frame {frame.id}: a water edge has {len(x)} values in `x_axis` and {len(y)} in "
                        "`y_axis`. Give one of each for every point."
                    )
                xs += [x[0], *x, x[-1]]
                ys += [0, *y, 0]
                starts.append(len(xs))
        of_frame.append(len(starts) - 1)
    vertices = np.column_stack([xs, ys])
    if len(far := np.flatnonzero((np.abs(vertices) > EDGE_LIMIT).any(axis=1))):
        frame = sequence.frames[int(np.searchsorted(np.take(starts, of_frame), far[0], "right")) - 1]
        raise InputError(f"{place}, frame {frame.id}: a water edge reaches past {EDGE_LIMIT:,} pixels. Correct it.")
    return Polygons(np.array(of_frame, np.int64), np.array(starts, np.int64), vertices.astype(np.int32))


def _frame_attributes(sequence: records.Sequence, recording: Recording) -> list[dict[str, Attribute]]:
    folder = sequence.path.strip("/")
    return [
        {
            "file_name": f"{folder}/{frame.image_file_name or frame.id}",
            "sequence": recording.id,
            "sequence_name": recording.name,
            "exhaustive": exhaustive,
        }
        for frame, exhaustive in zip(sequence.frames, recording.exhaustive.tolist(), strict=True)
    ]
