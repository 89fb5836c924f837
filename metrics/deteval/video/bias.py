"""Simulated detectors that favour some objects more and more, to see which metrics notice."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from deteval.data.arrays import Floats
from deteval.data.ground_truth import GroundTruth
from deteval.errors import InputError, InputWarning, some
from deteval.files import PathLike
from deteval.kernels.pairs import group_starts
from deteval.protocols.video.columns import Detections
from deteval.protocols.video.sets import with_sets
from deteval.video.candidates import candidates_of_video
from deteval.video.steps import PROTOCOL, load_inputs, load_truth, score

# A box is favoured if its value is above this. Speed is the mean length of its track's sets, so slow is favoured.
BIASES = {"contrast": 0.42, "illumination": 90.0, "hue": 60.0, "size": 0.04, "speed": 40.0}
PAPER_STEPS = ((0.5, 0.5), (0.4, 0.57), (0.3, 0.64), (0.2, 0.7), (0.1, 0.77), (0.05, 0.8), (0.0, 0.82))
UNBIASED = 0.5
LOWEST_PRECISION = 0.01


@dataclass(frozen=True)
class BiasStep:
    p_low: float  # the chance that a box is kept if it is not favoured
    p_high: float  # and if it is
    detections: int
    metrics: Mapping[str, float]


@dataclass(frozen=True)
class BiasSweep:
    bias: str
    favoured_share: float  # of the candidates
    steps: Sequence[BiasStep]


def sweep_biases(
    ground_truth: GroundTruth | PathLike,
    biases: Iterable[str] = tuple(BIASES),
    *,
    precision: float = 0.5,
    paper_steps: bool = False,
    seed: int = 0,
    **options: Any,
) -> list[BiasSweep]:
    """Scores a detector at seven strengths of each bias. `options` are the protocol's; three biases need `images`.

    `precision` is the share of true boxes among the candidates. `p_high` is chosen to keep the number of detections
    level on this data, unless `paper_steps` asks for the paper's values.
    """
    names = [biases] if isinstance(biases, str) else list(dict.fromkeys(biases))
    if not names or not BIASES.keys() >= set(names):
        raise InputError(f"The biases are {some(names)}; choose from {some(BIASES)}.")
    if not LOWEST_PRECISION <= precision <= 1 or seed < 0:
        raise InputError(
            f"`precision` runs from {LOWEST_PRECISION} to 1 and `seed` from 0, not {precision} and {seed}."
        )
    parsed = PROTOCOL.parse_options(options)
    inputs = with_sets(load_inputs(load_truth(ground_truth, parsed), None, parsed), parsed)
    if not len(inputs.objects):
        raise InputError("The ground truth has no objects for a detector to favour.")

    generator = np.random.default_rng(seed)
    videos = [
        candidates_of_video(
            inputs, inputs.objects.take(np.arange(first, stop)), names, precision, parsed.images, generator
        )
        for first, stop in pairwise(group_starts(inputs.objects.unit, len(inputs.units)))
        if stop > first
    ]
    candidates = Detections(*map(np.concatenate, zip(*(vars(found).values() for found, _ in videos), strict=True)))
    # Each box has its own draw, and keeps it through the steps, so that only the bias differs between them.
    draws = generator.random(len(candidates))

    def sweep(bias: str) -> BiasSweep:
        values = np.concatenate([own[bias] for _, own in videos])
        share = _favoured_share(bias, values)
        steps = []
        for p_low, p_paper in PAPER_STEPS:
            p_high = p_paper if paper_steps or not share else min(1.0, (UNBIASED - (1 - share) * p_low) / share)
            kept = draws < np.select([np.isnan(values), values > BIASES[bias]], [UNBIASED, p_high], p_low)
            result = score(replace(inputs, detections=candidates.take(kept)), parsed)
            steps.append(BiasStep(p_low, p_high, int(kept.sum()), result.metrics))
        return BiasSweep(bias, share, steps)

    return [sweep(bias) for bias in names]


def _favoured_share(bias: str, values: Floats) -> float:
    share = float((values > BIASES[bias]).sum() / max((~np.isnan(values)).sum(), 1))
    if share in (0, 1):
        warnings.warn(
            f"The {bias} bias favours {'every' if share else 'no'} box of this data, so its steps show no bias.",
            InputWarning,
            stacklevel=4,
        )
    return share
