"""One law for one protocol, as a test item runs it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hypothesis.strategies import SearchStrategy

from deteval.errors import counted
from pytest_deteval.laws.findings import Finding, covers
from pytest_deteval.laws.rules import LAWS
from pytest_deteval.laws.search import CounterExample, as_code, sample, smallest
from pytest_deteval.laws.subject import Subject
from pytest_deteval.scenes import Scene

__tracebackhide__ = True

_FURTHER = 5


@dataclass(frozen=True)
class Exempt:
    """Declares that a law is not kept, and why. The check then fails unless it finds the law broken.

    `metrics` are names or globs, each of which needs a counter-example. `AP` includes its parts, and `AP/*` is those
    alone. Give as `example` a scene that is too rare for the search to come upon.
    """

    law: str
    reason: str
    metrics: str | Sequence[str] = "*"
    example: Scene | None = None

    @property
    def patterns(self) -> Sequence[str]:
        return [self.metrics] if isinstance(self.metrics, str) else self.metrics


@dataclass(frozen=True, repr=False)
class LawCheck:
    name: str
    subject: Subject
    exemptions: Sequence[Exempt]
    scenes: SearchStrategy[Scene]
    examples: int
    seed: int

    def __repr__(self) -> str:
        return f"{self.subject.name}-{self.name}"

    def check(self, *scenes: Scene) -> set[str]:
        """Raises AssertionError with a small counter-example. Returns the metrics that could be judged.

        Given scenes, it checks those alone: that is how a counter-example becomes a test.
        """
        if scenes:
            return {finding.metric for finding in self._findings(scenes)}
        given = [exemption.example for exemption in self.exemptions if exemption.example is not None]
        findings = self._findings([*given, *sample(self.scenes, self.examples, self.seed)])
        if not findings:
            raise AssertionError(f"{self.subject.name} was undefined in every scene, so {self.name!r} was not tested.")
        for exemption in self.exemptions:
            for pattern in exemption.patterns:
                if not _is_broken(pattern, findings):
                    self._search_further(exemption, pattern)
        return {finding.metric for finding in findings}

    def _findings(self, scenes: Iterable[Scene]) -> list[Finding]:
        return [finding for scene in scenes for finding in self._held(scene)]

    def _held(self, scene: Scene) -> list[Finding]:
        """The findings, of which only exempt ones are breaches."""
        outcome = self._examine(scene)
        if not self._faults(outcome):
            assert isinstance(outcome, list)
            return outcome

        def fails_alike(other: Scene) -> bool:
            nonlocal outcome
            again = self._examine(other)
            if alike := type(again) is type(outcome) and self._faults(again):
                outcome = again
            return bool(alike)

        scene = smallest(scene, fails_alike)
        cause = outcome if isinstance(outcome, Exception) else None
        raise CounterExample(self._report(scene, self._faults(outcome)), scene) from cause

    def _examine(self, scene: Scene) -> list[Finding] | Exception:
        try:
            return list(LAWS[self.name].examine(self.subject, scene))
        except Exception as error:
            return error

    def _faults(self, outcome: list[Finding] | Exception) -> list[Finding]:
        """No exemption excuses an error."""
        if isinstance(outcome, Exception):
            return [Finding(self.subject.name, False, f"raised {type(outcome).__name__}: {outcome}")]
        patterns = [pattern for exemption in self.exemptions for pattern in exemption.patterns]
        return [
            finding
            for finding in outcome
            if not finding.holds and not any(covers(pattern, finding.figure) for pattern in patterns)
        ]

    def _search_further(self, exemption: Exempt, pattern: str) -> None:
        """Another seed, or another release of Hypothesis, draws other scenes. That must not void a true exemption."""
        count = self.examples * _FURTHER
        if not any(_is_broken(pattern, self._held(scene)) for scene in sample(self.scenes, count, self.seed)):
            who = self.subject.name if pattern == "*" else f"{pattern} of {self.subject.name}"
            raise AssertionError(
                f"{who} is exempt from the law {self.name!r} ({exemption.reason}), but kept it in "
                f"{counted(count, 'scene')}. Remove the exemption, or give it a scene as example=."
            )

    def _report(self, scene: Scene, faults: Sequence[Finding]) -> str:
        first, options = faults[0], f", options={dict(self.subject.options)!r}" if self.subject.options else ""
        scenes = ", scenes=scene" if self.subject.own_scenes is None else ""
        lines = [f"{self.subject.name} breaks the law {self.name!r}: {LAWS[self.name].statement}."]
        lines.append(f"{first.figure} {first.text}.")
        if others := [metric for metric in dict.fromkeys(fault.metric for fault in faults) if metric != first.metric]:
            lines.append(f"Also broken by {', '.join(others)}.")
        if first.scenes and first.scenes != (scene,):
            lines.append("\nWhat was scored:\n")
            lines += map(as_code, ("first", "second"), first.scenes)
        lines += [
            "\nTo keep this case as a test:\n",
            "    from pytest_deteval.laws import laws_of",
            "    from pytest_deteval.strategies import Box, Scene\n",
            as_code("scene", scene),
            f"    laws_of({self.subject.name!r}{options}{scenes})[{self.name!r}].check(scene)\n",
            f"If it is meant, declare it: exempt=[Exempt({self.name!r}, 'the reason')]",
        ]
        return "\n".join(lines)


def _is_broken(pattern: str, findings: Iterable[Finding]) -> bool:
    return any(not finding.holds and covers(pattern, finding.figure) for finding in findings)
