"""What two results must share to be comparable."""

import json
from typing import Any

import msgspec

from deteval.data.ground_truth import GroundTruth
from deteval.protocols import find_protocol, has_protocol
from deteval.protocols.base import Protocol, plain_option


class Signature(msgspec.Struct, frozen=True):
    protocol: str
    revision: int
    options: dict[str, Any]  # all of them, defaults too
    ground_truth: str  # a digest of its content
    subset: str | None = None  # for a slice, a digest of which units it holds

    @classmethod
    def of(cls, protocol: Protocol[Any], options: msgspec.Struct, ground_truth: str) -> "Signature":
        return cls(protocol.name, protocol.revision, _as_json(protocol, options), ground_truth)

    @classmethod
    def for_truth(cls, protocol: Protocol[Any], options: msgspec.Struct, truth: GroundTruth) -> "Signature":
        """Of an adapted ground truth that `match` has accepted."""
        return cls.of(protocol, protocol.options_in_effect(truth, options), protocol.digest(truth, options))

    def __hash__(self) -> int:
        return hash((self.protocol, self.revision, self.ground_truth, self.subset))

    def __str__(self) -> str:
        """The protocol, and the options that are not at their defaults."""
        defaults, remark = {}, ""
        if self.is_current():
            protocol = find_protocol(self.protocol)
            defaults = _as_json(protocol, protocol.options_type())
            remark = protocol.remark(protocol.parse_options(self.options))
        changed = [
            f"{name}={_show(value)}" for name, value in sorted(self.options.items()) if defaults.get(name, ...) != value
        ]
        options = ", ".join(changed) or "default options"
        return f"{self.protocol} revision {self.revision}, {options}" + (f" ({remark})" if remark else "")

    def is_current(self) -> bool:
        """Whether this installation has the protocol at this revision."""
        return has_protocol(self.protocol) and find_protocol(self.protocol).revision == self.revision

    def completed(self) -> "Signature":
        """With the default of any option that the protocol has gained since this was stored."""
        if not self.is_current():
            return self
        protocol = find_protocol(self.protocol)
        return msgspec.structs.replace(self, options=_as_json(protocol, protocol.parse_options(self.options)))

    def differences(self, baseline: "Signature") -> list[str]:
        if self.protocol != baseline.protocol:
            return [f"the protocol was {baseline.protocol} and is {self.protocol}"]
        if self.revision != baseline.revision:
            return [self._revision_change(baseline.revision)]
        found = [
            f"the option {name} was {_show(baseline.options.get(name))} and is {_show(self.options.get(name))}"
            for name in self.options | baseline.options
            if self.options.get(name) != baseline.options.get(name)
        ]
        if self.ground_truth != baseline.ground_truth:
            found.append(
                f"the ground truth differs (its digest was {baseline.ground_truth} and is {self.ground_truth})"
            )
        elif self.subset != baseline.subset:
            found.append("the slice holds other images or sequences")
        return found

    def _revision_change(self, before: int) -> str:
        changes = find_protocol(self.protocol).changes if has_protocol(self.protocol) else {}
        between = range(min(before, self.revision) + 1, max(before, self.revision) + 1)
        notes = [
            f"Revision {revision}: {change.rstrip('.')}. "
            for revision, change in sorted(changes.items())
            if revision in between
        ]
        mend = (
            "To keep the gate's level, record the baseline again with the model that made it"
            if before < self.revision
            else f"The baseline is the newer one: upgrade the package that provides {self.protocol}"
        )
        return (
            f"the revision of {self.protocol} was {before} and is {self.revision}. The metric itself has changed, "
            f"which says nothing about the model. {''.join(notes)}{mend}"
        )


def _as_json(protocol: Protocol[Any], options: msgspec.Struct) -> dict[str, Any]:
    """JSON has no infinity, which therefore stands as text, rather than as the null that None is too."""
    signed = {
        name: plain_option(value)
        for name, value in msgspec.structs.asdict(options).items()
        if name not in protocol.input_options + protocol.path_options
    }
    return dict(json.loads(json.dumps(signed), parse_constant=str))


def _show(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
