"""The boxes that a simulated detector chooses from: every true one, and random ones."""

import warnings
from collections.abc import Sequence

import numpy as np

from deteval.data.arrays import Floats, Integers
from deteval.errors import InputWarning
from deteval.protocols.video.columns import Detections, Inputs, Objects
from deteval.protocols.video.images import VideoImages
from deteval.video.attributes import PIXEL_MEASURES, measure_pixels
from deteval.video.steps import video_length

FALSE_SCORE_SIGMA = 0.5


def candidates_of_video(
    inputs: Inputs,
    true: Objects,
    biases: Sequence[str],
    precision: float,
    images: str | None,
    generator: np.random.Generator,
) -> tuple[Detections, dict[str, Floats]]:
    """`true` holds one video's boxes. Also returns each candidate's value for each bias, NaN if it has none."""
    unit, count = int(true.unit[0]), int(len(true) / precision) - len(true)
    size = _image_size(inputs, true, images)
    corners = np.sort(generator.integers(0, size, (count, 2, 2)), axis=1)
    scores = generator.standard_normal(len(true)), generator.lognormal(0, FALSE_SCORE_SIGMA, count)
    found = Detections(
        unit=np.full(len(true) + count, unit, np.int32),
        frame=np.r_[true.frame, generator.integers(video_length(inputs, unit, true.frame), size=count)],
        label=np.r_[true.label, generator.integers(len(inputs.classes), size=count, dtype=np.int32)],
        boxes=np.vstack([true.boxes, np.hstack([corners[:, 0], corners[:, 1] - corners[:, 0]])]),
        scores=np.concatenate([_rescaled(group) for group in scores]),
    )
    track = np.cumsum(true.opens_track) - 1
    mean_set_length = np.bincount(track) / np.bincount(track, true.opens_set)
    values = {
        "size": (found.boxes[:, 2:] + 1).prod(axis=1) / size.prod(),
        "speed": np.r_[mean_set_length[track], np.full(count, np.nan)],
    }
    if of_pixels := [bias for bias in biases if bias in PIXEL_MEASURES]:
        frames = VideoImages(images, str(inputs.units.ids[unit]), inputs.first_frame)
        values |= measure_pixels(frames, found, of_pixels)
    return found, values


def _rescaled(scores: Floats) -> Floats:
    if not len(scores) or scores.min() == scores.max():
        return np.full(len(scores), 0.5)
    spread: Floats = (scores - scores.min()) / (scores.max() - scores.min())
    return spread


def _image_size(inputs: Inputs, true: Objects, images: str | None) -> Integers:
    """Width and height."""
    unit = int(true.unit[0])
    if not np.isnan(stated := inputs.units.sizes[unit]).any():
        return np.array(np.ceil(stated), np.int64)
    if images is not None:
        image = VideoImages(images, str(inputs.units.ids[unit]), inputs.first_frame)[int(true.frame[0])]
        return np.array(image.shape[1::-1], np.int64)
    warnings.warn(
        "An image of unknown size is taken to end where the boxes end. Give video_shapes.csv, or set `images`.",
        InputWarning,
        stacklevel=4,
    )
    return np.array((true.boxes[:, :2] + true.boxes[:, 2:]).max(axis=0, initial=0) + 1, np.int64)
