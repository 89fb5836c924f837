"""Joins a list with one entry for each image or frame into the columns that `from_arrays` takes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Literal

import numpy as np

from deteval.data import columns
from deteval.data.arrays import Array, Integers
from deteval.data.keys import Key, KeyColumn, learn_class_names, repeated
from deteval.data.masks import Masks
from deteval.data.outputs import SHAPES, Output, read_output
from deteval.data.shapes import UnusableShapes, keypoint_column, mask_column
from deteval.data.source import Source
from deteval.errors import InputError, counted, some
from deteval.kernels.pairs import starts_of

# A mask of probabilities is cut here, as torchvision's own evaluation does.
MASK_THRESHOLD = 0.5
Naming = Literal["id", "file name", "position"]


@dataclass(frozen=True, eq=False, kw_only=True)
class ImageListSource(Source):
    naming: Naming
    ids: Sequence[Key]  # of each entry's image or sequence
    frames: Integers | None
    starts: Integers

    def locate(self, row: int) -> str:
        entry = int(np.searchsorted(self.starts, row, "right")) - 1
        return f"{self.entry(entry)}, {self.record} {row - self.starts[entry]}"

    def entry(self, index: int) -> str:
        if self.frames is not None:
            return f"{self.name}, frame {self.frames[index]} of {self.ids[index]!r}"
        return f"{self.name}, " + (f"entry {index}" if self.naming == "position" else f"image {self.ids[index]!r}")


class ImageList:
    """`arguments` go to `from_arrays`; the rest is what it has no argument for."""

    def __init__(
        self,
        name: str,
        given: Any,
        wanted: tuple[str, ...],
        box_format: Any,
        image_ids: Any,
        sequences: Any,
        frames: Any,
    ) -> None:
        if isinstance(given, Mapping) and image_ids is None and frames is None and not given.keys() & set(SHAPES):
            image_ids, given = list(given), given.values()
        if isinstance(given, Mapping | str) or hasattr(given, "xyxy") or not isinstance(given, Iterable):
            raise InputError(f"{name}: expected a list with an entry for each image, not a {type(given).__name__}.")
        wanted = (*SHAPES, "labels", *wanted, *(() if frames is None else ("track_ids",)))
        self.class_names: dict[int, str] = {}
        self.unusable: UnusableShapes | None = None
        # One entry at a time, so that a generator's masks and device memory are not all held at once.
        places = (f"{name}, entry {index}" for index in count())
        outputs = [
            self._on_host(read_output(entry, wanted, place), wanted, Source(place))
            for entry, place in zip(given, places, strict=False)
        ]
        untracked = _clear_untracked(outputs)
        counts = np.array([len(next(iter(output.columns.values()), ())) for output in outputs], np.int64)
        naming, unit, frame = _places(outputs, image_ids, sequences, frames, Source(name))
        ids = [unit.keys[code] for code in unit.codes.tolist()]
        self.source = ImageListSource(name, naming=naming, ids=ids, frames=frame, starts=starts_of(counts))
        self.warnings = [
            f"{self.source.entry(index)}: the boxes have no track ids, so the tracker followed none of them. They are "
            f"left out, in {counted(len(untracked), 'frame')}."
            for index in untracked[:1]
        ]
        self.sizes = {key: output.size for key, output in zip(ids, outputs, strict=True) if output.size}
        self.unit = KeyColumn(unit.keys, np.repeat(unit.codes, counts))
        self.arguments: dict[str, Any] = {
            "source": self.source,
            "box_format": _box_format(outputs, box_format, name),
            **({"image_ids": self.unit} if frame is None else {"sequences": self.unit, "frames": frame.repeat(counts)}),
            **{argument: self._joined(argument, outputs) for argument in wanted},
        }
        if not counts.any():
            self.arguments |= dict.fromkeys(["boxes", "labels", *{"track_ids"}.intersection(wanted)], ())

    def _on_host(self, output: Output, wanted: tuple[str, ...], source: Source) -> Output:
        """With checked copies of its columns, or with none if they have no rows."""
        if output.class_names.items() - self.class_names.items():
            learn_class_names(self.class_names, output.class_names, source.name)
        given = {name: values for name in wanted if (values := output.columns.get(name)) is not None}
        masks = given.pop("masks", None)
        found: dict[str, Any] = {name: _column(values, name, source) for name, values in given.items()}
        if masks is not None and self.unusable is None:
            try:
                found["masks"] = _masks(masks, output.size, source)
            except InputError as error:
                if "boxes" not in found:
                    raise
                self.unusable = UnusableShapes(str(error))
        columns.require_equal_lengths(source, **found)
        image_id = None if output.image_id is None else _column(output.image_id, "image_id", source).tolist()
        return replace(output, columns={name: rows for name, rows in found.items() if len(rows)}, image_id=image_id)

    def _joined(self, argument: str, outputs: Sequence[Output]) -> Any:
        parts = [output.columns[argument] for output in outputs if argument in output.columns]
        if not parts or (argument == "masks" and self.unusable):
            return None
        lacking = [index for index, output in enumerate(outputs) if output.columns and argument not in output.columns]
        if lacking and argument in ("crowd", "ignore", "difficult"):
            parts = [
                output.columns.get(argument, np.zeros(rows))
                for output, rows in zip(outputs, np.diff(self.source.starts), strict=True)
            ]
        elif lacking:
            raise InputError(
                f"{self.source.entry(lacking[0])}: there are no `{argument}`, which other entries have. Give them for "
                "every box or for none. None stands for an image or frame with nothing to score."
            )
        if argument == "masks":
            return Masks.concatenate(parts)
        if len(shapes := {part.shape[1:] for part in parts}) > 1:
            raise InputError(f"{self.source.name}: the rows of `{argument}` differ in shape: {some(sorted(shapes))}.")
        # NumPy would make text of numbers that are joined with text, and floats of large unsigned ones.
        return np.concatenate(parts, dtype=object if len({part.dtype.kind for part in parts}) > 1 else None)


def _clear_untracked(outputs: list[Output]) -> list[int]:
    """Empties the frames that hold only a detector's boxes among a tracker's, and says which they were."""
    if not any("track_ids" in output.columns for output in outputs):
        return []
    untracked = [index for index, output in enumerate(outputs) if output.passed_by_tracker and output.columns]
    for index in untracked:
        outputs[index] = Output({})
    return untracked


def _column(values: Any, argument: str, source: Source) -> Array:
    if argument == "keypoints":
        return keypoint_column(values, source)
    if argument in ("labels", "track_ids", "image_id"):
        is_plain = isinstance(values, list | tuple) and set(map(type, values)) <= {int, str}
        array = columns.as_array(values, object if is_plain else None, argument, source)
    else:
        array = columns.as_array(values, np.float64, argument, source)
    if argument != "boxes":
        return columns.one_per_row(np.atleast_1d(array), argument, source).copy()
    return columns.four_per_row(array, source).copy()


def _masks(given: Any, size: tuple[int, int] | None, source: Source) -> Masks:
    if hasattr(given, "__array__") or hasattr(given, "__cuda_array_interface__"):
        given = columns.as_array(given, None, "masks", source)
        if given.dtype.kind == "f" and 0 <= given.min(initial=0) <= given.max(initial=0) <= 1:
            given = given > MASK_THRESHOLD
    masks = mask_column(given, source)
    if size is not None and (masks.sizes != size).any():
        raise InputError(
            f"{source.name}: the masks have the size of the network's input, not that of the image. Predict with "
            "retina_masks=True."
        )
    return masks


def _box_format(outputs: Sequence[Output], stated: str | None, name: str) -> str:
    formats = {output.box_format or stated for output in outputs if "boxes" in output.columns}
    if None in formats:
        raise InputError(
            f"{name}: a dict does not say what its boxes are. Pass box_format=, one of "
            f"{', '.join(columns.BOX_FORMATS)}. torchvision's models give xyxy."
        )
    known = sorted(filter(None, {*formats, stated}))
    if len(known) > 1:
        raise InputError(f"{name}: the boxes are said to be {' and '.join(known)}, by themselves or by box_format=.")
    return known[0] if known else "xywh"


def _places(
    outputs: Sequence[Output], image_ids: Any, sequences: Any, frames: Any, source: Source
) -> tuple[Naming, KeyColumn, Integers | None]:
    """The image, or the sequence and frame, of each entry."""
    naming: Naming = "id"
    if image_ids is None and sequences is None and frames is None:
        naming, image_ids = _own_ids(outputs, source)
    unit, frame, _ = columns.place_columns(source, image_ids, sequences, frames, None)
    for given in (unit, unit if frame is None else frame):
        if len(given) != len(outputs):
            raise InputError(
                f"{source.name}: the list has {len(outputs):,} entries, but {len(given):,} ids or frames were given. "
                "Give one for each entry, not for each box."
            )
    ids = [unit.keys[code] for code in unit.codes.tolist()]
    if twice := repeated(ids if frame is None else zip(ids, frame.tolist(), strict=True)):
        raise InputError(
            f"{source.name}: the list has {counted(len(twice), 'image' if frame is None else 'frame')} more than once: "
            f"{some(twice)}. A distributed sampler that pads its last batch does this. Keep one copy of each"
            + (", or tell them apart with image_ids=." if naming == "file name" else ".")
        )
    return naming, unit, frame


def _own_ids(outputs: Sequence[Output], source: Source) -> tuple[Naming, list[Any]]:
    if any(output.image_id is not None for output in outputs):
        for index, output in enumerate(outputs):
            if len(output.image_id or ()) != 1:
                raise InputError(f"{source.name}, entry {index}: expected one `image_id`, or image_ids= for all.")
        return "id", [output.image_id[0] for output in outputs]
    if outputs and all(output.file_name for output in outputs):
        return "file name", [output.file_name for output in outputs]
    return "position", list(range(len(outputs)))
