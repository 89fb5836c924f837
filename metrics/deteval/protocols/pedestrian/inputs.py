"""Which annotations and detections take part, and which pedestrians count."""

import re
from dataclasses import dataclass

import numpy as np

from deteval.data.arrays import Array, Bytes, Flags, Floats, Indices, Integers, Words
from deteval.data.catalog import Classes
from deteval.data.digest import row_hashes
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError, counted, some
from deteval.formats.pedestrian import OCCLUSION_RATIOS, PEDESTRIAN_ID
from deteval.kernels.ordering import order_by_score, rank_within
from deteval.protocols.pedestrian.categories import UNSORTED, pedestrian_categories
from deteval.protocols.pedestrian.options import PedestrianOptions, Range, ends
from deteval.protocols.shared import plausibility
from deteval.protocols.shared.requirements import require_images, required_scores

MAX_DETECTIONS = 1000
# Detections this much outside the setting's heights still take part, since they may match a pedestrian inside.
HEIGHT_MARGIN = 1.25
_IGNORE_CLASS = re.compile(r"ignored?([ _-]?(region|area)s?)?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Annotations:
    """The pedestrians and ignore regions, in the order given."""

    rows: Integers  # in the ground truth
    unit: Indices
    boxes: Floats
    counted: Flags
    category: Bytes
    hashes: Words

    @classmethod
    def of(cls, truth: GroundTruth, options: PedestrianOptions) -> "Annotations":
        pedestrian, region = pedestrians_and_regions(truth)
        # Arrays, and files of other formats, may come without these two.
        measures = {
            "height": truth.extras.get("height", truth.boxes[:, 3]),
            "vis_ratio": truth.extras.get("vis_ratio", np.ones(len(truth))),
        }
        _require(truth, measures, pedestrian, "Every pedestrian needs its `height` in pixels and its `vis_ratio`.")
        ranges = options.ranges
        counts = (
            pedestrian & _within(measures["height"], ranges.height) & _within(measures["vis_ratio"], ranges.visibility)
        )
        category = np.full(len(truth), UNSORTED, np.uint8)
        if is_enriched(truth):
            ratios = {name: truth.extras.get(name, np.full(len(truth), np.nan)) for name in OCCLUSION_RATIOS}
            _require(truth, ratios, counts, f"Give every pedestrian all of {', '.join(ratios)}, or give none any.")
            measures |= ratios
            category[counts] = pedestrian_categories(measures, options)[counts]

        rows = np.flatnonzero(pedestrian | region)
        stated = [np.where(pedestrian & ~np.isnan(values), values, -1) for values in measures.values()]
        hashes = row_hashes([*truth.boxes.T, *stated], len(truth))
        return cls(rows, truth.unit[rows], truth.boxes[rows], counts[rows], category[rows], hashes[rows])


@dataclass(frozen=True, eq=False)
class Detections:
    """Those that take part, by image and falling score."""

    rows: Indices  # in the predictions
    unit: Indices
    boxes: Floats
    scores: Floats

    @classmethod
    def of(
        cls, truth: GroundTruth, predictions: Predictions, options: PedestrianOptions, warnings: list[str]
    ) -> "Detections":
        require_images("pedestrian", predictions)
        scores = required_scores("pedestrian", predictions)
        unit = truth.units.index(predictions.unit, predictions.source)
        wanted = _predicted_pedestrians(truth, predictions, warnings)
        plausibility.refuse_images_added_twice(truth, predictions, unit, scores, wanted)
        warnings += plausibility.box_warnings(truth, predictions, unit)
        warnings += plausibility.score_warnings(predictions, scores)

        rows = np.flatnonzero(wanted).astype(np.int32)
        rows = rows[order_by_score(scores[rows], unit[rows], len(truth.units))[0]]
        # The benchmark caps first, so a box of the wrong height still uses up a place.
        capped = rank_within(unit[rows], len(truth.units), unit[rows]) >= MAX_DETECTIONS
        if capped.any():
            warnings.append(
                f"{predictions.source.name}: {counted(int(capped.sum()), 'detection')} left out, past the "
                f"benchmark's cap of {MAX_DETECTIONS:,} per image."
            )
        least, most = ends(options.ranges.height)
        height = predictions.boxes[rows, 3]
        rows = rows[~capped & (height >= least / HEIGHT_MARGIN) & (height < most * HEIGHT_MARGIN)]
        return cls(rows, unit[rows], predictions.boxes.take(rows, axis=0), scores[rows])


def is_enriched(truth: GroundTruth) -> bool:
    return any(name in truth.extras for name in OCCLUSION_RATIOS)


def pedestrians_and_regions(truth: GroundTruth) -> tuple[Flags, Flags]:
    """Whatever the setting. An annotation that is neither is of another class, and plays no part."""
    require_images("pedestrian", truth)
    flagged = truth.flags("ignore")
    if truth.label is None:
        return ~flagged, flagged
    _, is_pedestrian, is_region = _class_roles(truth)
    return is_pedestrian[truth.label] & ~flagged, (is_pedestrian[truth.label] & flagged) | is_region[truth.label]


def truth_warnings(truth: GroundTruth) -> list[str]:
    pedestrian, _ = pedestrians_and_regions(truth)
    found = []
    for name in ("vis_ratio", *OCCLUSION_RATIOS):
        # A visible box may stick out of the full one a little, so a ratio just above 1 is no sign of percentages.
        if name in truth.extras and (large := pedestrian & (truth.extras[name] > 1.5)).any():
            row = int(large.argmax())
            found.append(
                f"{truth.source.locate(row)}: `{name}` is {truth.extras[name][row]:g}, and is far above 1 for "
                f"{counted(int(large.sum()), 'pedestrian')}. It should be a fraction, not a percentage."
            )
    if crowds := int((pedestrian & truth.flags("crowd")).sum()):
        found.append(
            f"{truth.source.name}: `crowd` is set on {counted(crowds, 'annotation')}. As in the benchmark it has no "
            "effect; `ignore` is what makes an ignore region."
        )
    return found


def _class_roles(truth: GroundTruth) -> tuple[Classes, Flags, Flags]:
    """The classes, which of them is the pedestrian, and which are ignore regions."""
    classes = truth.classes if len(truth.classes) else Classes([PEDESTRIAN_ID], ["pedestrian"])
    names, ids = [name.casefold() for name in classes.names], list(map(str, classes.ids))
    # The name goes first: in a plain list of names, the id 1 is merely the second.
    for wanted, among in (("pedestrian", names), ("person", names), (str(PEDESTRIAN_ID), ids)):
        if wanted in among:
            is_region = np.array([bool(_IGNORE_CLASS.fullmatch(name)) for name in names])
            return classes, (np.arange(len(classes)) == among.index(wanted)) & ~is_region, is_region
    raise InputError(
        f"{truth.source.name}: none of the classes {some(classes.names)} is the pedestrian. Name it `pedestrian`, "
        f"or give it the id {PEDESTRIAN_ID}."
    )


def _predicted_pedestrians(truth: GroundTruth, predictions: Predictions, warnings: list[str]) -> Flags:
    if predictions.label is None or not len(predictions):
        return np.ones(len(predictions), bool)
    classes, is_pedestrian, is_region = _class_roles(truth)
    label = classes.index(predictions.label, predictions.source, "Correct the ids, or list the class there.")
    wanted: Flags = is_pedestrian[label]
    if not wanted.any() or is_region[label].any():
        dropped = [classes.names[index] for index in np.unique(label[~wanted])]
        warnings.append(
            f"{predictions.source.name}: {counted(int((~wanted).sum()), 'detection')} of {len(wanted):,} left out, "
            f"being of the class {some(dropped)}. Are the class ids shifted?"
        )
    return wanted


def _require(truth: GroundTruth, measures: dict[str, Array], needed: Flags, mend: str) -> None:
    def fault(row: int) -> str:
        name, value = next((name, values[row]) for name, values in measures.items() if not values[row] >= 0)
        return f"`{name}` is {'missing' if np.isnan(value) else f'negative ({value:g})'}"

    truth.source.refuse(needed & ~np.all([values >= 0 for values in measures.values()], axis=0), fault, mend)


def _within(values: Array, span: Range) -> Flags:
    least, most = ends(span)
    return (values >= least) & (values <= most)
