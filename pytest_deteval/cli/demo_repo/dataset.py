"""A seeded test set: coloured rectangles on black."""

import numpy as np

import deteval

CLASSES = ["red", "green", "blue"]
CELL = 128


def load():
    """The pictures by id, and their ground truth."""
    random = np.random.default_rng(0)
    pictures, image_ids, boxes, labels = {}, [], [], []
    for image_id in range(1, 41):
        pictures[image_id] = picture = np.zeros((2 * CELL, 3 * CELL, 3), np.uint8)
        for cell in random.choice(6, size=random.integers(1, 7), replace=False):
            label = random.integers(3)
            # The blue things are the small ones.
            width, height = random.integers(6, 30, 2) if CLASSES[label] == "blue" else random.integers(24, 120, 2)
            x = cell % 3 * CELL + random.integers(CELL - width - 4)
            y = cell // 3 * CELL + random.integers(CELL - height - 4)
            picture[y : y + height, x : x + width, label] = 255
            image_ids.append(image_id)
            boxes.append([x, y, width, height])
            labels.append(label)
    names = {image_id: {"file_name": f"scene_{image_id:02}.png"} for image_id in pictures}
    truth = deteval.GroundTruth.from_arrays(
        image_ids=image_ids, boxes=boxes, box_format="xywh", labels=labels, classes=CLASSES, attributes=names
    )
    return pictures, truth
