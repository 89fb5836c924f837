"""For every protocol, a ground truth and the arrays of a model that finds all of it."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

import deteval
from pytest_deteval.scenes import Box, Scene
from support.data_sets import EXAMPLES

# The kind of scene, its class, its first frame, and the options that switch every metric on.
_STAGES = {
    "coco": ("boxes", 1, 0, {}),
    "voc": ("boxes", 1, 0, {}),
    "localization": ("boxes", 1, 0, {}),
    "pedestrian": ("boxes", 1, 0, {}),
    "video": ("video", 1, 0, {}),
    "mot": ("tracks", 1, 1, {}),
    "mots": ("mask tracks", 2, 1, {}),
    "robmots": ("mask tracks", 1, 0, {"j_and_f": True, "track_map": True}),
}
PROTOCOLS = [*_STAGES, "mods", "mods-challenge"]
OF_SCENES = list(_STAGES)
OF_IMAGES = ["coco", "voc", "localization", "pedestrian", "mods", "mods-challenge"]
OF_TRACKS = ["mot", "mots", "robmots"]
OF_FRAMES = ["video", *OF_TRACKS]
OF_BOXES = [*OF_IMAGES, "video", "mot"]


@dataclass
class Given:
    protocol: str
    truth: deteval.GroundTruth
    arrays: dict
    options: dict

    @property
    def unit_key(self):
        return "image_ids" if "image_ids" in self.arrays else "sequences"

    def but(self, **arrays):
        return replace(self, arrays=self.arrays | arrays)

    def rows(self, rows):
        taken = {name: [values[row] for row in rows] for name, values in self.arrays.items() if name != "box_format"}
        return self.but(**taken)

    def evaluate(self, **options):
        """The warnings are left in the result."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", deteval.InputWarning)
            predictions = deteval.Predictions.from_arrays(**self.arrays)
            return deteval.evaluate(self.protocol, self.truth, predictions, **self.options | options)


def scene_for(protocol):
    """Two images, or sequences of three frames, with two objects in each. Their areas overflow 16 bits."""
    kind, label, first, _ = _STAGES[protocol]
    frames = range(first, first + (1 if kind == "boxes" else 3))
    objects = [
        Box((10 + 310 * track + frame, 20 + unit, 180, 440), unit, label, frame, track, 0.9 - (unit + track / 2) / 10)
        for unit in (0, 1)
        for frame in frames
        for track in (0, 1)
    ]
    return Scene(objects=objects, detections=objects, kind=kind, units=(0, 1), classes=(label,), frames=frames)


def given_for(protocol, scene=None):
    if protocol not in _STAGES:
        truth = deteval.GroundTruth.read(EXAMPLES[protocol].ground_truth, format=protocol)
        images, labels = [truth.units.ids[unit] for unit in truth.unit], [truth.classes.ids[i] for i in truth.label]
        arrays = {"image_ids": images, "labels": labels, "scores": np.linspace(0.9, 0.6, len(truth))}
        return Given(protocol, truth, arrays | {"boxes": truth.boxes, "box_format": "xywh"}, {})
    scene = scene or scene_for(protocol)

    def column(field):
        return [getattr(box, field) for box in scene.detections]

    arrays = {"labels": column("label"), "scores": column("score")}
    arrays |= (
        {"sequences": column("unit"), "frames": column("frame")}
        if scene.has_sequences
        else {"image_ids": column("unit")}
    )
    arrays |= {"track_ids": column("track")} if scene.has_tracks else {}
    if scene.has_masks:
        arrays["masks"] = scene.run_lengths(scene.detections)
    else:
        arrays |= {"boxes": np.array(column("xywh"), float), "box_format": "xywh"}
    return Given(protocol, scene.inputs()[0], arrays, _STAGES[protocol][3])
