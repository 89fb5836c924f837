"""What each metric of the video protocol means, and which way is better."""

import math

from deteval.protocols.base import Metric
from deteval.protocols.video.delay import LONGEST, SIZES
from deteval.protocols.video.marks import SHARE_MARKS

METRICS = {
    "VmAP": Metric("average precision in which each set, one view of an object, counts once"),
    "mAP": Metric("average precision in which each frame's box counts"),
    "mAP_VID": Metric("mAP by ImageNet VID's rules: IoU 0.5, and less for small boxes"),
    **{f"VmAP_{share}": Metric(f"VmAP in which a set needs {share}% of its boxes found") for share in SHARE_MARKS},
    "KFmAP": Metric("mAP of every tenth frame"),
    "LNmAP": Metric("average precision in which a box counts by its share of its set"),
    "AD": Metric("Average Delay: frames until an object is first found", "lower", high=LONGEST),
    **{name: Metric(f"AD of {name.removeprefix('AD_')} objects", "lower", high=LONGEST) for name in SIZES},
    "TP": Metric.count("boxes found", "higher"),
    "FP": Metric.count("detections that found no box", "lower"),
    "FN": Metric.count("boxes missed", "lower"),
    "Recall": Metric("share of the boxes found"),
    "Precision": Metric("share of the detections that found a box"),
    "F1": Metric("harmonic mean of Precision and Recall"),
    "VTP": Metric.count("sets found", "higher"),
    "VFP": Metric.count("detections that found no box of any set", "lower"),
    "VFN": Metric.count("sets missed", "lower"),
    "VR": Metric("share of the sets found"),
    "VP": Metric("VTP / (VTP + VFP)"),
    "VF1": Metric("harmonic mean of VP and VR"),
    "conf_max_f1": Metric("the score threshold that gives the best F1", None, -math.inf),
    "conf_max_vf1": Metric("the score threshold that gives the best VF1", None, -math.inf),
}
