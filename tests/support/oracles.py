"""pycocotools and trackeval, run for real."""

import contextlib
import copy
import io
import math

import numpy as np

COCO_NAMES = ["AP", "AP50", "AP75", "APs", "APm", "APl", "AR1", "AR10", "AR100", "ARs", "ARm", "ARl"]


def run_pycocotools(truth, results, iou_type="bbox", **parameters):
    """The COCOeval, accumulated. Takes the content of the two JSON files."""
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    with contextlib.redirect_stdout(io.StringIO()):
        annotations = COCO()
        annotations.dataset = {"info": {}} | copy.deepcopy(truth)
        annotations.createIndex()
        # loadRes fails on an empty list.
        evaluation = COCOeval(annotations, annotations.loadRes(copy.deepcopy(results)) if results else COCO(), iou_type)
        for name, value in parameters.items():
            setattr(evaluation.params, name, value)
        evaluation.evaluate()
        evaluation.accumulate()
    return evaluation


def defined_mean(values):
    return float(values[values > -1].mean()) if (values > -1).any() else math.nan


def pycocotools_metrics(truth, results, iou_type="bbox", names=COCO_NAMES, **parameters):
    evaluation = run_pycocotools(truth, results, iou_type, **parameters)
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation.summarize()
    metrics = {name: math.nan if value == -1 else value for name, value in zip(names, evaluation.stats, strict=True)}
    if evaluation.params.useCats:
        for index, category in enumerate(evaluation.params.catIds):
            name = evaluation.cocoGt.cats[category]["name"]
            metrics[f"AP/{name}"] = defined_mean(evaluation.eval["precision"][:, :, index, 0, -1])
    return metrics


def run_trackeval(dataset, metrics):
    """TrackEval's nested results for the one tracker of a data set."""
    import trackeval

    quiet = dict.fromkeys(
        ["PRINT_RESULTS", "PRINT_CONFIG", "TIME_PROGRESS", "OUTPUT_SUMMARY", "OUTPUT_DETAILED"], False
    )
    with contextlib.redirect_stdout(io.StringIO()):
        evaluator = trackeval.Evaluator(quiet | {"PLOT_CURVES": False, "LOG_ON_ERROR": None})
        results, _ = evaluator.evaluate([dataset], metrics)
    [[by_sequence]] = [trackers.values() for trackers in results.values()]
    return by_sequence


def flatten_trackeval(families, suffix=""):
    """One class's results under our names: a value per threshold becomes its mean."""
    internal = ("HOTA_", "MOTP_sum", "VACE_", "num_", "Frames")
    return {
        name + suffix: float(np.mean(value))
        for fields in families.values()
        for name, value in fields.items()
        if not name.startswith(internal)
    }


def assert_agrees(result, expected, tolerance=1e-9):
    assert expected
    wrong = {
        name: (result[name], value)
        for name, value in expected.items()
        if not (abs(result[name] - value) <= tolerance or (math.isnan(result[name]) and math.isnan(value)))
    }
    assert not wrong, f"(ours, expected): {wrong}"
