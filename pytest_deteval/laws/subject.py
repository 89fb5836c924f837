"""A protocol under test: which scenes suit it, and how it scores one."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hypothesis.strategies import SearchStrategy, just

import deteval
from deteval import Evaluator, GroundTruth, InputError, InputWarning, Metric, Predictions, Protocol, Result
from deteval.data.keys import Key
from deteval.protocols import find_protocol
from deteval.protocols.custom.protocol import Custom
from deteval.protocols.mods.inputs import with_geometry
from pytest_deteval import strategies
from pytest_deteval.examples import writers
from pytest_deteval.laws.variations import each_box
from pytest_deteval.scenes import Scene

Inputs = tuple[GroundTruth, Predictions]

# By a built-in protocol, by COCO's `iou_type`, or by the `data` of a custom metric.
_SCENES: dict[str, SearchStrategy[Scene]] = {
    **dict.fromkeys(["boxes", "bbox", "voc"], strategies.scenes()),
    **dict.fromkeys(["masks", "segm"], strategies.scenes(masks=True)),
    **dict.fromkeys(["mods", "mods-challenge"], strategies.scenes(classes=(0, 1, 2), crowds=False)),
    **dict.fromkeys(["tracks", "mot"], strategies.tracks()),
    "keypoints": strategies.scenes(classes=(1,), poses=True),
    "localization": strategies.scenes(classes=(0,), crowds=False),
    "mots": strategies.tracks(classes=(2,), masks=True),
    "pedestrian": strategies.scenes(classes=(1,), occlusion=True),
    "robmots": strategies.tracks(classes=(1, 3), masks=True, first_frame=0),
    "video": strategies.videos(),
}


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    options: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def protocol(self) -> Protocol[Any]:
        return find_protocol(self.name)

    @cached_property
    def declared(self) -> Mapping[str, Metric]:
        return self.protocol.metrics(self.protocol.parse_options(self.options))

    @property
    def has_evidence_per_unit(self) -> bool:
        return not isinstance(self.protocol, Custom) or self.protocol.definition.summarize is not None

    @property
    def own_scenes(self) -> SearchStrategy[Scene] | None:
        """None for a user's subclass of `Protocol`, which does not say what it reads."""
        if isinstance(self.protocol, Custom):
            return _SCENES[self.protocol.definition.data]
        return _SCENES.get(self.options.get("iou_type", "bbox") if self.name == "coco" else self.name)

    def suitable(self, given: SearchStrategy[Scene] | Scene | None) -> SearchStrategy[Scene]:
        """The scenes given, or else the protocol's own."""
        if given is not None:
            return just(given) if isinstance(given, Scene) else given
        if self.own_scenes is None:
            raise InputError(f"Say which scenes suit the protocol {self.name}, such as scenes=strategies.tracks().")
        return self.own_scenes

    def inputs(self, scene: Scene) -> Inputs:
        return _on_the_water(scene) if self.name in ("mods", "mods-challenge") else scene.inputs()

    def evaluate(self, inputs: Inputs) -> Result:
        with _no_doubts():
            return deteval.evaluate(self.name, *inputs, **self.options)

    def score(self, scene: Scene) -> Result:
        return self.evaluate(self.inputs(scene))

    def merged(self, scene: Scene, parts: Iterable[tuple[Scene, Sequence[Key]]]) -> Result:
        """Each part of the scene comes with the ids that the protocol gives its units."""
        truth, shards = self.inputs(scene)[0], []
        with _no_doubts():
            for part, ids in parts:
                evaluator = Evaluator(self.name, truth, **self.options)
                evaluator.add(self.inputs(part)[1], units=ids)
                shards.append(evaluator.shard())
            return deteval.merge(shards)


@contextmanager
def _no_doubts() -> Iterator[None]:
    """Scenes are odd on purpose."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)
        yield


def _on_the_water(scene: Scene) -> Inputs:
    """MODS needs a camera and a shore, which only its files have. The boxes lie well within the danger zone."""
    afloat = each_box(scene, lambda box: box.moved(0, writers.MODS_SIZE[1] // 2, 0, 0))
    with TemporaryDirectory() as folder:
        path, _ = writers.mods(afloat, Path(folder), "results")
        truth = with_geometry(GroundTruth.read(path, format="mods"))
        for recording in truth.recordings:
            recording.camera  # noqa: B018 (read on first use, and kept)
    # As arrays, since a shard's file would have to list every frame. Order stands in for the scores.
    ranked = sorted(afloat.detections, key=lambda box: -box.score)
    return truth, Predictions.from_arrays(
        image_ids=[f"0/{box.unit}" for box in ranked],
        boxes=[box.xywh for box in ranked],
        box_format="xywh",
        labels=[truth.classes.names[box.label] for box in ranked],
    )
