"""COCO's constants, and the options that replace them."""

from typing import Annotated, Literal

import msgspec
import numpy as np

from deteval.data.arrays import Bytes, Floats
from deteval.errors import InputError
from deteval.protocols.shared.box_inputs import BoxInputOptions
from deteval.protocols.shared.options import IouThreshold, Names, distinct_keys, require_finite_threshold

# These exact doubles matter: the ninth is 0.8999999999999999, and i * 0.01 is not always i / 100.
IOU_THRESHOLDS = tuple(np.linspace(0.5, 0.95, 10).tolist())
RECALL_LEVELS = np.arange(101, dtype=np.float64) * 0.01
SIZES = {"s": "small", "m": "medium", "l": "large"}
BAND = {"s": 1, "m": 2, "l": 3}
# For nose, eyes, ears, shoulders, elbows, wrists, hips, knees and ankles. The division gives pycocotools' doubles.
PERSON_SIGMAS = tuple((np.repeat([0.26, 0.25, 0.35, 0.79, 0.72, 0.62, 1.07, 0.87, 0.89], [1] + 8 * [2]) / 10).tolist())

_Sigma = Annotated[float, msgspec.Meta(ge=1e-9, le=1e9)]
_Cap = Annotated[int, msgspec.Meta(ge=1, lt=2**31)]


class CocoOptions(BoxInputOptions, kw_only=True):
    iou_type: Literal["bbox", "segm", "keypoints"] = "bbox"
    iou_thresholds: IouThreshold | Annotated[tuple[IouThreshold, ...], msgspec.Meta(min_length=1, max_length=100)] = (
        IOU_THRESHOLDS
    )
    max_detections: _Cap | Annotated[tuple[_Cap, ...], msgspec.Meta(min_length=1, max_length=10)] | None = None
    classes: Names | None = None
    class_agnostic: bool = False
    keypoint_sigmas: Annotated[tuple[_Sigma, ...], msgspec.Meta(min_length=1)] | None = None
    score_threshold: float = 0.5
    f1_iou_threshold: IouThreshold = 0.5

    def __post_init__(self) -> None:
        # Two spellings of one setting must give one signature.
        self.iou_thresholds, self.max_detections = self.thresholds, self.caps
        self.classes = distinct_keys(self.classes)
        if self.keypoint_sigmas is not None and self.iou_type != "keypoints":
            raise InputError("The option keypoint_sigmas of coco has no effect without iou_type='keypoints'.")
        if len(self.sigmas) == len(PERSON_SIGMAS) and np.allclose(self.sigmas, PERSON_SIGMAS, rtol=1e-15, atol=0):
            self.keypoint_sigmas = None
        require_finite_threshold(self.score_threshold, "coco")

    @property
    def thresholds(self) -> tuple[float, ...]:
        given = self.iou_thresholds
        return tuple(sorted(set(given))) if isinstance(given, tuple) else (given,)

    @property
    def caps(self) -> tuple[int, ...]:
        given = self.max_detections or (20 if self.iou_type == "keypoints" else 100)
        caps = tuple(sorted(set(given) if isinstance(given, tuple) else {1, min(10, given), given}))
        return caps[-1:] if self.iou_type == "keypoints" else caps

    @property
    def measure(self) -> str:
        return "OKS" if self.iou_type == "keypoints" else "IoU"

    @property
    def sigmas(self) -> tuple[float, ...]:
        return self.keypoint_sigmas or PERSON_SIGMAS

    @property
    def sizes(self) -> dict[str, str]:
        """Those that are reported. COCO labels no keypoints on small people."""
        return {size: name for size, name in SIZES.items() if (size, self.iou_type) != ("s", "keypoints")}


def size_bands(area: Floats) -> Bytes:
    """Bits 0 to 3: all, small, medium, large. Both ends of a range count, so an area can be in two."""
    within = area <= 1e10
    bands: Bytes = within.view(np.uint8) + 2 * (area <= 32**2).view(np.uint8)
    bands += 4 * ((area >= 32**2) & (area <= 96**2)).view(np.uint8)
    bands += 8 * ((area >= 96**2) & within).view(np.uint8)
    return bands
