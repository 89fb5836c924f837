"""Which boxes lie mostly on a mask, and what that means in `mods`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Flags, Floats, Indices, Integers
from deteval.formats.mods_camera import Camera
from deteval.formats.mods_dataset import Recording
from deteval.kernels.coverage import covered_pixels
from deteval.kernels.pairs import group_starts, starts_of
from deteval.kernels.threads import run_each
from deteval.protocols.mods.danger_zone import danger_zones
from deteval.protocols.mods.inputs import Scene

# From rounded boxes to rows of left, top, right and bottom within the image.
ToWindows = Callable[[Floats, Camera], Indices]
# From rounded boxes, their windows and the masked pixels in those, to a verdict on each box.
IsMasked = Callable[[Floats, Indices, Integers], Flags]


@dataclass(frozen=True, eq=False, kw_only=True)
class Entrants:
    """The part that each box plays in one set-up."""

    obstacles: Flags  # those that can be matched
    detections: Flags  # those that take a turn
    ignored: Flags  # obstacles that are neither a hit nor a miss
    excused: Flags  # detections that are no false positive
    unrewarded: int | None = None  # an obstacle that leaves the detection which takes it unmatched

    @classmethod
    def in_full(cls, obstacles: Flags, detections: Flags, unrewarded: int | None) -> "Entrants":
        ignored, excused = np.zeros_like(obstacles), np.zeros_like(detections)
        return cls(obstacles=obstacles, detections=detections, ignored=ignored, excused=excused, unrewarded=unrewarded)


def entrants(scene: Scene) -> list[Entrants]:
    """For each set-up of `mods`. Every box takes part, and a masked one cannot do harm."""
    exhaustive = np.concatenate([recording.exhaustive for recording in scene.truth.recordings])
    on_land, detected_on_land = masked_boxes(scene, _cut_to_image, _mostly_masked, zone=False)
    afar, detected_afar = masked_boxes(scene, _cut_to_image, _mostly_masked, zone=True)
    everything = {"obstacles": np.ones_like(afar), "detections": np.ones_like(detected_afar)}
    on_water = Entrants(
        ignored=on_land, excused=detected_on_land | ~exhaustive[scene.unit], unrewarded=None, **everything
    )
    # The zone is taken to be fully annotated in every frame.
    return [on_water, on_water, Entrants(ignored=afar, excused=detected_afar, unrewarded=None, **everything)]


def masked_boxes(
    scene: Scene, to_windows: ToWindows, is_masked: IsMasked, *, zone: bool, negatives_seen: Integers | None = None
) -> tuple[Flags, Flags]:
    """For the obstacles and the detections.

    The mask is the land or, with `zone`, all but the danger zone; the static mask; and the frame's negative boxes,
    of which each obstacle sees only the first `negatives_seen`, if that is given.
    """
    truth = scene.truth
    first_units = starts_of(np.array([len(recording.frames) for recording in truth.recordings]))
    true_starts, starts = (group_starts(unit, len(truth.units))[first_units] for unit in (truth.unit, scene.unit))

    def of_recording(index: int) -> tuple[Flags, Flags]:
        recording: Recording = truth.recordings[index]
        obstacles, detections = slice(*true_starts[index : index + 2]), slice(*starts[index : index + 2])
        boxes = np.rint(np.concatenate([truth.boxes[obstacles], scene.boxes[detections]]))
        frame = np.concatenate([truth.unit[obstacles], scene.unit[detections]]) - np.int32(first_units[index])
        windows, split = to_windows(boxes, recording.camera), obstacles.stop - obstacles.start
        first, stop = recording.negative_starts[frame], recording.negative_starts[frame + 1]
        if negatives_seen is not None:
            stop[:split] = first[:split] + negatives_seen[obstacles]
        pixels = covered_pixels(
            windows,
            frame,
            danger_zones(recording, truth.source.name) if zone else recording.land,
            outside=zone,
            bitmap=recording.static_mask,
            patches=to_windows(np.rint(recording.negatives), recording.camera),
            first_patch=first,
            stop_patch=stop,
        )
        masked = is_masked(boxes, windows, pixels)
        return masked[:split], masked[split:]

    parts = run_each(of_recording, range(len(truth.recordings)), len(truth) + len(scene.unit))
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def _cut_to_image(boxes: Floats, camera: Camera) -> Indices:
    corners = np.hstack([boxes[:, :2], boxes[:, :2] + np.maximum(boxes[:, 2:], 1)])
    return np.clip(corners, 0, [camera.width, camera.height] * 2).astype(np.int32)


def _mostly_masked(boxes: Floats, windows: Indices, pixels: Integers) -> Flags:
    visible = (windows[:, 2] - windows[:, 0]) * (windows[:, 3] - windows[:, 1])
    masked: Flags = (visible == 0) | (2 * pixels > visible)
    return masked
