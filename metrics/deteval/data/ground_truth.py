"""The objects that a model should find."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from deteval.data import columns
from deteval.data.arrays import Array, Floats, Indices, Integers
from deteval.data.catalog import Classes, Units
from deteval.data.image_lists import ImageList
from deteval.data.keys import Key, KeyColumn
from deteval.data.listing import list_classes, list_units
from deteval.data.masks import Masks
from deteval.data.shapes import MaskLike, Shapes, UnreadShapes
from deteval.data.source import Source
from deteval.data.tables import TRUE_COLUMNS, from_columns
from deteval.errors import InputError, counted
from deteval.files import PathLike

_RATIOS = ("vis_ratios", "inst_vis_ratios", "env_occl_ratios", "crowd_occl_ratios")
_PER_OBJECT = ("areas", "crowd", "ignore", "difficult", "heights", *_RATIOS)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GroundTruth:
    """One row per object, in the order given. Make one with `read` or a `from_` method.

    `unit` and `label` are positions in `units` and `classes`. `extras` holds the columns that only some
    protocols read, such as `area` and `crowd`.
    """

    source: Source
    units: Units
    classes: Classes
    unit: Indices
    label: Indices | None
    boxes: Floats
    frame: Integers | None = None
    track: KeyColumn | None = None
    masks: Masks | None = None
    keypoints: Floats | None = None  # by row and keypoint: x, y and a flag
    unread: UnreadShapes | None = None
    box_format: str = "xywh"  # as the boxes were given; `boxes` is always xywh
    extras: Mapping[str, Array] = field(default_factory=dict)
    warnings: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.boxes)

    def __repr__(self) -> str:
        return f"<GroundTruth of {counted(len(self), 'box')} in {counted(len(self.units), self.units.kind)}>"

    @staticmethod
    def read(path: PathLike, *, format: str, **settings: Any) -> "GroundTruth":
        """Reads a file or folder. Formats are named like the protocols, and some take settings."""
        from deteval import formats

        return formats.read_ground_truth(Path(path), format, **settings)

    @classmethod
    def from_arrays(
        cls,
        *,
        boxes: ArrayLike | None = None,
        box_format: columns.BoxFormat | None = None,
        masks: MaskLike | None = None,
        keypoints: ArrayLike | None = None,
        image_ids: ArrayLike | None = None,
        labels: ArrayLike | None = None,
        sequences: ArrayLike | None = None,
        frames: ArrayLike | None = None,
        track_ids: ArrayLike | None = None,
        areas: ArrayLike | None = None,
        crowd: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        difficult: ArrayLike | None = None,
        heights: ArrayLike | None = None,
        vis_ratios: ArrayLike | None = None,
        inst_vis_ratios: ArrayLike | None = None,
        env_occl_ratios: ArrayLike | None = None,
        crowd_occl_ratios: ArrayLike | None = None,
        images: Iterable[Key] | None = None,
        sequence_lengths: Mapping[Any, int] | None = None,
        classes: Mapping[Any, str] | Iterable[Key] | None = None,
        attributes: Mapping[Any, Mapping[str, object]] | None = None,
        source: Source | None = None,
    ) -> "GroundTruth":
        """Takes one entry per box, placed by `image_ids` or by `sequences`, `frames` and `track_ids`.

        `masks` and `keypoints` are as for `Predictions`; a keypoint whose flag is 0 is not labelled.
        `areas` and `crowd` are COCO's, `difficult` is VOC's, and `heights` and the ratios are the pedestrian
        benchmark's. `ignore` marks its ignore regions, and the rows that MOTChallenge does not consider.
        `images`, `sequence_lengths` and `classes` list everything, also what has no objects. `classes` maps
        ids to names, or lists ids, or lists names whose ids are then their positions. `attributes` maps an
        image id or sequence to its `file_name`, `width`, `height` and anything else to slice by.
        `source` is what messages call the rows.
        """
        source = source or Source("GroundTruth.from_arrays")
        unit, frame, track = columns.place_columns(source, image_ids, sequences, frames, track_ids)
        label = None if labels is None else columns.key_column(labels, "labels", "label", source)
        if keypoints is not None and boxes is None and masks is None:
            raise InputError(f"{source.name}: keypoints are judged by the size of their object: also pass boxes=.")
        shapes = Shapes.of(boxes, box_format, masks, keypoints, source)
        xywh = shapes.boxes
        flags = _given_columns(source, crowd=crowd, ignore=ignore, difficult=difficult)
        measures = _given_columns(
            source,
            areas=areas,
            heights=heights,
            vis_ratios=vis_ratios,
            inst_vis_ratios=inst_vis_ratios,
            env_occl_ratios=env_occl_ratios,
            crowd_occl_ratios=crowd_occl_ratios,
        )
        place = {"image_ids" if frame is None else "sequences": unit}
        columns.require_equal_lengths(
            source, boxes=xywh, labels=label, frames=frame, track_ids=track, **place, **flags, **measures
        )
        columns.inverted_boxes(xywh, str(box_format), source)
        extras: dict[str, Array] = {name: values != 0 for name, values in flags.items()}
        for name, values in measures.items():
            source.refuse(values < 0, lambda row: "a measure is negative", f"Check `{name}`.")
            extras[name.removesuffix("s")] = values
        if shapes.masks is not None:
            extras.setdefault("area", shapes.masks.areas)

        units = list_units("image" if frame is None else "sequence", unit, images, sequence_lengths, attributes, source)
        known = list_classes(label, classes, source)
        return cls(
            source=source,
            units=units,
            classes=known,
            unit=units.index(unit, source, f"Add it to `{'images' if frame is None else 'sequence_lengths'}`."),
            label=None if label is None else known.index(label, source, "Add it to `classes`."),
            boxes=xywh,
            box_format=box_format if box_format and boxes is not None else "xywh",
            frame=frame,
            track=track,
            masks=shapes.masks,
            keypoints=shapes.keypoints,
            extras=extras,
        )

    @classmethod
    def from_images(
        cls,
        targets: Iterable[Any],
        *,
        box_format: columns.BoxFormat | None = None,
        image_ids: ArrayLike | None = None,
        sequences: ArrayLike | None = None,
        frames: ArrayLike | None = None,
        sequence_lengths: Mapping[Any, int] | None = None,
        classes: Mapping[Any, str] | Iterable[Key] | None = None,
        attributes: Mapping[Any, Mapping[str, object]] | None = None,
    ) -> "GroundTruth":
        """Takes what `Predictions.from_images` takes. Every entry counts, also one without objects.

        A dict may have `iscrowd`, `area` and the other columns of `from_arrays`, whose last three arguments these are.
        """
        listed = ImageList("GroundTruth.from_images", targets, _PER_OBJECT, box_format, image_ids, sequences, frames)
        details = {key: {"height": height, "width": width} for key, (height, width) in listed.sizes.items()}
        truth = cls.from_arrays(
            **listed.arguments,
            sequence_lengths=sequence_lengths,
            classes=listed.class_names or None if classes is None else classes,
            attributes=details | {key: {**details.get(key, {}), **own} for key, own in (attributes or {}).items()},
        )
        return replace(truth, unread=listed.unusable, warnings=listed.warnings)

    @classmethod
    def from_table(cls, table: Any, *, box_format: columns.BoxFormat, **arguments: Any) -> "GroundTruth":
        """As `Predictions.from_table`. An image without objects has no row, so list all of them in `images`."""
        given, source = arguments | {"box_format": box_format}, Source("GroundTruth.from_table")
        return from_columns(cls.from_arrays, table, TRUE_COLUMNS, given, source)

    def flags(self, name: str) -> Array:
        """An optional yes-or-no column; no where it was not given."""
        return self.extras[name] if name in self.extras else np.zeros(len(self), bool)


def _given_columns(source: Source, **given: ArrayLike | None) -> dict[str, Floats]:
    return {
        name: columns.finite_column(values, name, f"value of `{name}`", source)
        for name, values in given.items()
        if values is not None
    }
