"""What matching notes about each detection. Stored evidence holds these bits."""

from enum import IntEnum

import numpy as np

from deteval.data.arrays import Flags
from deteval.data.evidence import Table

KEY_FRAME_STEP = 10


class Mark(IntEnum):
    KEY_FRAME = 1
    FRAME_HIT = 2
    VID_HIT = 4
    DELAY_HIT = 8
    SET_HIT = 16
    FIRST_IN_SET = 32


# By percentage, the bit of the hit that brings its set to that share of boxes found.
SHARE_MARKS = {5: 64, 10: 128, 20: 256, 50: 512}


def marked(detections: Table, mark: int) -> Flags:
    has_it: Flags = detections["marks"] & np.uint16(mark) != 0
    return has_it
