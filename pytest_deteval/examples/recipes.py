"""Which examples there are, and how each is made."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from deteval.files import write_atomically
from pytest_deteval.examples import CATALOG, Entry, writers
from pytest_deteval.examples.generator import World
from pytest_deteval.scenes import Kind, Scene


@dataclass(frozen=True)
class Recipe:
    """One folder of files, and the examples that read it: by name, each one's protocol and options."""

    world: World
    write: Callable[[Scene, Path, str], writers.Paths]
    examples: Mapping[str, tuple[str, dict[str, Any]]] = field(default_factory=dict)


def _images(count: int, classes: tuple[int, ...], **stage: Any) -> Scene:
    return Scene(units=tuple(range(1, count + 1)), classes=classes, **stage)


def _sequences(kind: Kind, count: int, classes: tuple[int, ...], frames: range) -> Scene:
    return _images(count, classes, kind=kind, frames=frames, size=(320, 240))


_FEW_AND_SMALL: dict[str, Any] = {"heights": (24, 40, 56), "most_objects": 4}

RECIPES = {
    "coco": Recipe(World(_images(16, (1, 2, 3))), writers.coco),
    "coco-masks": Recipe(
        World(_images(8, (1, 2, 3), kind="masks")), writers.coco, {"coco-masks": ("coco", {"iou_type": "segm"})}
    ),
    "coco-keypoints": Recipe(
        World(_images(8, (1,), kind="poses"), heights=(60, 90, 150), most_objects=4),
        writers.coco,
        {"coco-keypoints": ("coco", {"iou_type": "keypoints"})},
    ),
    "voc": Recipe(
        World(_images(12, (1, 2, 3))), writers.voc, {"voc": ("voc", {}), "voc-2007": ("voc", {"interpolation": "11"})}
    ),
    "localization": Recipe(World(_images(16, (1,)), crowds=False), writers.localization),
    "mods": Recipe(
        World(_images(16, (0, 1, 2), size=writers.MODS_SIZE), crowds=False),
        writers.mods,
        {"mods": ("mods", {}), "mods-challenge": ("mods-challenge", {})},
    ),
    "pedestrian": Recipe(
        World(_images(20, (1,)), heights=(40, 60, 110, 230), aspects=(0.38, 0.44), occlusion=True),
        writers.pedestrian,
        {
            "pedestrian": ("pedestrian", {}),
            "pedestrian-all": ("pedestrian", {"setting": "all", "score_threshold": 0.5}),
        },
    ),
    "video": Recipe(World(_sequences("video", 5, (1, 3), range(16)), most_objects=4, crowds=False), writers.video),
    "mot": Recipe(World(_sequences("tracks", 5, (1,), range(1, 13)), most_objects=4), writers.mot),
    "mots": Recipe(World(_sequences("mask tracks", 2, (2,), range(1, 9)), **_FEW_AND_SMALL), writers.mots),
    "robmots": Recipe(
        World(_sequences("mask tracks", 2, (1, 3), range(8)), **_FEW_AND_SMALL),
        writers.robmots,
        {"robmots": ("robmots", {"j_and_f": True, "track_map": True})},
    ),
}


def write_fixtures(fixtures: Path) -> None:
    catalog = {}
    for name, recipe in RECIPES.items():
        folder = fixtures / name
        shutil.rmtree(folder, ignore_errors=True)
        paths, scores = {}, {}
        for model, scene in recipe.world.scenes(name).items():
            truth, paths[model] = (path.relative_to(fixtures).as_posix() for path in recipe.write(scene, folder, model))
            if recipe.write is writers.localization:
                scores[model] = writers.localization_scores(scene, folder, model).relative_to(fixtures).as_posix()
        for example, (protocol, options) in (recipe.examples or {name: (name, {})}).items():
            catalog[example] = Entry(protocol, truth, paths, options, scores)
    write_atomically(fixtures / CATALOG, msgspec.json.format(msgspec.json.encode(catalog)) + b"\n")
