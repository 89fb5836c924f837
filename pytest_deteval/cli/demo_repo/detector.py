"""A toy detector: it looks at every n-th pixel, and draws a box round each patch of colour."""

import json
from pathlib import Path

from scipy import ndimage

import deteval


def predict(pictures):
    stride = json.loads(Path(__file__).with_name("model.json").read_text())["stride"]
    image_ids, boxes, labels, scores = [], [], [], []
    for image_id, picture in pictures.items():
        for label in range(3):
            patches, _ = ndimage.label(picture[::stride, ::stride, label])
            for rows, columns in ndimage.find_objects(patches):
                pixels = patches[rows, columns].size
                image_ids.append(image_id)
                boxes.append([(edge - 0.5) * stride for edge in (columns.start, rows.start, columns.stop, rows.stop)])
                labels.append(label)
                scores.append(pixels / (pixels + 2))
    return deteval.Predictions.from_arrays(
        image_ids=image_ids, boxes=boxes, box_format="xyxy", labels=labels, scores=scores
    )
