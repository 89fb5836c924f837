"""The laws. Each looks at one scene, and gives a finding for every figure that it can judge there."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass

import numpy as np

from deteval import Metric
from pytest_deteval.laws import variations
from pytest_deteval.laws.findings import TOLERANCE, Finding, Findings, no_better, same, unnamed_parts
from pytest_deteval.laws.subject import Subject
from pytest_deteval.scenes import Scene


@dataclass(frozen=True)
class Law:
    statement: str
    examine: Callable[[Subject, Scene], Findings]
    applies: Callable[[Subject, Scene], bool] = lambda subject, scene: True


def _in_range(subject: Subject, scene: Scene) -> Findings:
    result = subject.score(scene)
    for name, value in result.metrics.items():
        if not math.isnan(value):
            metric = result.declaration(name)
            holds = metric.low - TOLERANCE <= value <= metric.high + TOLERANCE and math.isfinite(value)
            yield Finding(name, holds, f"is {value!r}, outside {metric.low:g} to {metric.high:g}")


def _perfect(subject: Subject, scene: Scene) -> Findings:
    ideal = variations.perfect(scene)
    actual, result = ideal.but(detections=scene.detections), subject.score(ideal)
    yield from no_better(result, subject.score(actual), "with worse predictions than perfect ones", ideal, actual)
    # With nothing to find, there is no best score to reach.
    for name, value in result.metrics.items() if ideal.detections else ():
        if math.isfinite(best := _best(result.declaration(name))) and not math.isnan(value):
            text = f"is {value!r} for perfect predictions, and its best is {best:g}"
            yield Finding(name, abs(value - best) <= TOLERANCE, text, (ideal,))


def _best(metric: Metric) -> float:
    return {"higher": metric.high, "lower": metric.low, None: math.nan}[metric.better]


def _empty(subject: Subject, scene: Scene) -> Findings:
    ideal = variations.perfect(scene)
    nothing = ideal.but(detections=())
    for emptied in (nothing, scene.but(objects=()), nothing.but(objects=())):
        yield from (finding._replace(scenes=(emptied,)) for finding in _in_range(subject, emptied))
    best, result = subject.score(ideal), subject.score(nothing)
    for name in subject.protocol.headline if ideal.detections and best.protocol.has_objects(best.metrics) else ():
        if (metric := result.declaration(name)).better and not math.isnan(best[name]):
            text = f"is {result[name]!r} with no predictions, which is no worse than {best[name]!r} with perfect ones"
            yield Finding(name, not metric.loss(result[name] - best[name]) <= TOLERANCE, text, (nothing, ideal))


def _deterministic(subject: Subject, scene: Scene) -> Findings:
    first = subject.score(scene)
    subject.score(variations.perfect(scene))
    yield from same(first.metrics, subject.score(scene).metrics, "when scored again after another scene", tolerance=0)


def _inputs_untouched(subject: Subject, scene: Scene) -> Findings:
    inputs = subject.inputs(scene)
    before = _contents(inputs)
    result = subject.evaluate(inputs)
    untouched = _contents(inputs) == before
    return (Finding(name, untouched, "changed its ground truth or predictions") for name in result)


def _contents(value: object) -> object:
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if is_dataclass(value):
        return [_contents(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, Mapping):
        return _contents(list(value.items()))
    return list(map(_contents, value)) if isinstance(value, list | tuple) else value


def _unchanged(subject: Subject, scene: Scene, other: Scene, change: str) -> Findings:
    return same(subject.score(scene).metrics, subject.score(other).metrics, change, scene, other)


def _unchanged_but_for_names(subject: Subject, scene: Scene, other: Scene, change: str) -> Findings:
    return same(unnamed_parts(subject.score(scene)), unnamed_parts(subject.score(other)), change, scene, other)


def _reordering(subject: Subject, scene: Scene) -> Findings:
    scene = variations.untied(scene)
    return _unchanged(subject, scene, variations.reversed_rows(scene), "with the rows reversed")


def _renaming_ids(subject: Subject, scene: Scene) -> Findings:
    scene = variations.untied(scene)
    return _unchanged_but_for_names(subject, scene, variations.with_other_ids(scene), "with other ids")


def _renaming_classes(subject: Subject, scene: Scene) -> Findings:
    scene = variations.untied(scene)
    return _unchanged_but_for_names(subject, scene, variations.with_classes_rotated(scene), "with the classes swapped")


def _translating(subject: Subject, scene: Scene) -> Findings:
    moved = variations.each_box(scene, lambda box: box.moved(40, 24, 0, 0))
    return _unchanged(subject, scene, moved, "with every box moved")


def _rescaling_scores(subject: Subject, scene: Scene) -> Findings:
    for power, shift in (3, 0), (1, 3):
        rescaled = scene.but(
            detections=(box.but(score=(box.score**power + shift) / (1 + shift)) for box in scene.detections)
        )
        yield from _unchanged(subject, scene, rescaled, "with other scores in the same order")


def _false_positive(subject: Subject, scene: Scene) -> Findings:
    result = subject.score(scene)
    for box in variations.newcomers(scene):
        worse = scene.but(detections=(*scene.detections, box))
        yield from no_better(result, subject.score(worse), "with one more false positive", scene, worse)
    box = next(variations.newcomers(scene))
    once = scene.but(objects=(*scene.objects, box.but(score=1.0)), detections=(*scene.detections, box))
    duplicate = box.moved(2, 0, 0, 0).but(score=box.score * 15 / 16, track=box.track + scene.has_tracks)
    twice = once.but(detections=(*once.detections, duplicate))
    yield from no_better(subject.score(once), subject.score(twice), "when an object is detected twice", once, twice)


def _lost_match(subject: Subject, scene: Scene) -> Findings:
    for box in variations.newcomers(scene):
        missed = scene.but(objects=(*scene.objects, box.but(score=1.0)))
        found = missed.but(detections=(*scene.detections, box))
        yield from no_better(subject.score(found), subject.score(missed), "when an object is missed", found, missed)


def _identity_switch(subject: Subject, scene: Scene) -> Findings:
    newcomer = next(variations.newcomers(scene))
    track = [newcomer.but(frame=frame) for frame in scene.frames]
    kept = scene.but(objects=(*scene.objects, *track), detections=(*scene.detections, *track))
    switched = kept.but(detections=(*kept.detections[:-1], track[-1].but(track=newcomer.track + 1)))
    return no_better(subject.score(kept), subject.score(switched), "when a track changes its id", kept, switched)


def _shards(subject: Subject, scene: Scene) -> Findings:
    # Some protocols break ties by the order of the rows, and shards have none between them but that of their units.
    scene = scene.but(detections=sorted(scene.detections, key=lambda box: box.unit))
    whole, shards = subject.score(scene), []
    for units in filter(None, (scene.units[:1], scene.units[1:])):
        shard = scene.of_units(units)
        alone = subject.score(shard)
        ids = alone.evidence.units.ids
        shards.append((shard, ids))
        yield from same(alone.metrics, whole.slice(units=ids).metrics, "as a slice of the whole", shard, scene)
        weights = np.array([[key in ids for key in whole.evidence.units.ids]], np.int32)
        weighted = whole.protocol.summarize(whole.evidence, whole.options, weights)
        pooled = {name: float(values[0]) for name, values in weighted.items() if name in alone.metrics}
        own = {name: alone[name] for name in pooled}
        yield from same(own, pooled, "when the rest of the whole has the weight 0", shard, scene)
    if subject.protocol.rankings is not None:
        yield from same(whole.metrics, subject.merged(scene, shards[::-1]).metrics, "when merged from shards")


def _has_direction(subject: Subject, scene: Scene) -> bool:
    return any(metric.better for metric in subject.declared.values())


LAWS = {
    "range": Law("a metric stays in its range", _in_range),
    "perfect": Law("a perfect prediction scores best", _perfect, _has_direction),
    "empty": Law("empty input is handled, and predicting nothing is worse than perfect", _empty),
    "deterministic": Law("the same input gives the same bits", _deterministic),
    "inputs_untouched": Law("the inputs are left as they were", _inputs_untouched),
    "reordering": Law("without ties, the order of the rows does not matter", _reordering),
    "renaming_ids": Law("without ties, the ids of images, sequences and tracks do not matter", _renaming_ids),
    "renaming_classes": Law(
        "without ties, it does not matter which class is which",
        _renaming_classes,
        lambda subject, scene: len(scene.classes) > 1,
    ),
    "translating": Law("moving everything together does not matter", _translating),
    "rescaling_scores": Law("only the order of the scores matters", _rescaling_scores),
    "false_positive": Law("a new false positive never helps", _false_positive, _has_direction),
    "lost_match": Law("losing the only match of an object never helps", _lost_match, _has_direction),
    "identity_switch": Law(
        "an identity switch never helps",
        _identity_switch,
        lambda subject, scene: scene.has_tracks and _has_direction(subject, scene),
    ),
    "shards": Law(
        "shards, each scored alone, merge to the whole",
        _shards,
        lambda subject, scene: subject.has_evidence_per_unit,
    ),
}
