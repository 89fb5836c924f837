"""A curve as plain numbers. The core plots nothing."""

from dataclasses import dataclass

from deteval.data.arrays import Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Curve:
    title: str
    x_label: str
    y_label: str
    x: Floats
    y: Floats
    log_x: bool = False
    log_y: bool = False
