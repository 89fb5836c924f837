"""Which boxes lie mostly on a mask, and what that means in `mods`."""

from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Flags, Floats, Indices, Integers
from deteval.formats.mods_camera import Camera
from deteval.kernels.coverage import covered_pixels
from deteval.kernels.pairs import group_starts, starts_of
from deteval.kernels.threads import run_each
from deteval.protocols.mods.danger_zone import danger_zones
from deteval.protocols.mods.inputs import Scene


class PixelRule:
    """When a box, rounded to whole pixels, is masked."""

    smallest_side = 1  # of an obstacle or detection, so that even a speck lies somewhere

    def windows(self, boxes: Floats, camera: Camera) -> Indices:
        """Rows of left, top, right and bottom, within the image."""
        corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
        size = np.array([camera.width, camera.height] * 2)
        return np.clip(self.placed(corners, size), 0, size).astype(np.int32)

    def placed(self, corners: Floats, size: Integers) -> Floats:
        """Where the corners are taken to be, before they are cut to the image."""
        return corners

    def is_masked(self, boxes: Floats, windows: Indices, masked_pixels: Integers) -> Flags:
        visible = (windows[:, 2] - windows[:, 0]) * (windows[:, 3] - windows[:, 1])
        masked: Flags = (visible == 0) | (2 * masked_pixels > visible)
        return masked


@dataclass(frozen=True, eq=False, kw_only=True)
class Entrants:
    """The part that each box plays in one set-up."""

    obstacles: Flags  # those that can be matched
    detections: Flags  # those that take a turn
    ignored: Flags  # obstacles that are neither a hit nor a miss
    excused: Flags  # detections that are no false positive
    unrewarded: int | None = None  # an obstacle that leaves the detection which takes it unmatched

    @classmethod
    def every_box(cls, *, ignored: Flags, excused: Flags) -> "Entrants":
        return cls(obstacles=np.ones_like(ignored), detections=np.ones_like(excused), ignored=ignored, excused=excused)

    @classmethod
    def only(cls, obstacles: Flags, detections: Flags, unrewarded: int | None) -> "Entrants":
        ignored, excused = np.zeros_like(obstacles), np.zeros_like(detections)
        return cls(obstacles=obstacles, detections=detections, ignored=ignored, excused=excused, unrewarded=unrewarded)


def entrants(scene: Scene) -> list[Entrants]:
    """For each set-up of `mods`. Every box takes part, and a masked one cannot do harm."""
    exhaustive = np.concatenate([recording.exhaustive for recording in scene.truth.recordings])
    on_land, detected_on_land = masked_boxes(scene, PixelRule(), zone=False)
    afar, detected_afar = masked_boxes(scene, PixelRule(), zone=True)
    on_water = Entrants.every_box(ignored=on_land, excused=detected_on_land | ~exhaustive[scene.unit])
    # The zone is taken to be fully annotated in every frame.
    return [on_water, on_water, Entrants.every_box(ignored=afar, excused=detected_afar)]


def masked_boxes(
    scene: Scene, rule: PixelRule, *, zone: bool, negatives_seen: Integers | None = None
) -> tuple[Flags, Flags]:
    """For the obstacles and the detections.

    The mask is the land or, with `zone`, all but the danger zone; the static mask; and the frame's negative boxes,
    of which each obstacle sees only the first `negatives_seen`, if that is given.
    """
    truth = scene.truth
    first_units = starts_of(np.array([len(recording.frames) for recording in truth.recordings]))
    true_starts, starts = (group_starts(unit, len(truth.units))[first_units] for unit in (truth.unit, scene.unit))

    def of_recording(index: int) -> tuple[Flags, Flags]:
        recording = truth.recordings[index]
        obstacles, detections = slice(*true_starts[index : index + 2]), slice(*starts[index : index + 2])
        boxes = np.rint(np.concatenate([truth.boxes[obstacles], scene.boxes[detections]]))
        boxes[:, 2:] = np.maximum(boxes[:, 2:], rule.smallest_side)
        frame = np.concatenate([truth.unit[obstacles], scene.unit[detections]]) - np.int32(first_units[index])
        windows, split = rule.windows(boxes, recording.camera), obstacles.stop - obstacles.start
        first, stop = recording.negative_starts[frame], recording.negative_starts[frame + 1]
        if negatives_seen is not None:
            stop[:split] = first[:split] + negatives_seen[obstacles]
        pixels = covered_pixels(
            windows,
            frame,
            danger_zones(recording, truth.source.name) if zone else recording.land,
            outside=zone,
            bitmap=recording.static_mask,
            patches=rule.windows(np.rint(recording.negatives), recording.camera),
            first_patch=first,
            stop_patch=stop,
        )
        masked = rule.is_masked(boxes, windows, pixels)
        return masked[:split], masked[split:]

    parts = run_each(of_recording, range(len(truth.recordings)), len(truth) + len(scene.unit))
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
