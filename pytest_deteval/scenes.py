"""A ground truth and predictions as plain values, small enough to read. A scene prints as the Python that makes it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
import numpy as np

from deteval import GroundTruth, Predictions
from deteval.data.arrays import Flags, Floats

Kind = Literal["boxes", "masks", "poses", "video", "tracks", "mask tracks"]
Outline = Literal["rectangle", "ellipse", "frame"]
Occlusion = Literal["none", "environment", "crowd", "both"]

# The share of a pedestrian that is visible, and the shares that the environment and other people hide.
OCCLUSION_RATIOS: dict[Occlusion, tuple[float, float, float]] = {
    "none": (1.0, 0.0, 0.0),
    "environment": (0.25, 0.75, 0.0),
    "crowd": (0.4, 0.0, 0.6),
    "both": (0.3, 0.6, 0.4),
}
# COCO's 17 keypoints, spread over the box.
_POSE = np.array([(index / 16, index * 7 % 17 / 16) for index in range(17)])


class Box(msgspec.Struct, frozen=True):
    """An object or a detection. Its mask is its outline, and its pose is spread over its box."""

    xywh: tuple[float, float, float, float]
    unit: int = 0  # the id of its image or sequence
    label: int = 0
    frame: int = 0
    track: int = 0
    score: float = 1.0
    crowd: bool = False  # a crowd, a difficult object or a region to ignore, as the protocol has it
    outline: Outline = "rectangle"
    occlusion: Occlusion = "none"

    def __repr__(self) -> str:
        return f"Box({', '.join(f'{name}={value!r}' for name, value in _other_than_default(self).items())})"

    def but(self, **changes: Any) -> "Box":
        return msgspec.structs.replace(self, **changes)

    def moved(self, *steps: float) -> "Box":
        """By a step for each of x, y, width and height."""
        return self.but(xywh=tuple(value + step for value, step in zip(self.xywh, steps, strict=True)))

    def bitmap(self) -> Flags:
        """The outline within the box, in whole pixels."""
        y, x = (np.abs(np.linspace(-1, 1, int(side))) for side in self.xywh[:1:-1])
        hole = 0.5 if self.outline == "frame" else 0
        inside: Flags = x**2 + y[:, None] ** 2 <= 1 if self.outline == "ellipse" else np.maximum(x, y[:, None]) >= hole
        return inside

    def pose(self) -> Floats:
        points: Floats = np.column_stack([_POSE * self.xywh[2:] + self.xywh[:2], np.full(len(_POSE), 2)])
        return points


class Scene(msgspec.Struct, frozen=True, kw_only=True):
    objects: tuple[Box, ...] = ()
    detections: tuple[Box, ...] = ()
    kind: Kind = "boxes"
    units: tuple[int, ...] = (0,)  # every image or sequence, empty ones too
    classes: tuple[int, ...] = (0,)
    frames: range = range(1)  # of each sequence
    size: tuple[int, int] = (640, 480)

    def __repr__(self) -> str:
        lines = []
        for name, value in _other_than_default(self).items():
            if name in ("objects", "detections"):
                lines += [f"{name}=(", *(f"    {box!r}," for box in value), "),"]
            else:
                lines.append(f"{name}={value!r},")
        return "\n    ".join(["Scene(", *lines]) + "\n)" if lines else "Scene()"

    def but(self, **changes: Any) -> "Scene":
        """With other fields. Boxes may come as any iterable."""
        sides = {side: tuple(changes[side]) for side in ("objects", "detections") if side in changes}
        return msgspec.structs.replace(self, **(changes | sides))

    def of_units(self, units: Sequence[int]) -> "Scene":
        return self.but(
            objects=(box for box in self.objects if box.unit in units),
            detections=(box for box in self.detections if box.unit in units),
            units=tuple(units),
        )

    @property
    def has_sequences(self) -> bool:
        return self.kind in ("video", "tracks", "mask tracks")

    @property
    def has_tracks(self) -> bool:
        """Whether the detections have track ids too."""
        return self.kind in ("tracks", "mask tracks")

    @property
    def has_masks(self) -> bool:
        return self.kind in ("masks", "mask tracks")

    def inputs(self) -> tuple[GroundTruth, Predictions]:
        """The two arguments of `deteval.evaluate`."""
        crowd = [box.crowd for box in self.objects]
        visible, environment, people = np.reshape([OCCLUSION_RATIOS[box.occlusion] for box in self.objects], (-1, 3)).T
        truth = GroundTruth.from_arrays(
            **self._columns(self.objects, self.has_sequences),
            crowd=crowd,
            ignore=crowd,
            difficult=crowd,
            heights=[box.xywh[3] for box in self.objects],
            vis_ratios=visible,
            inst_vis_ratios=visible,
            env_occl_ratios=environment,
            crowd_occl_ratios=people,
            images=None if self.has_sequences else self.units,
            sequence_lengths=dict.fromkeys(self.units, len(self.frames)) if self.has_sequences else None,
            classes={label: f"class{label}" for label in self.classes},
            attributes={unit: {"width": self.size[0], "height": self.size[1]} for unit in self.units},
        )
        scores = [box.score for box in self.detections]
        return truth, Predictions.from_arrays(**self._columns(self.detections, self.has_tracks), scores=scores)

    def run_lengths(self, boxes: Sequence[Box]) -> list[dict[str, Any]]:
        """The masks of one side, as COCO's plain RLE. Those of tracks may not overlap, so smaller ones are in front."""
        width, height = self.size
        taken: dict[tuple[int, int], Flags] = defaultdict(lambda: np.zeros((width, height), bool))
        masks = {}
        for row in sorted(range(len(boxes)), key=lambda row: _depth(boxes[row])):
            box = boxes[row]
            x, y, columns, rows = map(int, box.xywh)
            strip = np.zeros((columns, height), bool)
            strip[:, y : y + rows] = box.bitmap().T
            if self.has_tracks:
                covered = taken[box.unit, box.frame][x : x + columns]
                strip &= ~covered
                covered |= strip
            edges = x * height + np.flatnonzero(np.diff(strip.ravel(), prepend=False, append=False))
            masks[row] = {"size": [height, width], "counts": np.diff(edges, prepend=0, append=width * height).tolist()}
        return [masks[row] for row in range(len(boxes))]

    def _columns(self, boxes: Sequence[Box], tracked: bool) -> dict[str, Any]:
        units = [box.unit for box in boxes]
        columns: dict[str, Any] = {"labels": [box.label for box in boxes]}
        if self.has_sequences:
            tracks = [box.track for box in boxes] if tracked else None
            columns |= {"sequences": units, "frames": [box.frame for box in boxes], "track_ids": tracks}
        else:
            columns["image_ids"] = units
        if self.has_masks:
            return columns | {"masks": self.run_lengths(boxes)}
        if self.kind == "poses":
            columns["keypoints"] = [box.pose() for box in boxes]
        return columns | {"boxes": [box.xywh for box in boxes], "box_format": "xywh"}


def _other_than_default(struct: msgspec.Struct) -> dict[str, Any]:
    values = msgspec.structs.asdict(struct)
    return {
        each.name: values[each.name] for each in msgspec.structs.fields(struct) if values[each.name] != each.default
    }


def _depth(box: Box) -> tuple[object, ...]:
    return box.xywh[2] * box.xywh[3], box.xywh
