"""Draws scenes, and cuts a counter-example down."""

import textwrap
from collections.abc import Callable
from functools import lru_cache

import hypothesis
from hypothesis.strategies import SearchStrategy

from deteval import InputError
from pytest_deteval.laws.variations import simpler
from pytest_deteval.scenes import Scene

DEFAULT_EXAMPLES = 200


class CounterExample(AssertionError):
    def __init__(self, message: str, scene: Scene) -> None:
        super().__init__(message)
        self.scene = scene


@lru_cache(maxsize=16)
def sample(scenes: SearchStrategy[Scene], examples: int, seed: int) -> tuple[Scene, ...]:
    """The smallest first. Drawing a scene takes longer than scoring it, so all laws share one sample."""
    if examples < 1:
        raise InputError(f"examples is {examples}, so nothing would be checked.")
    drawn: list[Scene] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(scenes)
    def keep(scene: Scene) -> None:
        drawn.append(scene)

    keep()
    return tuple(sorted(dict.fromkeys(drawn), key=lambda scene: len(scene.objects + scene.detections)))


def smallest(scene: Scene, fails: Callable[[Scene], bool]) -> Scene:
    """A scene that still fails, and from which no image, sequence or box can be taken."""
    while (smaller := next(filter(fails, simpler(scene)), None)) is not None:
        scene = smaller
    return scene


def as_code(name: str, scene: Scene) -> str:
    return textwrap.indent(f"{name} = {scene!r}", "    ")
