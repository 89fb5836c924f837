"""Checks a metric against the laws that any sound one keeps, or against one of ours."""

from collections.abc import Iterable, Mapping
from fnmatch import filter as matching
from typing import Any

import pytest
from hypothesis.strategies import SearchStrategy

from deteval import InputError
from deteval.errors import suggestion
from pytest_deteval.laws.agreement import assert_agreement, rows_of
from pytest_deteval.laws.checks import Exempt, LawCheck
from pytest_deteval.laws.findings import metric_of
from pytest_deteval.laws.rules import LAWS
from pytest_deteval.laws.search import DEFAULT_EXAMPLES, CounterExample, sample
from pytest_deteval.laws.subject import Subject
from pytest_deteval.scenes import Scene

__all__ = [
    "LAWS",
    "CounterExample",
    "Exempt",
    "LawCheck",
    "assert_agreement",
    "laws_of",
    "parametrize_with_laws",
    "rows_of",
]


def parametrize_with_laws(protocol: str, **settings: Any) -> pytest.MarkDecorator:
    """Makes a test item of each law that applies. The test takes `law`, and calls `law.check()`.

    The settings are those of `laws_of`.
    """
    return pytest.mark.parametrize("law", list(laws_of(protocol, **settings).values()), ids=repr)


def laws_of(
    protocol: str,
    *,
    options: Mapping[str, Any] | None = None,
    exempt: Iterable[Exempt] = (),
    scenes: SearchStrategy[Scene] | Scene | None = None,
    examples: int = DEFAULT_EXAMPLES,
    seed: int = 0,
) -> dict[str, LawCheck]:
    """The laws that apply to a protocol or custom metric, by name."""
    subject, exemptions = Subject(protocol, options or {}), list(exempt)
    scenes = subject.suitable(scenes)
    [typical] = sample(scenes, 1, seed)
    names = [name for name, law in LAWS.items() if law.applies(subject, typical)]
    for exemption in exemptions:
        _require_sense(exemption, subject, names)
    return {
        name: LawCheck(name, subject, [each for each in exemptions if each.law == name], scenes, examples, seed)
        for name in names
    }


def _require_sense(exemption: Exempt, subject: Subject, laws: list[str]) -> None:
    if not isinstance(exemption, Exempt):
        raise InputError(f"exempt= holds {exemption!r}; give a list of Exempt(law, reason).")
    if exemption.law not in laws:
        raise InputError(f"No law {exemption.law!r} applies to {subject.name}. {suggestion(exemption.law, laws)}")
    if not exemption.reason.strip():
        raise InputError(f"The exemption from {exemption.law!r} needs a reason.")
    for pattern in exemption.patterns:
        if not matching(subject.declared, metric_of(pattern)):
            raise InputError(
                f"No metric of {subject.name} matches {pattern!r}. {suggestion(pattern, subject.declared)}"
            )
