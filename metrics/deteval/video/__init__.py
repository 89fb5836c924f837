"""Tools around the `video` protocol: a view into a data set, and the experiments of the VmAP paper."""

from deteval.video.bias import BIASES, BiasStep, BiasSweep, sweep_biases
from deteval.video.criteria import CriteriaRow, compare_criteria
from deteval.video.dataset import VideoDataset
from deteval.video.selections import SELECTIONS, Selection, SelectionRow, evaluate_selections
from deteval.video.view import Detection, Frame, TrueBox, VideoObject, VideoView

__all__ = [
    "BIASES",
    "SELECTIONS",
    "BiasStep",
    "BiasSweep",
    "CriteriaRow",
    "Detection",
    "Frame",
    "Selection",
    "SelectionRow",
    "TrueBox",
    "VideoDataset",
    "VideoObject",
    "VideoView",
    "compare_criteria",
    "evaluate_selections",
    "sweep_biases",
]
