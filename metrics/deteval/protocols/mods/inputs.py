"""Checks the two inputs against each other, and keeps the sequences that are scored."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from deteval.data.arrays import Array, Floats, Indices
from deteval.data.catalog import Units
from deteval.data.digest import digest
from deteval.data.ground_truth import GroundTruth
from deteval.data.image_lists import ImageListSource
from deteval.data.keys import Key, KeyColumn, ascending
from deteval.data.outcomes import NEARBY
from deteval.data.predictions import Predictions
from deteval.errors import InputError, counted, some
from deteval.formats.mods_dataset import ModsGroundTruth, ModsPredictions, Recording, image_id
from deteval.kernels.ordering import order_by_group
from deteval.kernels.overlap import overlapping_pairs
from deteval.kernels.pairs import Pairs
from deteval.protocols.mods.options import ModsOptions
from deteval.protocols.shared import plausibility
from deteval.protocols.shared.labels import labels_of


@dataclass(frozen=True, eq=False)
class Scene:
    """The ground truth of the scored sequences, and their detections by frame and then in the order given."""

    truth: ModsGroundTruth
    unit: Indices
    label: Indices
    boxes: Floats

    @cached_property
    def pairs(self) -> Pairs:
        return self.overlaps(self.truth.boxes, self.truth.unit)

    def overlaps(self, boxes: Floats, unit: Indices) -> Pairs:
        """Of the detections with other boxes of their frames."""
        return overlapping_pairs(self.boxes, self.unit, boxes, unit, len(self.truth.units), floor=NEARBY)


def scene_of(
    truth: GroundTruth, predictions: Predictions, label: Indices, options: ModsOptions, warnings: list[str]
) -> Scene:
    whole = with_geometry(truth)
    scored = with_image_sizes(selected(whole, options))
    images = by_image(whole, predictions).unit
    if isinstance(predictions, ModsPredictions):
        _require_same_frames(scored, predictions, others_allowed=options.selection is not None)
    else:
        place = whole.units.index(images, predictions.source)
        plausibility.refuse_images_added_twice(whole, predictions, place, label)
    unit = images.translate([scored.units.position.get(key, -1) for key in images.keys])
    rows = np.flatnonzero(unit >= 0)
    rows = rows[order_by_group(unit[rows], len(scored.units))[0]]

    warnings += plausibility.box_warnings(scored, predictions, unit)
    if predictions.scores is not None and ((np.diff(predictions.scores[rows]) > 0) & (np.diff(unit[rows]) == 0)).any():
        warnings.append(
            f"{predictions.source.name}: MODS reads no scores, and takes a frame's detections in the order given. "
            "These are not in the order of their scores; put the most confident first."
        )
    return Scene(scored, unit[rows], label[rows], predictions.boxes[rows])


def with_geometry(truth: GroundTruth) -> ModsGroundTruth:
    if not isinstance(truth, ModsGroundTruth):
        raise InputError(
            f"{truth.source.name}: MODS needs water edges, IMU readings and a calibration, which this ground truth "
            "lacks. Read it with GroundTruth.read('mods.json', format='mods')."
        )
    if not len(truth.units):
        raise InputError(f"{truth.source.name}: the data set lists no frame.")
    return truth


def selected(truth: ModsGroundTruth, options: ModsOptions) -> ModsGroundTruth:
    if options.selection is None:
        return truth
    wanted, known = set(options.selection), [recording.id for recording in truth.recordings]
    if unknown := wanted.difference(known):
        raise InputError(
            f"The option `sequences` names {some(sorted(unknown, key=ascending))}, which {truth.source.name} does "
            f"not list. Its sequence ids are {some(known, 10)}."
        )
    keep = np.repeat([key in wanted for key in known], [len(recording.frames) for recording in truth.recordings])
    if not keep.any():
        raise InputError(f"{truth.source.name}: the sequences {some(options.selection)} have no frame.")
    rows = keep[truth.unit]
    return replace(
        truth,
        units=truth.units.select(np.flatnonzero(keep).tolist()),
        unit=(np.cumsum(keep, dtype=np.int32) - 1)[truth.unit[rows]],
        label=labels_of(truth)[rows],
        boxes=truth.boxes[rows],
        extras={name: column[rows] for name, column in truth.extras.items()},
        recordings=[recording for recording in truth.recordings if recording.id in wanted],
    )


def content_digest(truth: ModsGroundTruth) -> str:
    """The order of the obstacles is part of it, since that decides ties and, in the challenge, much else."""
    state = hashlib.sha256()
    arrays: list[Array | None] = [truth.unit, truth.label, truth.boxes, *truth.extras.values()]
    for each in truth.recordings:
        arrays += [each.roll, each.pitch, each.exhaustive, each.negatives, each.negative_starts, each.static_mask]
        arrays += [each.land.of_frame, each.land.starts, each.land.vertices]
    for values in arrays:
        if values is not None:
            # Adding zero makes -0.0 and 0.0 one value.
            state.update(np.ascontiguousarray(values + False, values.dtype.newbyteorder("<")).tobytes())
    shapes = [None if values is None else values.shape for values in arrays]
    return digest(truth.units.ids, [each.camera for each in truth.recordings], shapes, state.hexdigest())


def with_image_sizes(truth: ModsGroundTruth) -> ModsGroundTruth:
    sizes = []
    for recording in truth.recordings:
        sizes += [{"width": recording.camera.width, "height": recording.camera.height}] * len(recording.frames)
    attributes = [{**own, **size} for own, size in zip(truth.units.attributes, sizes, strict=True)]
    return replace(truth, units=Units(truth.units.kind, truth.units.ids, attributes))


def _require_same_frames(truth: ModsGroundTruth, predictions: ModsPredictions, *, others_allowed: bool) -> None:
    """A detector that stops early must not be scored on the frames that it finished."""
    listed, name = predictions.frames_listed, predictions.source.name
    recordings = [each for each in truth.recordings if each.id in listed or not predictions.is_partial]
    expected = [recording.id for recording in recordings]
    if difference := _difference(
        "sequence", expected, [key for key in listed if key in expected or not others_allowed]
    ):
        raise InputError(
            f"{name}: {difference}. Results list every sequence of {truth.source.name}; the option `sequences` "
            "scores some alone."
        )
    for recording in recordings:
        if difference := _difference("frame", recording.frames, listed[recording.id]):
            raise InputError(
                f"{name}, sequence {recording.id} ({recording.name}): {difference}. List all its "
                f"{counted(len(recording.frames), 'frame')} in the data set's order, those without detections too."
            )


def _difference(noun: str, expected: Sequence[Key], given: Sequence[Key]) -> str:
    if expected == given:
        return ""
    missing, unknown = (
        sorted(set(one) - set(other), key=ascending) for one, other in ((expected, given), (given, expected))
    )
    faults = [
        f"{verb} {counted(len(keys), noun)}: {some(keys)}"
        for verb, keys in {"it omits": missing, "the data set does not have": unknown}.items()
        if keys
    ]
    if faults:
        return "; ".join(faults)
    wanted, found = next(pair for pair in zip(expected, given, strict=True) if pair[0] != pair[1])
    return f"the {noun} {found!r} stands where the data set has {wanted!r}"


def by_image(truth: ModsGroundTruth, predictions: Predictions) -> Predictions:
    """With the frames' own ids in place of sequences and frame numbers."""
    if isinstance(predictions, ModsPredictions):
        return predictions
    images, source = predictions.unit, predictions.source
    if predictions.frame is not None:
        sequences = _sequence_ids(truth.recordings)
        ids = [sequences.get(key, key) for key in images.keys]
        places = zip(images.codes.tolist(), predictions.frame.tolist(), strict=True)
        images = KeyColumn.of([image_id(ids[code], frame) for code, frame in places], "frame", source)
    mend = "Give sequences= and frames= as the data set numbers them, or image_ids= such as '3/17' for both."
    truth.units.index(images, source, mend)
    if predictions.is_partial and isinstance(source, ImageListSource) and source.frames is not None:
        # A batch also holds its frames without detections.
        sequences, entries = _sequence_ids(truth.recordings), zip(source.ids, source.frames.tolist(), strict=True)
        listed = (image_id(sequences.get(key, key), frame) for key, frame in entries)
        images = KeyColumn(list(dict.fromkeys([*images.keys, *listed])), images.codes)
    return replace(predictions, unit=images, frame=None)


def _sequence_ids(recordings: Sequence[Recording]) -> dict[Key, Key]:
    """By name, where only one sequence has that name."""
    names = [recording.name for recording in recordings]
    return {recording.name: recording.id for recording in recordings if names.count(recording.name) == 1}
