"""The outcome of one evaluation."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from deteval.data.curve import Curve
from deteval.data.digest import digest
from deteval.data.evidence import Evidence
from deteval.data.keys import Key
from deteval.errors import InputError, UnknownMetricError, counted, printable, suggestion
from deteval.files import PathLike
from deteval.protocols import find_protocol
from deteval.protocols.base import Metric, Protocol
from deteval.results.signature import Signature
from deteval.results.slices import choose

if TYPE_CHECKING:
    from deteval.results.storage import StoredEvidence


class Result:
    """Metrics by name, the signature under which they hold, and the evidence behind them. Undefined is NaN."""

    def __init__(
        self,
        signature: Signature,
        metrics: Mapping[str, float | None],
        evidence: "Evidence | StoredEvidence | None" = None,
        *,
        warnings: Sequence[str] = (),
        slice_name: str | None = None,
    ) -> None:
        self.signature = signature
        # One NaN object for all, because dicts compare by identity first: equal results then have equal metrics.
        self.metrics = {name: math.nan if value is None or value != value else value for name, value in metrics.items()}
        # They quote paths, which in some locales hold bytes that no report could encode.
        self.warnings = tuple(text.encode(errors="surrogateescape").decode(errors="replace") for text in warnings)
        self.slice_name = slice_name
        self._evidence = evidence
        # It holds the inputs, so `evaluate` sets it only for a score near zero.
        self.diagnose: Callable[[Result], Sequence[str]] | None = None

    @classmethod
    def summarizing(
        cls, evidence: Evidence, signature: Signature, *, warnings: Sequence[str] = (), slice_name: str | None = None
    ) -> "Result":
        protocol = find_protocol(signature.protocol)
        options = protocol.parse_options(signature.options)
        summary = protocol.summarize(evidence, options, evidence.once_each)
        metrics = {name: float(values[0]) for name, values in summary.items()}
        metrics |= protocol.per_unit(evidence, options)
        counts = {name for name, metric in protocol.metrics(options).items() if metric.is_count}
        metrics |= {
            name: int(value)
            for name, value in metrics.items()
            if name.partition("/")[0] in counts and math.isfinite(value)
        }
        return cls(signature, metrics, evidence, warnings=warnings, slice_name=slice_name)

    def __getitem__(self, name: str) -> float:
        if name not in self.metrics:
            raise UnknownMetricError(
                f"{self.signature.protocol} has no metric {name!r}. {suggestion(str(name), self.metrics)}"
            )
        return self.metrics[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.metrics)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and (self.signature, self.metrics) == (other.signature, other.metrics)

    def __getstate__(self) -> dict[str, Any]:
        """Another process gets the diagnosis, rather than the inputs from which it is made, and finds the protocol."""
        state = {"diagnosis": self.diagnosis} | vars(self)
        return {name: value for name, value in state.items() if name not in ("protocol", "options")}

    def __repr__(self) -> str:
        return f"<Result of {self.title}: {counted(len(self.metrics), 'metric')}>"

    def __str__(self) -> str:
        from deteval.results.table import metric_tables

        shown = self.protocol.part_columns if self.signature.is_current() else ()
        return f"{printable(self.title)}\n\n{metric_tables(self.metrics, shown)}"

    @property
    def title(self) -> str:
        return str(self.signature) + (f"; slice {self.slice_name}" if self.slice_name else "")

    @cached_property
    def diagnosis(self) -> tuple[str, ...]:
        """For a score near zero, the reading of the input that would score far better. It takes several evaluations."""
        diagnose, self.diagnose = self.diagnose, None
        return tuple(diagnose(self)) if diagnose else ()

    @cached_property
    def protocol(self) -> Protocol[Any]:
        protocol = find_protocol(self.signature.protocol)
        if not self.signature.is_current():
            raise InputError(
                f"This result is of {protocol.name} revision {self.signature.revision}, and revision "
                f"{protocol.revision} is installed. Evaluate it again."
            )
        return protocol

    @cached_property
    def options(self) -> Any:
        return self.protocol.parse_options(self.signature.options)

    @cached_property
    def _declarations(self) -> Mapping[str, Metric]:
        return self.protocol.metrics(self.options)

    def declaration(self, name: str) -> Metric:
        """The direction, range and meaning of a metric."""
        self[name]
        return self._declarations[name.partition("/")[0]]

    @property
    def evidence(self) -> Evidence:
        """Raises InputError if the result was loaded without it."""
        if self._evidence is None:
            raise InputError("the result was stored without its evidence.")
        if not isinstance(self._evidence, Evidence):
            from deteval.results.rehearsal import rehearse

            unpacked = self._evidence.unpack()
            if self.signature.is_current():
                rehearse(self.protocol, self.options, unpacked, self.metrics)
            self._evidence = unpacked
        return self._evidence

    def curves(self) -> Sequence[Curve]:
        """The protocol's curves, for `pytest_deteval.report.plots`."""
        return self.protocol.curves(self.evidence, self.options)

    def slice(
        self,
        *,
        units: Iterable[Key] | None = None,
        pattern: str | None = None,
        attributes: Mapping[str, object] | None = None,
        name: str | None = None,
    ) -> "Result":
        """The result of the images or sequences that meet every condition, without matching again.

        `units` lists ids or names; `pattern` is a glob for the file name or the sequence's name; `attributes` maps
        an attribute to a value or a list of values. `name` labels the slice in reports, and names its baseline.
        """
        self.protocol  # noqa: B018 (refuses the evidence of another revision)
        keep, conditions = choose(self.evidence.units, units, pattern, attributes)
        evidence = self.evidence.select(keep)
        signature = msgspec.structs.replace(self.signature, subset=digest(list(map(str, evidence.units.ids))))
        label = name or ", ".join(filter(None, [self.slice_name, conditions]))
        part = Result.summarizing(evidence, signature, warnings=self.warnings, slice_name=label)
        if self.diagnose or self.diagnosis:
            part.diagnose = lambda _: self.diagnosis
        return part

    def save(self, path: PathLike) -> None:
        """Writes a JSON file and, beside it, the evidence. The old pair stays whole until the new one is."""
        from deteval.results import storage

        try:
            evidence = self.evidence
        except InputError:
            evidence = None
        document = storage.Document(storage.FORMAT, self.signature, dict(self.metrics), slice=self.slice_name)
        storage.write(Path(path), document, evidence)

    @classmethod
    def load(cls, path: PathLike) -> "Result":
        """Without its evidence file a result still has its metrics, but cannot be sliced or resampled."""
        from deteval.results import storage

        stored = storage.read(Path(path))
        try:
            signature = stored.signature.completed()
        except InputError as error:
            raise InputError(f"{path}: its signature does not fit this release. {error}") from None
        evidence = None if stored.evidence is None else storage.StoredEvidence(Path(path), stored.evidence)
        return cls(signature, stored.metrics, evidence, slice_name=stored.slice)
