"""RobMOTS's companion tools. Detections become a valid submission by `stp(non_overlap(threshold(detections)))`."""

from deteval.formats.robmots_writer import write_predictions
from deteval.tools.detections import threshold
from deteval.tools.images import masks_to_png
from deteval.tools.suppression import non_overlap
from deteval.tools.tracker import stp

__all__ = ["masks_to_png", "non_overlap", "stp", "threshold", "write_predictions"]
