"""COCO's boxes, masks and poses, for a viewer."""

import numpy as np

from deteval.data.arrays import Array, Floats, Indices
from deteval.data.drawing import Details, Drawing, Outlines, Tables
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.protocols.coco.options import CocoOptions
from deteval.protocols.shared.drawing import Boxes, drawing_tables


def drawing(
    tables: Tables,
    truth: GroundTruth,
    predictions: Predictions,
    options: CocoOptions,
    *,
    scored: Array,
    label: Indices,
    counted: Array,
    order: Indices,
) -> Drawing:
    """`scored` are the true rows that take part, with their `label`. `counted` says which of those are the rows of
    the table `objects`, and `order` which predictions are those of `detections`.
    """
    # Only what is drawn is held on to: an input may still have its whole file's text.
    (true_boxes, true_outlines), (boxes, outlines) = (_geometry(side, options) for side in (truth, predictions))
    unit = truth.unit

    def make() -> Tables:
        others = np.delete(np.arange(len(scored)), counted)
        return drawing_tables(
            Boxes.matched(true_boxes, scored[counted], tables["objects"]),
            Boxes(true_boxes, scored[others], unit[scored[others]], label[others]),
            Boxes.ranked(boxes, order, tables["detections"]),
        )

    return Drawing(make, lambda _: Details(true_outlines, outlines))


def _geometry(side: GroundTruth | Predictions, options: CocoOptions) -> tuple[Floats, Outlines]:
    if options.iou_type == "segm" and side.masks is not None:
        return side.masks.boxes, Outlines(masks=side.masks)
    return side.boxes, Outlines(keypoints=side.keypoints if options.iou_type == "keypoints" else None)
