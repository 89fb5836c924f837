"""Cuts each track into sets: runs of frames that show one view of the object."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from deteval.data.arrays import Array, Bytes, Flags, Floats
from deteval.kernels.pairs import group_starts
from deteval.kernels.threads import run_each
from deteval.kernels.video_sets import in_same_place, split_by_location
from deteval.protocols.video.columns import Inputs
from deteval.protocols.video.images import VideoImages, crop
from deteval.protocols.video.options import VideoOptions

FRAMES_PER_SET = 40
HISTOGRAM_DISTANCE = 27_000
# Decoding an image costs about as much as matching this many boxes.
ROWS_PER_IMAGE = 1000


def with_sets(inputs: Inputs, options: VideoOptions) -> Inputs:
    objects = inputs.objects
    breaks = objects.opens_track | (np.diff(objects.frame, prepend=-1) != 1)
    opens = _openings(inputs, breaks, options)
    return replace(inputs, objects=replace(objects, set_start=_of_opener(objects.frame, opens)))


def _of_opener(values: Array, opens: Flags) -> Array:
    return values[opens].take(np.cumsum(opens) - 1)


def _openings(inputs: Inputs, breaks: Flags, options: VideoOptions) -> Flags:
    objects = inputs.objects
    match options.set_criterion:
        case "frame":
            return np.ones(len(objects), bool)
        case "time":
            return np.equal((objects.frame - _of_opener(objects.frame, breaks)) % FRAMES_PER_SET, 0)
        case "location" | "location_paper":
            return split_by_location(objects.boxes, breaks, options.gamma, options.set_criterion == "location_paper")
        case "appearance" | "both":
            return _split_by_appearance(inputs, breaks, options)


def _split_by_appearance(inputs: Inputs, breaks: Flags, options: VideoOptions) -> Flags:
    """Frame by frame, so that each image is decoded once and only one histogram a track is held."""
    objects, opens = inputs.objects, breaks.copy()
    starts = group_starts(objects.unit, len(inputs.units))

    def split(unit: int) -> None:
        images = VideoImages(options.images, str(inputs.units.ids[unit]), inputs.first_frame)
        by_frame = starts[unit] + np.argsort(objects.frame[starts[unit] : starts[unit + 1]])
        first_of_track: dict[int, tuple[int, Floats]] = {}
        for frame, rows in groupby(by_frame.tolist(), objects.frame.item):
            image = images[frame]
            for row in rows:
                histogram, track = _histogram(crop(image, objects.boxes[row])), objects.track[row]
                if not opens[row]:
                    first, first_histogram = first_of_track[track]
                    moved = options.set_criterion == "both" and not in_same_place(
                        objects.boxes, first, row, options.gamma
                    )
                    opens[row] = moved or np.square(histogram - first_histogram).sum() >= HISTOGRAM_DISTANCE**2
                if opens[row]:
                    first_of_track[track] = row, histogram

    run_each(split, range(len(inputs.units)), len(objects) * ROWS_PER_IMAGE)
    return opens


def _histogram(pixels: Bytes) -> Floats:
    """Counts, not shares, as in the authors' code: a small box can never change enough."""
    import cv2

    if not pixels.size:
        return np.zeros(8**3)
    return np.asarray(cv2.calcHist([pixels], [0, 1, 2], None, [8] * 3, [0, 256] * 3), np.float64).reshape(-1)
