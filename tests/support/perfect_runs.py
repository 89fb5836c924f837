"""For every protocol, one small ground truth and the predictions that equal it, to be spoilt or reshaped."""

from dataclasses import dataclass, field

import numpy as np

import deteval
from deteval import GroundTruth, Predictions
from support import mods
from support.mask_tracks import block

IMAGE_PROTOCOLS = ("coco", "voc", "localization", "pedestrian")
MASK_PROTOCOLS = ("mots", "robmots")
BOX_PROTOCOLS = (*IMAGE_PROTOCOLS, "mods", "mods-challenge", "video", "mot")
PROTOCOLS = (*BOX_PROTOCOLS, *MASK_PROTOCOLS)

# Three objects in each of the images or frames 1 to 6. No box overlaps one of the frame before.
PLACE, TRACK = np.repeat(np.arange(1, 7), 3), np.tile([1, 2, 3], 6)
BOXES = np.column_stack([100 + 300 * TRACK + 45 * (PLACE % 3), 600 + PLACE, [40] * 18, [100] * 18]).astype(float)
SIZE = {"width": mods.WIDTH, "height": mods.HEIGHT}
CLASSES = {1: "cat", 2: "dog", 3: "fox", 4: "owl"}


@dataclass
class Run:
    protocol: str
    truth: GroundTruth
    columns: dict  # the arguments of Predictions.from_arrays
    options: dict = field(default_factory=dict)

    def score(self, predictions=None, **options):
        predictions = self.changed() if predictions is None else predictions
        return deteval.evaluate(self.protocol, self.truth, predictions, **self.options | options)

    def changed(self, **columns):
        return Predictions.from_arrays(**self.columns | columns)

    def rows(self, rows):
        return {name: values[rows] for name, values in self.columns.items() if name != "box_format"}

    def per_image(self):
        """A dict for each image or frame, and the arguments of `from_images` that go with them."""
        entries = [self.rows(place == PLACE) for place in range(1, 7)]
        names = [name for name in ("image_ids", "sequences", "frames") if name in self.columns]
        places = {name: [entry.pop(name)[0].item() for entry in entries] for name in names}
        return entries, places | {"box_format": "xywh"}


def perfect_run(protocol, folder=None):
    """Only MODS needs the folder."""
    shapes = {"boxes": BOXES, "box_format": "xywh"}
    scores = {"scores": 0.9 - np.arange(18) / 64}
    if protocol.startswith("mods"):
        frames = [mods.frame([mods.box(*box) for box in BOXES[place == PLACE].tolist()]) for place in range(8)]
        truth = GroundTruth.read(mods.write(folder, mods.sequence(*frames))[0], format="mods")
        columns = {"sequences": np.zeros(18, int), "frames": PLACE, "labels": np.full(18, "ship")}
        return Run(protocol, truth, columns | shapes | scores)
    if protocol in IMAGE_PROTOCOLS:
        columns = {"image_ids": PLACE, "labels": TRACK} | shapes
        listed = {"images": range(8), "attributes": dict.fromkeys(range(8), SIZE), "classes": CLASSES}
        if protocol == "pedestrian":
            columns["labels"] = np.ones(18, int)
            listed |= {"classes": {1: "pedestrian", 2: "rider"}, "heights": BOXES[:, 3], "vis_ratios": np.ones(18)}
        return Run(protocol, GroundTruth.from_arrays(**columns, **listed), columns | scores)

    name, labels, options, classes = "street", TRACK, {}, CLASSES
    if protocol in MASK_PROTOCOLS:
        shapes = {"masks": np.array([block(*at, 3, 3) for at in zip(10 * TRACK, 4 * (PLACE % 3), strict=True)])}
        name, labels, classes = (
            ("street", [2] * 18, None) if protocol == "mots" else ("bdd_mots/street", TRACK, [1, 2, 3])
        )
    elif protocol == "mot":
        options = {"benchmark": "custom", "classes": [1, 2, 3]}
    columns = {"sequences": np.full(18, name), "frames": PLACE, "track_ids": TRACK, "labels": np.array(labels)} | shapes
    truth = GroundTruth.from_arrays(
        **columns, sequence_lengths={name: 8}, classes=classes, attributes={name: SIZE} if "boxes" in shapes else None
    )
    return Run(protocol, truth, columns | scores, options)
