"""Holds a user's implementation of a metric to ours."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn

from hypothesis.strategies import SearchStrategy

from deteval import Rows
from deteval.protocols.custom.alignment import aligned
from pytest_deteval import limits
from pytest_deteval.laws.findings import TOLERANCE, same
from pytest_deteval.laws.search import CounterExample, as_code, sample, smallest
from pytest_deteval.laws.subject import Subject
from pytest_deteval.laws.variations import untied
from pytest_deteval.scenes import Scene

__tracebackhide__ = True

# More than for a law, which adds to a scene what it needs. Here a mistake shows only if chance brings its scene.
EXAMPLES = 500


class _Difference(NamedTuple):
    kind: object  # kept while a scene is cut down, or every mistake would end as one about an empty scene
    text: str
    cause: Exception | None = None


def assert_agreement(
    function: Callable[[Rows, Rows], float],
    protocol: str,
    metric: str,
    *,
    options: Mapping[str, Any] | None = None,
    scenes: SearchStrategy[Scene] | Scene | None = None,
    ties: bool = True,
    tolerance: float = TOLERANCE,
    examples: int = EXAMPLES,
    seed: int = 0,
) -> None:
    """Fails, with the smallest scene found, if `function(truth, predictions)` differs from a protocol's metric.

    Undefined agrees only with undefined. Without `ties`, no scores or overlaps are equal, so that it does not matter
    how ties are broken.
    """
    subject, allowed = Subject(protocol, options or {}), limits.allowance(tolerance, "tolerance")
    name = getattr(function, "__name__", "the function")

    def difference(scene: Scene) -> _Difference | None:
        ours = subject.score(scene)[metric]
        rows = rows_of(scene)
        try:
            theirs = float(function(*rows))
        except Exception as error:
            return _Difference(type(error), f"{name} raised {type(error).__name__}: {error}", error)
        for finding in same({metric: ours}, {metric: theirs}, f"by {name}", tolerance=allowed):
            if not finding.holds:
                return _Difference((math.isnan(ours), math.isnan(theirs)), f"{metric} of {protocol} {finding.text}")
        return None

    def fail(scene: Scene, found: _Difference) -> NoReturn:
        scene = smallest(scene, lambda other: (again := difference(other)) is not None and again.kind == found.kind)
        last = difference(scene) or found
        code = f"    from pytest_deteval.strategies import Box, Scene\n\n{as_code('scene', scene)}"
        message = f"{last.text}.\n\n{code}\n\nTo keep this case as a test, pass scenes=scene."
        raise CounterExample(message, scene) from last.cause

    drawn = [scenes] if isinstance(scenes, Scene) else sample(subject.suitable(scenes), examples, seed)
    checked = [scene if ties else untied(scene) for scene in drawn]
    for scene in checked:
        if (found := difference(scene)) is not None:
            fail(scene, found)
    if not isinstance(scenes, Scene) and all(math.isnan(subject.score(scene)[metric]) for scene in checked):
        raise AssertionError(f"{metric} of {protocol} was undefined in every scene, so nothing was compared.")


def rows_of(scene: Scene) -> tuple[Rows, Rows]:
    """What a custom metric, or a function under `assert_agreement`, is given for a scene."""
    if not scene.has_sequences:
        return aligned(*scene.inputs(), "boxes", [])
    return aligned(*scene.inputs(), "tracks" if scene.has_tracks else "video", [], first_frame=scene.frames.start)
