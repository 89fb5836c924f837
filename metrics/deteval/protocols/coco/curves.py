"""Precision against recall. The mean of a curve's points is the AP at its threshold."""

import numpy as np

from deteval.data.curve import Curve
from deteval.data.evidence import Evidence
from deteval.kernels.lanes import LANES_PER_BAND
from deteval.kernels.pairs import group_starts
from deteval.protocols.coco.options import RECALL_LEVELS, CocoOptions
from deteval.protocols.coco.summary import named_lanes
from deteval.protocols.shared.ratios import interpolated, recall_and_precision


def curves(evidence: Evidence, options: CocoOptions) -> list[Curve]:
    """Averaged over the classes: at 0.5 and 0.75 or, if neither is a threshold, at the lowest."""
    detections = evidence.tables["detections"]
    positives = np.bincount(evidence.tables["objects"]["label"], minlength=len(evidence.classes))
    if not positives.any():
        return []
    starts = group_starts(detections["label"], len(positives))
    found = []
    for index in [lanes[0] for lanes in named_lanes(options).values() if lanes] or [0]:
        word, lane = divmod(1 + index, LANES_PER_BAND)
        hit, absorbed = (detections[name][:, word] & np.uint64(1 << lane) > 0 for name in ("hit", "absorbed"))
        false = ~hit & ~absorbed & (detections["bands"] & 1 > 0)
        by_class = []
        for label in np.flatnonzero(positives).tolist():
            rows = slice(*starts[label : label + 2])
            recall, precision = recall_and_precision(hit[rows], false[rows], positives[label])
            by_class.append(np.append(interpolated(precision), 0)[np.searchsorted(recall, RECALL_LEVELS)])
        title = f"Precision and recall at {options.measure} {options.thresholds[index]:g}"
        found.append(
            Curve(title=title, x_label="recall", y_label="precision", x=RECALL_LEVELS, y=np.mean(by_class, axis=0))
        )
    return found
