"""One video: its objects and their sets, and its frames. Boxes are corners, and frames count as in the ground truth."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np

from deteval.data.arrays import Bytes, Floats, Integers
from deteval.errors import InputError
from deteval.protocols.video.columns import Inputs
from deteval.protocols.video.images import VideoImages
from deteval.protocols.video.options import Criterion, VideoOptions
from deteval.protocols.video.sets import with_sets
from deteval.video.sources import FileSource, WholeSource
from deteval.video.steps import PROTOCOL, video_length


class TrueBox(NamedTuple):
    track: str
    label: str
    box: Sequence[float]


class Detection(NamedTuple):
    label: str
    score: float
    box: Sequence[float]


@dataclass(frozen=True, eq=False)
class VideoObject:
    video: "VideoView" = field(repr=False)
    track: str
    label: str
    frames: Integers = field(repr=False)
    boxes: Floats = field(repr=False)

    @property
    def sets(self) -> Sequence[range]:
        """The frames of each set, by the data set's criterion."""
        return self.video.sets()[self.track]


@dataclass(frozen=True, eq=False)
class Frame:
    video: "VideoView" = field(repr=False)
    number: int

    @property
    def truth(self) -> Sequence[TrueBox]:
        return self.video._true_boxes.get(self.number, [])

    @property
    def detections(self) -> Sequence[Detection]:
        """Those that reach `min_score`, in the order given."""
        return self.video._detections.get(self.number, [])

    def image(self) -> Bytes:
        """Decodes it: rows of blue, green and red, as OpenCV has them."""
        return self.video._images[self.number - self.video.numbers.start]


class VideoView:
    """Iterates over its frames. `video[n]` is frame n."""

    def __init__(
        self, name: str, source: FileSource | WholeSource, options: VideoOptions, floors: Callable[[Inputs], Floats]
    ) -> None:
        self.name, self._source, self._options, self._floors = name, source, options, floors
        self._sets: dict[Criterion, dict[str, list[range]]] = {}

    def __repr__(self) -> str:
        return f"<VideoView {self.name!r}>"

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Frame]:
        return (Frame(self, number) for number in self.numbers)

    def __getitem__(self, number: int) -> Frame:
        if number not in self.numbers:
            raise InputError(f"{self.name!r} has the frames {self.numbers.start} to {self.numbers.stop - 1}.")
        return Frame(self, number)

    @cached_property
    def numbers(self) -> range:
        """Its frames. Where the ground truth states no length, they end with the last box of either side."""
        inputs = self._truth if "length" in self._truth.units.attributes[0] else self._both
        length = video_length(inputs, 0, inputs.objects.frame, inputs.detections.frame)
        return range(inputs.first_frame, inputs.first_frame + length)

    @property
    def size(self) -> tuple[int, int] | None:
        """Width and height, if the ground truth states them."""
        width, height = self._truth.units.sizes[0]
        return None if np.isnan(width + height) else (int(width), int(height))

    @property
    def has_images(self) -> bool:
        return self._options.images is not None

    @cached_property
    def objects(self) -> Sequence[VideoObject]:
        inputs, rows = self._truth, self._truth.objects
        first = np.flatnonzero(rows.opens_track)
        frames, boxes = np.split(rows.frame + inputs.first_frame, first), np.split(_corners(rows.boxes), first)
        return [
            VideoObject(self, inputs.track_ids[rows.track[row]], inputs.classes[rows.label[row]], own_frames, own_boxes)
            for row, own_frames, own_boxes in zip(first, frames[1:], boxes[1:], strict=True)
        ]

    def sets(self, criterion: Criterion | None = None) -> Mapping[str, Sequence[range]]:
        """By track, the frames of each set, under this criterion or the data set's."""
        chosen = criterion or self._options.set_criterion
        if chosen not in self._sets:
            options = PROTOCOL.parse_options(msgspec.structs.asdict(self._options) | {"set_criterion": chosen})
            rows = with_sets(self._truth, options).objects
            opens = rows.opens_set
            starts = (rows.frame[opens] + self._truth.first_frame).tolist()
            found: dict[str, list[range]] = {}
            for track, start, length in zip(rows.track[opens], starts, rows.set_lengths[opens].tolist(), strict=True):
                found.setdefault(self._truth.track_ids[track], []).append(range(start, start + length))
            self._sets[chosen] = found
        return self._sets[chosen]

    @cached_property
    def _truth(self) -> Inputs:
        return self._source.video(self.name, with_detections=False)

    @cached_property
    def _both(self) -> Inputs:
        return self._source.video(self.name, with_detections=True)

    @cached_property
    def _images(self) -> VideoImages:
        return VideoImages(self._options.images, self.name, self._truth.first_frame)

    @cached_property
    def _true_boxes(self) -> Mapping[int, Sequence[TrueBox]]:
        by_frame = defaultdict(list)
        for own in self.objects:
            for frame, box in zip(own.frames.tolist(), own.boxes.tolist(), strict=True):
                by_frame[frame].append(TrueBox(own.track, own.label, box))
        return by_frame

    @cached_property
    def _detections(self) -> Mapping[int, Sequence[Detection]]:
        inputs = self._both
        rows = inputs.detections.take(inputs.detections.scores >= self._floors(inputs)[inputs.detections.label])
        columns = rows.frame + inputs.first_frame, rows.label, rows.scores, _corners(rows.boxes)
        by_frame = defaultdict(list)
        for frame, label, score, box in zip(*(column.tolist() for column in columns), strict=True):
            by_frame[frame].append(Detection(inputs.classes[label], score, box))
        return by_frame


def _corners(boxes: Floats) -> Floats:
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
