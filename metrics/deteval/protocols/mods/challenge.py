"""Every way in which the MaCVi toolkit departs from its documentation. The leaderboard rests on them, so they stay."""

import numpy as np

from deteval.data.arrays import Flags, Floats, Indices, Integers
from deteval.kernels.pairs import Pairs
from deteval.protocols.mods.inputs import Scene
from deteval.protocols.mods.masks import Entrants, PixelRule, masked_boxes
from deteval.protocols.mods.options import IOU_THRESHOLD

# Where `mods` has no value, as there is no obstacle, the toolkit reports this.
F_WITHOUT_OBSTACLES = 0.0


def entrants(scene: Scene) -> list[Entrants]:
    # The toolkit marks what is masked with a flag that pycocotools never reads. So in set-ups 1 and 2 the water
    # edge, the static mask, negative boxes and the `exhaustive` flags change nothing.
    every_obstacle, every_detection = np.ones(len(scene.truth), bool), np.ones(len(scene.unit), bool)
    return [
        Entrants.only(obstacles, detections, _numbered_zero(obstacles))
        for obstacles, detections in [(every_obstacle, every_detection)] * 2 + [_left_in_danger_zone(scene)]
    ]


def _numbered_zero(obstacles: Flags) -> int | None:
    """The toolkit numbers obstacles from 0, and pycocotools takes a match with number 0 for no match."""
    return int(obstacles.argmax()) if obstacles.any() else None


def _left_in_danger_zone(scene: Scene) -> tuple[Flags, Flags]:
    """A masked box stays if it overlaps one of the other side: far away, hits count and misses do not."""
    # The mask grows while the toolkit goes through the obstacles, so a negative box hides only later ones.
    masked_obstacles, masked_detections = masked_boxes(
        scene, _Slicing(), zone=True, negatives_seen=scene.truth.extras["negatives_before"]
    )
    # Even a negative box keeps a detection in, which is then a false positive.
    with_negatives = scene.overlaps(*scene.truth.negatives())
    close = _close(scene.pairs)
    masked_obstacles[close.column] = False
    masked_detections[close.rows()] = masked_detections[_close(with_negatives).rows()] = False
    return ~masked_obstacles, ~masked_detections


def _close(pairs: Pairs) -> Pairs:
    """Strictly above the threshold, although matching takes the threshold itself."""
    return pairs.where(pairs.overlap > IOU_THRESHOLD)


class _Slicing(PixelRule):
    """The toolkit sums `mask[y : y + h, x : x + w]`."""

    smallest_side = 0

    def placed(self, corners: Floats, size: Integers) -> Floats:
        """A negative bound counts from the far side, which mostly leaves nothing of the box."""
        return np.where(corners < 0, corners + size, corners)

    def is_masked(self, boxes: Floats, windows: Indices, masked_pixels: Integers) -> Flags:
        """What sticks out of the image counts as not masked."""
        masked: Flags = 2 * masked_pixels > boxes[:, 2] * boxes[:, 3]
        return masked
