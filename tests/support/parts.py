"""The example data sets as arrays, to be cut into batches, and what it takes for two results to be the same."""

from functools import cache

import numpy as np

import deteval
from deteval import Predictions
from deteval.formats.on_disk import PredictionsOnDisk
from deteval.protocols import find_protocol
from deteval.results.evidence_file import digest_of
from deteval.trial import Trial
from pytest_deteval import examples

EXAMPLES = examples.load()
# Options that choose units or classes, or whose figures rest on all units at once.
VARIANTS = {
    "coco, one class": ("coco", {"class_agnostic": True, "iou_thresholds": 0.3}),
    "video, tuned": ("video", {"min_score": "max_f1"}),
    "mots, track mAP": ("mots", {"track_map": True}),
}
CASES = {name: (name, {}) for name in EXAMPLES} | VARIANTS


class Run:
    """An example's sloppy model, with its scores rounded so that most of them tie."""

    def __init__(self, example, options):
        self.protocol, self.truth = example.protocol, example.ground_truth
        rules = find_protocol(self.protocol)
        parsed = rules.parse_options(example.options("sloppy") | options)
        self.options = {
            name: value for name, value in (example.options("sloppy") | options).items() if name != "scores"
        }
        truth = rules.read_ground_truth(self.truth, parsed)
        read = rules.read_predictions(example.predictions["sloppy"], truth, parsed)
        self._rows = Trial(rules, parsed, truth, read).adapted()[1]
        if isinstance(self._rows, PredictionsOnDisk):
            self._rows = self._rows.load(self._rows.files)
        self.units = list(truth.units.ids)

    def batch(self, units, shuffled=False):
        """Unit by unit, or else with the rows of all units mixed."""
        given = self._rows
        names = np.array([str(key) for key in given.unit.keys], str)[given.unit.codes]
        rows = np.concatenate([np.zeros(0, int), *(np.flatnonzero(names == str(unit)) for unit in units)])
        if shuffled:
            rows = np.random.default_rng(0).permutation(rows)

        def column(values):
            return None if values is None else [values[row] for row in rows]

        place = {"image_ids": column(given.unit)}
        if given.frame is not None:
            place = {"sequences": column(given.unit), "frames": given.frame[rows], "track_ids": column(given.track)}
        return Predictions.from_arrays(
            **place,
            boxes=given.boxes[rows],
            box_format="xywh",
            labels=column(given.label),
            scores=None if given.scores is None else given.scores[rows].round(1),
            masks=None if given.masks is None else given.masks.take(rows),
            keypoints=None if given.keypoints is None else given.keypoints[rows],
        )

    def evaluate(self, predictions=None, **more):
        predictions = self.batch(self.units) if predictions is None else predictions
        return deteval.evaluate(self.protocol, self.truth, predictions, **self.options, **more)

    def evaluator(self, *batches, **more):
        evaluator = deteval.Evaluator(self.protocol, self.truth, **self.options, **more)
        for units in batches:
            evaluator.add(self.batch(units), units=units)
        return evaluator


@cache
def run_of(case):
    name, options = CASES[case]
    return Run(EXAMPLES[name], options)


def assert_same_bits(result, single):
    """In every metric, and in all that is stored: the evidence, and the boxes for the viewer."""
    assert result.signature == single.signature
    assert _bits(result) == _bits(single)
    assert digest_of(result.evidence) == digest_of(single.evidence)


def _bits(result):
    return {name: float(value).hex() for name, value in result.metrics.items()}
