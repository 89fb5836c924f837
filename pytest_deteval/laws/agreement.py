"""Holds a user's implementation of a metric to ours."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from hypothesis.strategies import SearchStrategy

from deteval import Rows
from deteval.protocols.custom.alignment import aligned
from pytest_deteval import limits
from pytest_deteval.laws.findings import TOLERANCE, same
from pytest_deteval.laws.search import DEFAULT_EXAMPLES, CounterExample, as_code, sample, smallest
from pytest_deteval.laws.subject import Subject
from pytest_deteval.laws.variations import untied
from pytest_deteval.scenes import Scene

__tracebackhide__ = True


def assert_agreement(
    function: Callable[[Rows, Rows], float],
    protocol: str,
    metric: str,
    *,
    options: Mapping[str, Any] | None = None,
    scenes: SearchStrategy[Scene] | Scene | None = None,
    ties: bool = True,
    tolerance: float = TOLERANCE,
    examples: int = DEFAULT_EXAMPLES,
    seed: int = 0,
) -> None:
    """Fails, with the smallest scene found, if `function(truth, predictions)` differs from a protocol's metric.

    Undefined agrees only with undefined. Without `ties`, no scores or overlaps are equal, so that it does not matter
    how ties are broken.
    """
    subject, allowed = Subject(protocol, options or {}), limits.allowance(tolerance, "tolerance")
    name = getattr(function, "__name__", "the function")

    def difference(scene: Scene) -> str | Exception | None:
        ours = subject.score(scene)[metric]
        rows = rows_of(scene)
        try:
            theirs = float(function(*rows))
        except Exception as error:
            return error
        findings = same({metric: ours}, {metric: theirs}, f"by {name}", tolerance=allowed)
        return next((finding.text for finding in findings if not finding.holds), None)

    drawn = [scenes] if isinstance(scenes, Scene) else sample(subject.suitable(scenes), examples, seed)
    checked = [scene if ties else untied(scene) for scene in drawn]
    for scene in checked:
        if (found := difference(scene)) is not None:
            scene = smallest(scene, lambda other: type(difference(other)) is type(found))  # noqa: B023 (used at once)
            found = difference(scene) or found
            cause = found if isinstance(found, Exception) else None
            what = f"{name} raised {type(cause).__name__}: {cause}" if cause else f"{metric} of {protocol} {found}"
            code = f"    from pytest_deteval.strategies import Box, Scene\n\n{as_code('scene', scene)}"
            raise CounterExample(
                f"{what}.\n\n{code}\n\nTo keep this case as a test, pass scenes=scene.", scene
            ) from cause
    if not isinstance(scenes, Scene) and all(math.isnan(subject.score(scene)[metric]) for scene in checked):
        raise AssertionError(f"{metric} of {protocol} was undefined in every scene, so nothing was compared.")


def rows_of(scene: Scene) -> tuple[Rows, Rows]:
    """What a custom metric, or a function under `assert_agreement`, is given for a scene."""
    if not scene.has_sequences:
        return aligned(*scene.inputs(), "boxes", [])
    return aligned(*scene.inputs(), "tracks" if scene.has_tracks else "video", [], first_frame=scene.frames.start)
