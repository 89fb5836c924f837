"""What a model found."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from deteval.data import columns
from deteval.data.arrays import Array, Floats, Integers
from deteval.data.image_lists import ImageList
from deteval.data.keys import KeyColumn
from deteval.data.masks import Masks
from deteval.data.shapes import MaskLike, Shapes, UnreadShapes
from deteval.data.source import Source
from deteval.data.tables import PREDICTED_COLUMNS, from_columns
from deteval.errors import counted
from deteval.files import PathLike

# A motion model now and then shrinks a box through zero; a mistaken box format does it to most.
INVERTED_SHARE_OF_TRACKS = 0.5


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Predictions:
    """One row per detection, in the order given. Make one with `read` or a `from_` method.

    Ids are kept as given, since only a ground truth can say what they mean. With `file_per_unit`, the keys
    of `unit` name every file that was found, empty ones too.
    """

    source: Source
    unit: KeyColumn
    label: KeyColumn | None
    boxes: Floats
    scores: Floats | None
    frame: Integers | None = None
    track: KeyColumn | None = None
    masks: Masks | None = None
    keypoints: Floats | None = None  # by row and keypoint: x, y and a flag
    unread: UnreadShapes | None = None
    file_per_unit: bool = False
    is_partial: bool = False  # a batch, from which the other images or sequences may be absent
    box_format: str = "xywh"  # as the boxes were given; `boxes` is always xywh
    class_names: Mapping[int, str] | None = None  # what the detector itself calls its class numbers
    extras: Mapping[str, Array] = field(default_factory=dict)
    warnings: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.boxes)

    def __repr__(self) -> str:
        return f"<Predictions of {counted(len(self), 'box')}>"

    @staticmethod
    def read(path: PathLike, *, format: str, **settings: Any) -> "Predictions":
        """Reads a file or folder. Formats are named like the protocols, and some take settings."""
        from deteval import formats

        return formats.read_predictions(Path(path), format, **settings)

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
        scores: ArrayLike | None = None,
        sequences: ArrayLike | None = None,
        frames: ArrayLike | None = None,
        track_ids: ArrayLike | None = None,
        source: Source | None = None,
    ) -> "Predictions":
        """Takes one entry per box, placed by `image_ids` or by `sequences`, `frames` and `track_ids`.

        A mask is a boolean array of the image's size, COCO's RLE `{"size": [height, width], "counts": ...}` or
        `{"size": [height, width], "polygons": rings}`. `keypoints` has the shape (rows, keypoints, 2 or 3). With
        either, `boxes` may be left out. Labels are class ids or names. The arrays are copied and never changed.
        `source` is what messages call the rows.
        """
        source = source or Source("Predictions.from_arrays")
        unit, frame, track = columns.place_columns(source, image_ids, sequences, frames, track_ids)
        label = None if labels is None else columns.key_column(labels, "labels", "label", source)
        score = None if scores is None else columns.finite_column(scores, "scores", "score", source)
        shapes = Shapes.of(boxes, box_format, masks, keypoints, source)
        xywh = shapes.boxes
        place = {"image_ids" if frame is None else "sequences": unit}
        columns.require_equal_lengths(
            source, boxes=xywh, labels=label, scores=score, frames=frame, track_ids=track, **place
        )
        tolerated = 0.0 if track is None else INVERTED_SHARE_OF_TRACKS
        warnings = columns.inverted_boxes(xywh, str(box_format), source, tolerated_share=tolerated)
        return cls(
            source=source,
            unit=unit,
            label=label,
            boxes=xywh,
            box_format=box_format if box_format and boxes is not None else "xywh",
            scores=score,
            frame=frame,
            track=track,
            masks=shapes.masks,
            keypoints=shapes.keypoints,
            extras={"area": shapes.masks.areas} if boxes is None and shapes.masks is not None else {},
            warnings=warnings,
        )

    @classmethod
    def from_images(
        cls,
        outputs: Iterable[Any],
        *,
        box_format: columns.BoxFormat | None = None,
        image_ids: ArrayLike | None = None,
        sequences: ArrayLike | None = None,
        frames: ArrayLike | None = None,
    ) -> "Predictions":
        """Takes an entry for each image or frame: a dict, supervision's Detections, Ultralytics' Results or None.

        `image_ids`, or `sequences` and `frames`, have one value for each entry; or `outputs` maps ids to entries.
        Without ids the entries go by their own `image_id` or file name, or else by their position in the list that
        `GroundTruth.from_images` was given. Dicts need `box_format`.
        """
        listed = ImageList("Predictions.from_images", outputs, ("scores",), box_format, image_ids, sequences, frames)
        made = cls.from_arrays(**listed.arguments)
        warnings = [*made.warnings, *listed.warnings]
        return replace(made, unread=listed.unusable, class_names=listed.class_names, warnings=warnings)

    @classmethod
    def from_table(cls, table: Any, *, box_format: columns.BoxFormat, **arguments: Any) -> "Predictions":
        """Takes a data frame or a dict of columns, with a row for each box.

        The arguments are those of `from_arrays`, as names of columns; `boxes` is one name or four. Columns under
        their usual names need not be named.
        """
        given, source = arguments | {"box_format": box_format}, Source("Predictions.from_table")
        return from_columns(cls.from_arrays, table, PREDICTED_COLUMNS, given, source)
