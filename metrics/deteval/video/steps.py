"""An evaluation in steps, for tools that repeat the later ones on changed inputs."""

import warnings

from deteval.data.arrays import Integers
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputWarning
from deteval.files import PathLike
from deteval.protocols.video import Video, digest_of
from deteval.protocols.video.columns import Inputs
from deteval.protocols.video.evidence import gather_evidence
from deteval.protocols.video.inputs import check_inputs
from deteval.protocols.video.options import VideoOptions
from deteval.results.result import Result
from deteval.results.signature import Signature
from deteval.trial import Trial, given_predictions, given_truth

PROTOCOL = Video()


def load_truth(ground_truth: GroundTruth | PathLike, options: VideoOptions) -> GroundTruth:
    return given_truth(PROTOCOL, options, ground_truth)


def load_inputs(
    truth: GroundTruth, predictions: Predictions | PathLike | None, options: VideoOptions, *, every_video: bool = False
) -> Inputs:
    """Checked, and not yet cut into sets."""
    if predictions is None:
        predictions = Predictions.from_arrays(sequences=[], frames=[], boxes=[], box_format="xywh")
    predictions = Trial(PROTOCOL, options, truth, given_predictions(PROTOCOL, options, truth, predictions)).paired()
    doubts = [*truth.warnings, *predictions.warnings]
    inputs = check_inputs(truth, predictions, options, doubts, every_video=every_video)
    for doubt in doubts:
        warnings.warn(doubt, InputWarning, stacklevel=3)
    return inputs


def score(inputs: Inputs, options: VideoOptions) -> Result:
    evidence = gather_evidence(inputs, options.iou_threshold)
    return Result.summarizing(evidence, Signature.of(PROTOCOL, options, digest_of(inputs)))


def video_length(inputs: Inputs, unit: int, *frames: Integers) -> int:
    """As the ground truth states it, or else up to the last of these frames."""
    stated = inputs.units.attributes[unit].get("length")
    return int(stated) if stated else 1 + max(int(column.max(initial=-1)) for column in frames)
