"""The `raw` file: the input's own records by image, each with what became of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from deteval import GroundTruth, Predictions
from deteval.data.arrays import Array, Integers
from deteval.data.evidence import PLACE
from deteval.formats.json_file import read_json
from deteval.protocols.pedestrian import categories
from deteval.protocols.pedestrian.matching import UNMATCHED, Matching, match
from deteval.protocols.pedestrian.options import PedestrianOptions

Record = dict[str, Any]

_MISS_TYPES = {
    categories.UNSORTED: "background",  # what the original calls an ignored box
    categories.CROWD: "crd_occ",
    categories.ENVIRONMENT: "env_occ",
    categories.FOREGROUND: "foreground",
    categories.BACKGROUND: "background",
    categories.AMBIGUOUS: "mxd_occ",
}
_FALSE_TYPES = {
    categories.NOT_FALSE: "none",
    categories.LOCALIZATION: "localization",
    categories.GHOST: "ghost",
    categories.SCALE: "scale",
}


def read_records(path: Path) -> Any:
    """With every key, which the columns of a file that has been read no longer have."""
    return read_json(path, object, lambda _: "")


def boxes_by_image(
    dataset: Record, results: list[Record], truth: GroundTruth, predictions: Predictions, options: PedestrianOptions
) -> Record:
    """A detection's id is its place in its file, from 1. Every image has an entry, even one without boxes."""
    matching = match(truth, predictions, options, [])
    annotations, detections = matching.annotations, matching.detections
    image_ids, places = truth.units.ids, predictions.extras[PLACE][detections.rows]
    gts: list[list[Record]] = [[] for _ in image_ids]
    dts: list[list[Record]] = [[] for _ in image_ids]

    records = []
    finder_ids = np.append(places + 1, 0)[matching.finder]
    for row, unit, counted, category, finder in _rows(
        annotations.rows, annotations.unit, annotations.counted, annotations.category, finder_ids
    ):
        kind = None if counted and category == categories.UNSORTED else _MISS_TYPES[category]
        fate = {"ignore": int(not counted), "error_type": kind, "matched_dt": finder}
        records.append({"id": row + 1} | dataset["annotations"][row] | fate)
        gts[unit].append(records[-1])

    for row, unit, false, absorbed, partner in _rows(
        places, detections.unit, matching.kind, matching.absorbed, _partners(matching)
    ):
        fate = {"id": row + 1, "error_type": _FALSE_TYPES[false], "matched_gt_ignore": int(absorbed)}
        if partner != UNMATCHED:
            fate["matched_gt"] = records[partner]["id"]
        dts[unit].append(results[row] | fate)

    images = {image["id"]: image for image in dataset["images"]}
    return {
        "imgs": {key: images[key] for key in image_ids},
        "gts": dict(zip(image_ids, gts, strict=True)),
        "dts": dict(zip(image_ids, dts, strict=True)),
    }


def _partners(matching: Matching) -> Integers:
    """Each detection's pedestrian, or the ignored annotation that covers most of it."""
    pairs = matching.pairs
    covering = pairs.where(matching.absorbed[pairs.rows()] & ~matching.annotations.counted[pairs.column])
    best = covering.best_of_each_row()
    partners = matching.target.copy()
    partners[best.rows()] = best.column
    return partners


def _rows(*columns: Array) -> Iterator[tuple[Any, ...]]:
    return zip(*(column.tolist() for column in columns), strict=True)
