"""The content of EvalLocalization's output files."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from deteval.data.arrays import Flags, Integers
from deteval.formats.localization import CascadePredictions
from deteval.protocols.localization.summary import CurvePoints
from pytest_deteval.cli.localization.lines import Line
from pytest_deteval.cli.spreadsheets import csv_bytes, never_a_formula


def summary_csv(lines: Sequence[Line], counts_by_image: Integers) -> bytes:
    header, counts = ["file name", "true positive", "false positive", "miss detect"], counts_by_image.tolist()
    # With ./ before it, a path is still the same path.
    return csv_bytes([header, *([never_a_formula(line.path, "./"), *counts[line.unit]] for line in lines)])


def box_list(lines: Sequence[Line], predictions: CascadePredictions, chosen: Flags) -> bytes:
    """The chosen boxes, with their numbers as the detection file spells them."""
    text, by_number = [], np.repeat(chosen, 4).tobytes()
    for index, (path, _, rows) in enumerate(lines):
        keep = by_number[4 * rows.start : 4 * rows.stop]
        numbers = compress(predictions.lines.encoded_fields(index)[2:], keep) if True in keep else ()
        text.append(b" ".join([f"{path} {keep.count(True) // 4}".encode(), *numbers]))
    return b"\n".join([*text, b""])


def curve_csv(points: CurvePoints) -> bytes:
    rows = b"%g,%g,%g\n" * len(points.threshold) % tuple(np.column_stack(points).ravel().tolist())
    return b"threshold,recall,precision\n" + rows
