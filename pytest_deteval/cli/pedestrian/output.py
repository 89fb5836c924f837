"""The output folder, under the original tool's file and column names."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click
import msgspec
import numpy as np

from deteval import GroundTruth, Predictions, Result, evaluate
from deteval.data.arrays import Floats
from deteval.data.evidence import PLACE
from deteval.errors import warn_of
from deteval.files import plain_name
from deteval.protocols.pedestrian import Pedestrian, categories, pixels
from deteval.protocols.pedestrian.curves import Series
from deteval.protocols.pedestrian.inputs import is_enriched
from deteval.protocols.pedestrian.summary import METRICS
from deteval.trial import Trial
from pytest_deteval.cli.pedestrian.config import as_config
from pytest_deteval.cli.pedestrian.raw import boxes_by_image, read_records
from pytest_deteval.cli.spreadsheets import csv_bytes, never_a_formula

_MISS_SERIES = {
    categories.CROWD: "CrowdOcclusion",
    categories.ENVIRONMENT: "EnvironmentalOcclusion",
    categories.FOREGROUND: "ClearForeground",
    categories.BACKGROUND: "ClearBackground",
    categories.AMBIGUOUS: "AmbiguousOcclusion",
}
_FALSE_SERIES = {
    categories.LOCALIZATION: "LocalizationErrors",
    categories.GHOST: "GhostDetections",
    categories.SCALE: "ScalingErrors",
}
_RAW_SETTINGS = {"reasonable": "Reasonable", "all_50": "All", "all_50_visible": "All"}


class Model(NamedTuple):
    path: Path
    predictions: Predictions  # as they were scored: under the ground truth's classes, each with its place in the file
    result: Result

    @classmethod
    def scored(cls, path: Path, truth: GroundTruth, options: Mapping[str, Any]) -> "Model":
        given, rules = Predictions.read(path, format="pedestrian"), Pedestrian()
        result = evaluate(rules.name, truth, given, **options)
        warn_of(result.diagnosis)
        numbered = replace(given, extras={**given.extras, PLACE: np.arange(len(given))})
        return cls(path, Trial(rules, rules.parse_options(options), truth, numbered).paired(), result)


def write_numbers(folder: Path, gt_file: Path, truth: GroundTruth, models: Mapping[str, Model]) -> None:
    for part in ("raw", "plotting-raw", "figures"):
        (folder / part).mkdir(parents=True)
    dataset = read_records(gt_file)
    rows = []
    for name, (path, predictions, result) in models.items():
        options, config = result.options, as_config(result.options)
        rows.append(_csv_row(name, result, config["setting_id"]))
        for series, values in _series(result).items():
            np.save(folder / "plotting-raw" / f"{name}__{series}__{config['setting_id']}.npy", values)
        meta = {"model": name, **config, "protocol": result.title}
        raw = {"meta": meta, **boxes_by_image(dataset, read_records(path), truth, predictions, options)}
        setting = _RAW_SETTINGS.get(options.setting_name, options.setting_name)
        raw_name = f"{plain_name(path).stem}___{options.iou_threshold}___{setting}"
        (folder / "raw" / raw_name).write_bytes(msgspec.json.encode(raw))
    (folder / "results.csv").write_bytes(csv_bytes([rows[0].keys(), *(row.values() for row in rows)]))


def write_figures(
    folder: Path, file_type: str, truth: GroundTruth, models: Mapping[str, Model], labels: Path | None
) -> None:
    from pytest_deteval.report.plots import pedestrian, style

    figures = pedestrian.plot_pedestrian({name: model.result for name, model in models.items()})
    if labels:
        options = next(iter(models.values())).result.signature.options
        figures["Ghost classes"] = pedestrian.plot_ghost_classes(
            {name: pixels.ghost_classes(truth, model.predictions, labels, **options) for name, model in models.items()}
        )
        if is_enriched(truth):
            for category, shape in pixels.average_shapes(truth, labels, **options).items():
                pedestrian.save_heatmap(shape, folder / f"heatmap-{category.lower()}.png")
        else:
            click.echo("No heatmaps: the ground truth has no occlusion ratios, and so no categories.", err=True)
    for title, figure in figures.items():
        style.save_figure(figure, folder / f"{title.lower().replace(' ', '-')}.{file_type}")


def _csv_row(name: str, result: Result, setting_id: object) -> dict[str, Any]:
    """The original's columns always stand in their places. What is undefined is empty."""
    defined = {metric: "" if math.isnan(value) else value for metric, value in result.metrics.items()}
    about = {"setting_id": setting_id, "iouThreshold": result.options.iou_threshold, "model": never_a_formula(name)}
    return dict.fromkeys(METRICS, "") | about | defined


def _series(result: Result) -> dict[str, Floats]:
    """Some of the original's arrays have the shape (1, n), and its plotting scripts expect that."""
    series = Series.of(result.evidence)
    return {
        "scores": series.scores,
        "fppi": series.fppi,
        "mr": 1 - series.recall,
        "recall": series.recall,
        **{_MISS_SERIES[category]: rate[None] for category, rate in series.miss_rate_of.items()},
        **{f"fp_counts_{name}": series.false_of[kind][None] for kind, name in _FALSE_SERIES.items()},
        **{f"fp_ratio_{name}": series.share_of(kind) for kind, name in _FALSE_SERIES.items()},
    }
