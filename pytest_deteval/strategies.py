"""Hypothesis strategies. Detections are made from the objects, so that matches, near misses and ties all occur.

Everything is drawn from short lists whose first entry is the plainest. That makes coincidences common, and lets a
scene shrink to a box or two.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import get_args

import numpy as np
from hypothesis import strategies as st

from deteval.data.arrays import Flags
from pytest_deteval.scenes import Box, Kind, Occlusion, Outline, Scene

__all__ = ["Box", "Scene", "boxes", "masks", "scenes", "tracks", "videos"]

Xywh = tuple[float, float, float, float]

# These sides put areas inside each of COCO's size ranges, and on both ends of the middle one.
_SIZES = [(64, 64), (32, 32), (96, 96), (16, 16), (32, 64), (112, 112), (48, 208), (96, 32)]
_PLACES = sorted(product((0, 16, 32, 128), (0, 16, 128)), key=sum)
# Changes to x, y, width and height, in eighths of the box. Some leave an IoU exactly on a usual threshold.
_ERRORS = {
    (0, 0, 0, 0): 4,
    (1, 0, 0, 0): 2,  # IoU 7/9
    (0, 0, 0, -4): 2,  # 1/2
    (0, 0, -2, 0): 1,  # 3/4
    (2, 0, 0, 0): 1,  # 3/5
    (3, 0, 0, 0): 1,  # 5/11
    (0, 4, 0, 0): 1,  # 1/3
    (8, 0, 0, 0): 1,  # touching
}
_SCORES = (1.0, 0.5, 0.75, 0.25, 0.875, 0.625, 0.375, 0.125)


def boxes() -> st.SearchStrategy[Xywh]:
    """`xywh` in whole pixels, on a grid so coarse that boxes often overlap, touch or coincide."""
    return st.sampled_from([(*place, *size) for place, size in product(_PLACES, _SIZES)])


def masks() -> st.SearchStrategy[Flags]:
    """Boolean arrays of a scene's size: rectangles, ellipses, and frames with a hole."""

    def drawn(xywh: Xywh, outline: Outline) -> Flags:
        x, y, width, height = map(int, xywh)
        mask = np.zeros(Scene().size[::-1], bool)
        mask[y : y + height, x : x + width] = Box(xywh, outline=outline).bitmap()
        return mask

    return st.builds(drawn, boxes(), st.sampled_from(get_args(Outline)))


def scenes(
    *,
    classes: Sequence[int] = (0, 1),
    crowds: bool = True,
    masks: bool = False,
    poses: bool = False,
    occlusion: bool = False,
) -> st.SearchStrategy[Scene]:
    """Up to four images, with misses, duplicates, wrong classes, stray boxes and empty images."""
    if masks and poses:
        raise ValueError("A scene has masks or poses, not both.")
    kind: Kind = "masks" if masks else "poses" if poses else "boxes"
    return _scenes(Scene(kind=kind, classes=tuple(classes)), crowds, occlusion)


def videos(*, classes: Sequence[int] = (0, 1), crowds: bool = True, first_frame: int = 0) -> st.SearchStrategy[Scene]:
    """Short videos of objects that stand, move, come and go. The detections have no track ids."""
    return _scenes(Scene(kind="video", classes=tuple(classes), frames=range(first_frame, first_frame + 3)), crowds)


def tracks(
    *, classes: Sequence[int] = (1,), crowds: bool = True, masks: bool = False, first_frame: int = 1
) -> st.SearchStrategy[Scene]:
    """Like `videos`, with predicted tracks that break, merge and trade their ids."""
    kind: Kind = "mask tracks" if masks else "tracks"
    return _scenes(Scene(kind=kind, classes=tuple(classes), frames=range(first_frame, first_frame + 3)), crowds)


