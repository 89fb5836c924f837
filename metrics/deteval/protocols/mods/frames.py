"""Finds the predictions' frames in the data set."""

from collections.abc import Sequence
from dataclasses import replace

from deteval.data.image_lists import ImageListSource
from deteval.data.keys import Key, KeyColumn, ascending
from deteval.data.predictions import Predictions
from deteval.errors import InputError, counted, some
from deteval.formats.mods_dataset import ModsGroundTruth, ModsPredictions, Recording, image_id


def require_same_frames(truth: ModsGroundTruth, predictions: ModsPredictions, *, others_allowed: bool) -> None:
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
