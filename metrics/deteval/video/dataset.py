"""A data set of videos, to look into from Python."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from deteval.data.arrays import Floats
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key, ascending
from deteval.data.predictions import Predictions
from deteval.errors import InputError, counted, some, suggestion
from deteval.evaluation import evaluate
from deteval.files import PathLike
from deteval.protocols.video.columns import Inputs
from deteval.protocols.video.summary import class_floors
from deteval.results.result import Result
from deteval.video.sources import open_source
from deteval.video.steps import PROTOCOL
from deteval.video.view import VideoView


class VideoDataset:
    """Takes what `evaluate("video", ...)` takes; predictions are optional. A video is read when it is first used."""

    def __init__(
        self, ground_truth: GroundTruth | PathLike, predictions: Predictions | PathLike | None = None, **options: Any
    ) -> None:
        self._ground_truth, self._predictions, self.options = ground_truth, predictions, options
        self._options = PROTOCOL.parse_options(options)
        self._source = open_source(ground_truth, predictions, self._options)
        names = sorted(map(str, self._options.sequences or self._source.names), key=ascending)
        if unknown := set(names) - set(self._source.names):
            raise InputError(f"There is no video {some(sorted(unknown))}. There are {some(self._source.names, 10)}.")
        self._videos = {name: VideoView(name, self._source, self._options, self._floors) for name in names}
        if self._options.classes is not None:
            self._videos = {name: video for name, video in self._videos.items() if video.objects}

    @property
    def names(self) -> Sequence[str]:
        return list(self._videos)

    def __len__(self) -> int:
        return len(self._videos)

    def __iter__(self) -> Iterator[VideoView]:
        return iter(self._videos.values())

    def __getitem__(self, name: Key) -> VideoView:
        if str(name) not in self._videos:
            raise InputError(f"There is no video {name!r}. {suggestion(str(name), self._videos)}")
        return self._videos[str(name)]

    def __repr__(self) -> str:
        return f"<VideoDataset of {counted(len(self), 'video')}>"

    def filter(
        self,
        *,
        classes: Iterable[Key] | None = None,
        min_objects: int = 0,
        max_objects: int | None = None,
        max_videos: int | None = None,
    ) -> "VideoDataset":
        """The first `max_videos` videos with a fitting number of objects, counting only those of `classes`."""
        if max_videos is not None and max_videos < 1:
            raise InputError(f"`max_videos` is {max_videos}; give a whole number from 1.")
        narrowed = self
        if classes is not None:
            narrowed = self._with(classes=[classes] if isinstance(classes, str) else list(classes))
        videos: Iterable[VideoView] = narrowed
        if min_objects or max_objects is not None:
            most = np.inf if max_objects is None else max_objects
            videos = (video for video in narrowed if min_objects <= len(video.objects) <= most)
        if not (names := [video.name for video in islice(videos, max_videos)]):
            raise InputError(f"None of the {counted(len(self), 'video')} passes this filter.")
        return narrowed._with(sequences=names)

    def evaluate(self) -> Result:
        """Of these videos and classes."""
        return self._result

    @cached_property
    def _result(self) -> Result:
        if self._predictions is None:
            raise InputError("This data set was opened without predictions.")
        return evaluate(PROTOCOL.name, self._ground_truth, self._predictions, **self.options)

    def _with(self, **changed: Any) -> "VideoDataset":
        return VideoDataset(self._ground_truth, self._predictions, **self.options | {"sequences": self.names} | changed)

    def _floors(self, inputs: Inputs) -> Floats:
        """The lowest score that counts, by class. A tuned one takes an evaluation of all videos."""
        lowest = self._options.min_score
        if isinstance(lowest, str) and self._predictions is not None:
            return self._tuned_floors
        if inputs.class_floors is not None:
            return inputs.class_floors
        return np.full(len(inputs.classes), lowest if isinstance(lowest, float) else -np.inf)

    @cached_property
    def _tuned_floors(self) -> Floats:
        return class_floors(self._result.evidence, self._options)
