"""MOTChallenge's box tracking benchmarks, and tracks of one's own."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from deteval.data.arrays import Floats, Indices
from deteval.data.catalog import Units
from deteval.data.curve import Curve
from deteval.data.digest import content_digest, key_hashes, row_hashes
from deteval.data.drawing import Drawing, DrawnEvidence
from deteval.data.evidence import Evidence
from deteval.data.ground_truth import GroundTruth
from deteval.data.outcomes import Outcomes
from deteval.data.predictions import Predictions
from deteval.formats.mot import BoxesOnDisk
from deteval.formats.on_disk import file_names
from deteval.kernels.overlap import overlapping_pairs
from deteval.kernels.threads import run_each, spans
from deteval.protocols.base import Metric, Protocol
from deteval.protocols.mot.benchmarks import MotOptions, Roles, roles, true_classes
from deteval.protocols.shared.labels import labels_of
from deteval.protocols.shared.plausibility import box_warnings
from deteval.protocols.tracking import hota, scoring
from deteval.protocols.tracking.drawing import drawn_tracks
from deteval.protocols.tracking.inputs import (
    Tracks,
    frames_and_ids,
    pair_sequences,
    refuse_repeated_ids,
    sequence_lengths,
)
from deteval.protocols.tracking.timeline import Timeline, arrange

# Short sequences are scored together, so that thousands of them cost no more than one long one.
ROWS_PER_BATCH = 40_000


class Mot(Protocol[MotOptions]):
    name = "mot"
    revision = 1
    options_type = MotOptions
    headline = ("HOTA", "MOTA", "IDF1")
    shorthands: ClassVar = {"hota": "HOTA", "fscore": "IDF1"}
    related = ("HOTA", "DetA", "AssA", "LocA", "IDSW")
    parts = "sequences"
    rankings = MappingProxyType({})
    unit_options = ("sequences",)
    part_columns = ("HOTA", "DetA", "AssA", "MOTA", "IDF1", "IDSW", "CLR_FN", "CLR_FP")
    path_options = ("class_map",)

    def metrics(self, options: MotOptions) -> Mapping[str, Metric]:
        return scoring.METRICS

    def open_predictions(self, path: Path, truth: GroundTruth, options: MotOptions) -> Predictions:
        return BoxesOnDisk.at(path)

    def digest(self, truth: GroundTruth, options: MotOptions) -> str:
        frame, ids = frames_and_ids(truth)
        columns = [frame, key_hashes(ids.keys, ids.codes), *truth.boxes.T, truth.flags("ignore")]
        if options.preprocess or options.classes:
            classes = true_classes(truth)
            columns.append(key_hashes(classes.keys, classes.codes))
        if options.classes:
            # The option may choose by name.
            columns.append(key_hashes(truth.classes.names, labels_of(truth)))
        lengths = truth.units.numbers("length").tolist()
        return content_digest(truth.units.ids, truth.unit, row_hashes(columns, len(truth)), lengths)

    def match(self, truth: GroundTruth, predictions: Predictions, options: MotOptions, warnings: list[str]) -> Evidence:
        if isinstance(predictions, BoxesOnDisk):
            predictions = predictions.load(file_names(predictions, truth.units))
            warnings += predictions.warnings
        units, true, predicted = pair_sequences(truth, predictions, options.sequences, warnings)
        lengths = sequence_lengths(units, (true, predicted), first_frame=1)
        role = roles(truth, predictions, options, warnings)

        def score(batch: tuple[int, int], with_rows: bool) -> scoring.Tables:
            timeline = _preprocessed(_timeline(true, predicted, units, *batch), role)
            tables = scoring.score(timeline, truth, options.threshold, lengths[slice(*batch)], with_rows)
            return {name: table | {"unit": table["unit"] + batch[0]} for name, table in tables.items()}

        def score_all(*, with_rows: bool) -> scoring.Tables:
            starts = true.starts + predicted.starts - true.starts[0] - predicted.starts[0]
            batches = run_each(partial(score, with_rows=with_rows), spans(starts, ROWS_PER_BATCH), int(starts[-1]))
            return scoring.joined(batches)

        tables = score_all(with_rows=False)
        warnings += box_warnings(truth, predictions, predicted.sequence, units)
        totals = tables["sequences"]
        empty = list(map(units.name, np.flatnonzero((totals["GT_Dets"] == 0) & (totals["Dets"] > 0)).tolist()))
        warnings += [f"{truth.source.name}: {doubt}" for doubt in scoring.empty_sequence_warnings(empty)]
        return DrawnEvidence(
            units, [], tables, Drawing(lambda: drawn_tracks(score_all(with_rows=True), true, predicted))
        )

    def summarize(self, evidence: Evidence, options: MotOptions, weights: Indices) -> Mapping[str, Floats]:
        return scoring.figures(scoring.pooled(evidence, weights), single_sequences=False)

    def per_unit(self, evidence: Evidence, options: MotOptions) -> Mapping[str, float]:
        return {
            f"{name}/{sequence}": value
            for name, values in scoring.figures(evidence.tables["sequences"], single_sequences=True).items()
            for sequence, value in zip(evidence.units.ids, values.tolist(), strict=True)
        }

    def outcomes(self, evidence: Evidence, options: MotOptions, baseline: Mapping[str, float]) -> Outcomes:
        return scoring.outcomes(evidence, options.threshold)

    def curves(self, evidence: Evidence, options: MotOptions) -> Sequence[Curve]:
        totals = scoring.pooled(evidence, evidence.once_each)
        return [hota.threshold_curve("HOTA by threshold", "HOTA", hota.curves(totals)["HOTA"][0])]

    def has_objects(self, metrics: Mapping[str, float]) -> bool:
        return metrics["GT_Dets"] > 0


def _timeline(true: Tracks, predicted: Tracks, units: Units, first: int, stop: int) -> Timeline:
    rows = true.rows(first, stop), predicted.rows(first, stop)
    true_side, predicted_side, frame_sequence = arrange(
        rows,
        (true.sequence.take(rows[0]) - first, predicted.sequence.take(rows[1]) - first),
        (true.frame.take(rows[0]), predicted.frame.take(rows[1])),
        (true.track.take(rows[0]), predicted.track.take(rows[1])),
    )
    refuse_repeated_ids(true, true_side, units)
    refuse_repeated_ids(predicted, predicted_side, units)
    pairs = overlapping_pairs(
        true.data.boxes.take(true_side.rows, axis=0),
        true_side.frame,
        predicted.data.boxes.take(predicted_side.rows, axis=0),
        predicted_side.frame,
        len(frame_sequence),
        area_from_corners=True,
    )
    return Timeline(true_side, predicted_side, pairs, frame_sequence, stop - first)


def _preprocessed(timeline: Timeline, role: Roles) -> Timeline:
    keep_predicted = role.predicted.take(timeline.predicted.rows)
    distractor = role.distractor.take(timeline.truth.rows)
    if distractor.any():
        # Every true row takes part, so a prediction that fits a car better than a distractor stays a false positive.
        chosen = timeline.prematch()
        keep_predicted[timeline.pairs.column[chosen[distractor & (chosen >= 0)]]] = False
    return timeline.restricted(role.scored.take(timeline.truth.rows), keep_predicted)
