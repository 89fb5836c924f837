"""Checks the two inputs against each other, and keeps the sequences that are scored."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from deteval.data.arrays import Array, Floats, Indices
from deteval.data.catalog import Units
from deteval.data.digest import digest
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import ascending
from deteval.data.outcomes import NEARBY
from deteval.data.predictions import Predictions
from deteval.data.selection import true_units
from deteval.errors import InputError, some
from deteval.formats.mods_dataset import ModsGroundTruth, ModsPredictions
from deteval.kernels.ordering import order_by_group
from deteval.kernels.overlap import overlapping_pairs
from deteval.kernels.pairs import Pairs
from deteval.protocols.mods.frames import by_image, require_same_frames
from deteval.protocols.mods.options import ModsOptions
from deteval.protocols.shared import plausibility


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
        require_same_frames(scored, predictions, others_allowed=options.selection is not None)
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
    part = true_units(truth, truth.units.select(np.flatnonzero(keep).tolist()))
    assert isinstance(part, ModsGroundTruth)
    return replace(part, recordings=[recording for recording in truth.recordings if recording.id in wanted])


def truth_digest(truth: ModsGroundTruth) -> str:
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