@st.composite
def _scenes(draw: st.DrawFn, stage: Scene, crowds: bool, occlusion: bool = False) -> Scene:
    stage = stage.but(units=tuple(range(draw(st.integers(1, 2 if stage.has_sequences else 3)))))
    stories = draw(st.lists(_story(stage, crowds, occlusion), max_size=4 if stage.has_sequences else 6))
    objects, detections = [], []
    for number, (true, found) in enumerate(stories):
        objects += [box.but(track=number * stage.has_sequences) for box in true]
        # A step of 1 leads to the next object's id, and one of 4 to an id that no object has.
        detections += [box.but(track=(number + box.track) * stage.has_tracks) for box in found]
    if not stage.has_sequences and draw(st.sampled_from([False, False, True])):
        # An image with nothing to find matters only beside one whose detections it outranks, which is rare by chance.
        stage = stage.but(units=(*stage.units, len(stage.units)))
        detections += [box.but(unit=stage.units[-1], score=draw(st.sampled_from(_SCORES))) for box in detections[:1]]
    return stage.but(
        objects=draw(_thinned(_valid(objects, stage.has_sequences), stage)),
        detections=draw(_thinned(_valid(detections, stage.has_tracks), stage)),
    )


@st.composite
def _thinned(draw: st.DrawFn, boxes: Sequence[Box], stage: Scene) -> list[Box]:
    """Now and then without a whole unit. A choice for each box lets shrinking drop it and leave the others be."""
    emptied = draw(st.sampled_from((None,) * 15 + stage.units))
    return [box for box in boxes if draw(_KEPT) and box.unit != emptied]


@st.composite
def _story(draw: st.DrawFn, stage: Scene, crowds: bool, occlusion: bool) -> tuple[list[Box], list[Box]]:
    """One object through its frames, and what was detected of it. An imagined one leaves only its detections."""
    role = draw(st.sampled_from(["object"] * 5 + ["imagined"] + ["crowd"] * crowds))
    first = Box(
        draw(_BOXES),
        unit=draw(st.sampled_from(stage.units)),
        label=draw(st.sampled_from(stage.classes[:1] + stage.classes)),
        outline=draw(st.sampled_from(get_args(Outline))) if stage.has_masks else "rectangle",
    )
    path = [first]
    if stage.has_sequences:
        speed = draw(st.sampled_from([0, 8, 32]))
        steps = draw(st.sampled_from([(0,), (0, 1), (0, 1, 2), (0, 1, 2), (1, 2), (0, 2)]))
        path = [first.moved(step * speed, 0, 0, 0).but(frame=stage.frames[step]) for step in steps]
    found = [detection for box in path for detection in draw(_sightings(box, stage))]
    hidden = draw(st.sampled_from(("none", "none", *get_args(Occlusion)))) if occlusion else "none"
    return [box.but(crowd=role == "crowd", occlusion=hidden) for box in path if role != "imagined"], found


@st.composite
def _sightings(draw: st.DrawFn, box: Box, stage: Scene) -> list[Box]:
    found = []
    for _ in range(draw(st.sampled_from([0, 1, 1, 1, 1, 2, 2]))):
        steps = [eighths * side // 8 for eighths, side in zip(draw(_ERROR), box.xywh[2:] * 2, strict=True)]
        label = draw(st.sampled_from((box.label,) * 4 + stage.classes))
        track = draw(st.sampled_from([0, 0, 0, 4, 1])) if stage.has_tracks else 0
        found.append(box.moved(*steps).but(label=label, track=track, score=draw(st.sampled_from(_SCORES))))
    return found


def _valid(boxes: Iterable[Box], tracked: bool) -> list[Box]:
    """Without a track twice in a frame, or a box twice in a place, which is refused or is no one's annotation."""
    unique = _first_of_each(boxes, lambda box: (box.unit, box.frame, box.xywh))
    return _first_of_each(unique, lambda box: (box.unit, box.frame, box.track)) if tracked else unique


def _first_of_each(boxes: Iterable[Box], key: Callable[[Box], object]) -> list[Box]:
    first: dict[object, Box] = {}
    for box in boxes:
        first.setdefault(key(box), box)
    return list(first.values())


_BOXES = boxes()
_KEPT = st.sampled_from([False] + [True] * 15)
_ERROR = st.sampled_from([error for error, weight in _ERRORS.items() for _ in range(weight)])
