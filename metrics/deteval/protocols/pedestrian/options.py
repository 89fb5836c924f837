"""The named settings, and the thresholds of matching and of the error categories."""

import math
from typing import Annotated, NamedTuple

import msgspec

from deteval.errors import InputError
from deteval.protocols.base import ClassMapOptions
from deteval.protocols.shared.options import IouThreshold, require_finite_threshold

# Both ends count. None leaves the upper end open.
Range = tuple[float, float | None]
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Setting(NamedTuple):
    """The pedestrians that count."""

    height: Range
    visibility: Range

    def __str__(self) -> str:
        return f"height {_span(self.height)}, visibility {_span(self.visibility)}"


SETTINGS = {
    "reasonable": Setting((50, None), (0.65, None)),
    "reasonable_small": Setting((50, 75), (0.65, None)),
    "heavy": Setting((50, None), (0.2, 0.65)),
    "all": Setting((20, None), (0.2, None)),
    "all_50": Setting((50, None), (0, None)),
    "all_50_visible": Setting((50, None), (0.2, None)),
}


class PedestrianOptions(ClassMapOptions, kw_only=True):
    setting: str | int | float = "reasonable"  # a number gets this far only to be refused with the list of names
    height_range: Range | None = None
    visibility_range: Range | None = None
    iou_threshold: IouThreshold = 0.5
    visible_threshold: _Share = 0.6
    env_threshold: _Share = 0.7
    crowd_threshold: _Share = 0.5
    ambiguity_factor: _Share = 0.75
    foreground_height: Annotated[float, msgspec.Meta(ge=0, le=1e15)] = 190.0
    center_offset: Annotated[float, msgspec.Meta(ge=0, le=1e3)] = 0.2
    localization_iou: _Share = 0.25
    share_matches: bool = True
    score_threshold: float | None = None

    def __post_init__(self) -> None:
        if self.setting not in SETTINGS:
            listed = "".join(f"\n  {name:<17}{ranges}" for name, ranges in SETTINGS.items())
            raise InputError(
                f"The option setting={self.setting!r} of pedestrian must be one of these names. Numbers are not "
                f"taken, as tools disagree on what they mean.{listed}"
            )
        named = SETTINGS[str(self.setting)]
        self.height_range = _custom("height_range", self.height_range, named.height, math.inf)
        self.visibility_range = _custom("visibility_range", self.visibility_range, named.visibility, 1)
        require_finite_threshold(self.score_threshold, "pedestrian")

    @property
    def ranges(self) -> Setting:
        named = SETTINGS[str(self.setting)]
        return Setting(self.height_range or named.height, self.visibility_range or named.visibility)

    @property
    def setting_name(self) -> str:
        return "custom" if self.height_range or self.visibility_range else str(self.setting)


def ends(span: Range) -> tuple[float, float]:
    return span[0], math.inf if span[1] is None else span[1]


def _custom(option: str, given: Range | None, named: Range, greatest: float) -> Range | None:
    """Two spellings of one range must give one signature."""
    if given is None:
        return None
    low, high = ends(given)
    if not (0 <= low <= high and math.isfinite(low) and (high <= greatest or (high == math.inf and low <= greatest))):
        fractions = " Visibility is a fraction." if greatest == 1 else ""
        raise InputError(
            f"The option {option}={list(given)} of pedestrian must be [least, most], from 0 up, with null or None "
            f"for no upper end.{fractions}"
        )
    span = (low, None if high == math.inf else high)
    return None if span == named else span


def _span(span: Range) -> str:
    return f">= {span[0]:g}" if span[1] is None else f"{span[0]:g} to {span[1]:g}"
