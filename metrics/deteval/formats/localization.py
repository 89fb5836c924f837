"""OpenCV's cascade format, `path n x y width height ...` for each image, and its score file, `n score ...`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from deteval.data.arrays import Floats, Indices, Integers
from deteval.data.catalog import Classes, Units
from deteval.data.columns import checked_boxes
from deteval.data.keys import KeyColumn, ascending
from deteval.data.source import Source
from deteval.errors import InputError, counted
from deteval.files import PathLike
from deteval.formats.archive import stored_size
from deteval.formats.image_files import FileNamedPredictions, FileNamedTruth
from deteval.formats.text_lines import TextLines
from deteval.kernels.threads import run_both

# The format has no classes. This is what protocols that need one call its objects.
ONLY_CLASS = "object"
_BYTES_PER_BOX = 16


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CascadeTruth(FileNamedTruth):
    paths: Sequence[str]  # of each line
    line_ids: Sequence[str]  # the same, but for a path that comes again


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CascadePredictions(FileNamedPredictions):
    """The keys of `unit` are one for each line."""

    paths: Sequence[str]
    lines: TextLines


@dataclass(frozen=True, eq=False, kw_only=True)
class _Boxes(Source):
    lines: TextLines
    line: Indices  # of each box

    def locate(self, row: int) -> str:
        return f"{self.lines.locate(self.line[row])}, box {row - np.searchsorted(self.line, self.line[row]) + 1}"


def read_ground_truth(path: Path) -> CascadeTruth:
    source, boxes = _read_boxes(path)
    paths = source.lines.first_fields()
    if not paths:
        raise InputError(f"{path}: it lists no image. Each needs a line: its path, the number of boxes, the boxes.")
    line_ids = _distinct_ids(paths)
    ids = sorted(line_ids, key=ascending if any(map(str.isdecimal, line_ids)) else None)
    units = Units("image", ids, [{}] * len(ids))
    return CascadeTruth(
        source=source,
        units=units,
        classes=Classes([ONLY_CLASS], [ONLY_CLASS]),
        unit=units.index(KeyColumn(line_ids, source.line), source),
        label=np.zeros(len(boxes), np.int32),
        boxes=boxes,
        paths=paths,
        line_ids=line_ids,
    )


def read_predictions(path: Path, scores: PathLike | None = None) -> CascadePredictions:
    if scores is None:
        return _read_detections(path)
    rows = stored_size(path) // _BYTES_PER_BOX
    return _scored(*run_both(lambda: _read_detections(path), lambda: _read_scores(Path(scores)), rows))


def with_scores(predictions: CascadePredictions, path: Path) -> CascadePredictions:
    return _scored(predictions, _read_scores(path))


def _read_detections(path: Path) -> CascadePredictions:
    source, boxes = _read_boxes(path)
    paths = source.lines.first_fields()
    return CascadePredictions(
        source=source,
        unit=KeyColumn(paths, source.line),
        label=KeyColumn([ONLY_CLASS], np.zeros(len(boxes), np.int32)),
        boxes=boxes,
        scores=None,
        paths=paths,
        lines=source.lines,
    )


def _read_scores(path: Path) -> tuple[TextLines, Integers, Floats]:
    lines = TextLines(path, [path], ())
    return lines, *_counted_groups(lines, 0, 1, "A line is the number of scores, and then the scores.")


def _scored(predictions: CascadePredictions, score_file: tuple[TextLines, Integers, Floats]) -> CascadePredictions:
    (lines, counts, scores), detections = score_file, predictions.lines
    if len(lines) != len(detections):
        longer = max(lines, detections, key=len)
        raise InputError(
            f"{longer.locate(min(len(lines), len(detections)))}: this line has no partner. {lines.source.name} has "
            f"{counted(len(lines), 'line')} and {predictions.source.name} has {len(detections):,}. Give each line of "
            "detections a line of scores: a lone 0 if it has no boxes."
        )
    boxes = (detections.widths - 2) // 4
    lines.source.refuse(
        counts != boxes,
        lambda line: (
            f"{counted(counts[line], 'score')}, but {detections.locate(line)} has {counted(boxes[line], 'box')}"
        ),
        "The two files must list the same detections in the same order. Ground truth comes first, predictions second.",
    )
    return replace(predictions, scores=scores[:, 0] + 0.0)


def _read_boxes(path: Path) -> tuple[_Boxes, Floats]:
    lines = TextLines(path, [path], ("path", "count", "x", "y", "w", "h"))
    layout = "A line is an image's path without spaces, the number of boxes, and `x y width height` for each."
    counts, numbers = _counted_groups(lines, 1, 4, layout)
    source = _Boxes(str(path), lines=lines, line=np.repeat(np.arange(len(lines), dtype=np.int32), counts))
    return source, checked_boxes(numbers, "xywh", source)


def _counted_groups(lines: TextLines, at: int, size: int, layout: str) -> tuple[Integers, Floats]:
    """Field `at` of each line says how many groups of `size` numbers follow. Returns those counts, and the groups."""
    firsts = lines.starts[:-1]
    stated = np.where(lines.widths > at, lines.values.take(firsts + at, mode="clip"), np.nan)
    following = lines.widths - at - 1

    def fault(line: int) -> str:
        if not (stated[line] >= 0 and stated[line].is_integer()):
            return f"field {at + 1} of {lines.quote(line)} is no count"
        needed = f"the count {stated[line]:g} needs {size * float(stated[line]):g} numbers after it"
        return f"{needed}, and {lines.quote(line)} has {following[line]}"

    lines.refuse_widths((stated != following // size) | (following % size != 0), layout, fault)
    in_group = np.ones(len(lines.values), bool)
    in_group[firsts] = in_group[firsts + at] = False
    numbers = lines.values[in_group]
    if not np.isfinite(numbers).all():
        lines.refuse_field(int(np.argmax(in_group & ~np.isfinite(lines.values))))
    return following // size, numbers.reshape(-1, size)


def _distinct_ids(paths: list[str]) -> list[str]:
    """A path that comes again is another image. No path holds a space, so the ids made here are new."""
    if len(set(paths)) == len(paths):
        return paths
    seen: Counter[str] = Counter()
    ids = []
    for path in paths:
        seen[path] += 1
        ids.append(path if seen[path] == 1 else f"{path} ({seen[path]})")
    return ids
