"""The options of Pascal VOC."""

from deteval.errors import InputError
from deteval.protocols.shared.box_inputs import BoxInputOptions
from deteval.protocols.shared.options import IouThreshold, Names, distinct_keys, require_finite_threshold


class VocOptions(BoxInputOptions, kw_only=True):
    interpolation: str | int = "all"
    iou_threshold: IouThreshold = 0.5
    classes: Names | None = None
    score_threshold: float = 0.5

    def __post_init__(self) -> None:
        # Two spellings of one setting must give one signature.
        self.interpolation = str(self.interpolation)
        self.classes = distinct_keys(self.classes)
        if self.interpolation not in ("all", "11"):
            raise InputError(
                f"The option interpolation={self.interpolation!r} of voc: choose 'all' (VOC 2010 and later) or '11' "
                "(VOC 2007)."
            )
        require_finite_threshold(self.score_threshold, "voc")
