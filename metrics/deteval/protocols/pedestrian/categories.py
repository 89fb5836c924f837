"""The five kinds of pedestrian and three kinds of false positive of Feifel et al. (AISafety 2022).

Stored evidence holds the numbers of these categories.
"""

from collections.abc import Mapping

import numpy as np

from deteval.data.arrays import Array, Bytes, Flags, Floats, Indices
from deteval.formats.pedestrian import OCCLUSION_RATIOS
from deteval.kernels.overlap import overlapping_pairs
from deteval.kernels.pairs import Pairs
from deteval.protocols.pedestrian.options import PedestrianOptions

# UNSORTED is a pedestrian of plain ground truth, or one that is ignored.
UNSORTED, CROWD, ENVIRONMENT, FOREGROUND, BACKGROUND, AMBIGUOUS = range(6)
MISS_NAMES = {
    CROWD: "crowdOcclusion",
    ENVIRONMENT: "envOcclusion",
    FOREGROUND: "clearForeground",
    BACKGROUND: "clearBackground",
    AMBIGUOUS: "ambiguousOcclusion",
}

NOT_FALSE, LOCALIZATION, GHOST, SCALE = range(4)
FALSE_NAMES = {LOCALIZATION: "localizationErrors", GHOST: "ghostDetections", SCALE: "scaleErrors"}


def pedestrian_categories(measures: Mapping[str, Array], options: PedestrianOptions) -> Bytes:
    own, environment, crowd = (measures[name] for name in OCCLUSION_RATIOS)
    occluded = own < options.visible_threshold
    factor = options.ambiguity_factor
    rules = {
        AMBIGUOUS: occluded
        & (environment > factor * options.env_threshold)
        & (crowd > factor * options.crowd_threshold),
        ENVIRONMENT: occluded & (environment > options.env_threshold),
        CROWD: occluded & (crowd > options.crowd_threshold),
        FOREGROUND: measures["height"] >= options.foreground_height,
    }
    return np.select(list(rules.values()), list(rules), BACKGROUND).astype(np.uint8)


def false_categories(
    false: Flags,
    boxes: Floats,
    unit: Indices,
    true_boxes: Floats,
    true_unit: Indices,
    units: int,
    pairs: Pairs,
    options: PedestrianOptions,
) -> Bytes:
    """Each detection's category, judged against all ground truth, matched and ignored boxes too."""
    kind = np.full(len(boxes), GHOST, np.uint8)
    kind[pairs.rows()[pairs.overlap > options.localization_iou]] = LOCALIZATION

    centres, true_centres = (side[:, :2] + side[:, 2:] / 2 for side in (boxes, true_boxes))
    reach = true_boxes[:, 2:] * options.center_offset / 2
    low, high = true_centres - reach, true_centres + reach
    # The overlap search wants areas, so it gets each centre and window with a margin. The exact test follows.
    near = overlapping_pairs(
        np.hstack([centres - 1, np.full_like(centres, 2)]),
        np.where(false, unit, np.int32(-1)),
        np.hstack([low - 1, high - low + 2]),
        true_unit,
        units,
    )
    rows = near.rows()
    centred = (centres[rows] >= low[near.column]) & (centres[rows] <= high[near.column])
    # Size is not examined, so a well-centred duplicate is a scale error too.
    kind[rows[centred.all(axis=1)]] = SCALE
    kind[~false] = NOT_FALSE
    return kind
