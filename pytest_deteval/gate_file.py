"""Reads a `*.deteval.yaml` file. Every mistake is an error with its line, since a check that is skipped cannot fail."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import yaml

from deteval import InputError
from deteval.errors import suggestion
from deteval.files import name_on_disk, read_text
from deteval.formats import yaml_text
from deteval.protocols import find_protocol
from deteval.protocols.base import Protocol
from pytest_deteval.two_runs import baseline_options

_CHECK_KEYS = ("floors", "ceilings", "tolerances", "noise_limit")
_INPUT_KEYS = ("ground_truth", "predictions", "options", "baseline_predictions", "baseline_options")
_FILE_KEYS = ("protocol", *_INPUT_KEYS, "slices", *_CHECK_KEYS)
_SLICE_KEYS = ("units", "pattern", "attributes", *_CHECK_KEYS)


@dataclass(frozen=True)
class Bound:
    metric: str
    value: float
    line: int


@dataclass(frozen=True)
class Scope:
    """The checks on the whole result, or on one slice."""

    line: int
    selection: dict[str, Any]  # the arguments of `Result.slice`; none for the whole
    floors: list[Bound]
    ceilings: list[Bound]
    tolerances: list[Bound]
    noise_limit: float | None

    def has_checks(self) -> bool:
        return bool(self.floors or self.ceilings or self.tolerances)


@dataclass(frozen=True)
class GateSpec:
    protocol: str
    ground_truth: Path
    predictions: Path
    baseline_predictions: Path | None
    options: dict[str, Any]
    baseline_options: dict[str, Any]  # all of them, for `baseline_predictions`
    whole: Scope
    slices: dict[str, Scope]


class _Section:
    """A YAML mapping that still knows its lines."""

    def __init__(self, path: Path, node: yaml.Node | None, keys: Collection[str] | None) -> None:
        self.path, self.line = path, node.start_mark.line + 1 if node else 1
        self.entries: dict[str, yaml.Node] = {}
        self.lines: dict[str, int] = {}
        if not isinstance(node, yaml.MappingNode) or not node.value:
            raise self.error(None, "expected `key: value` lines here.")
        for key, value in node.value:
            name = str(key.value)
            self.lines[name] = key.start_mark.line + 1
            if keys is not None and name not in keys:
                raise self.error(name, f"unknown key {name!r}. {suggestion(name, keys)}")
            self.entries[name] = value

    def error(self, key: str | None, message: str) -> InputError:
        return InputError(f"{self.path}, line {self.lines.get(key or '', self.line)}: {message}")

    def section(self, key: str, keys: Collection[str] | None = None) -> "_Section":
        return _Section(self.path, self.entries[key], keys)

    def text(self, key: str) -> str:
        """As written: YAML would make a number of a name like 007."""
        if key not in self.entries:
            raise self.error(None, f"the key {key!r} is missing.")
        if not isinstance(node := self.entries[key], yaml.ScalarNode) or not node.value:
            raise self.error(key, f"{key} must be one piece of text.")
        return str(node.value)

    def file(self, key: str) -> Path:
        return self.path.parent / name_on_disk(self.text(key))

    def texts(self, key: str) -> list[str]:
        node = self.entries[key]
        if not isinstance(node, yaml.SequenceNode) or not all(
            isinstance(entry, yaml.ScalarNode) for entry in node.value
        ):
            raise self.error(key, f"{key} must be a list, such as [a, b].")
        return [entry.value for entry in node.value]

    def value(self, key: str, shape: Any) -> Any:
        try:
            # Not strict, since YAML reads 1e-3 as text.
            return msgspec.convert(yaml_text.construct(self.entries[key], str(self.path)), shape, strict=False)
        except msgspec.ValidationError as error:
            raise self.error(key, f"{key}: {error}.") from None


_Scalar = bool | int | float | str | None
_Setting = _Scalar | list[_Scalar]


def read_gate_file(path: Path) -> GateSpec:
    top = _Section(path, yaml_text.compose(read_text(path), str(path)), _FILE_KEYS)
    slices = {}
    if "slices" in top.entries:
        listed = top.section("slices")
        slices = {name: _slice(listed.section(name, _SLICE_KEYS), name) for name in listed.entries}
    whole = _scope(top, {})
    if not whole.has_checks() and not slices:
        raise top.error(None, "nothing is checked. Add floors, ceilings or tolerances.")
    other_run = top.file("baseline_predictions") if "baseline_predictions" in top.entries else None
    if other_run and not any(scope.tolerances for scope in (whole, *slices.values())):
        raise top.error("baseline_predictions", "baseline_predictions has no effect without tolerances.")
    inputs = top.file("ground_truth"), top.file("predictions")
    if other_run and other_run.resolve() == inputs[1].resolve():
        raise top.error("baseline_predictions", "these are the predictions themselves, so the gate could never fail.")
    protocol = _protocol(top)
    options, of_baseline = _options(top, "options", protocol), _options(top, "baseline_options", protocol)
    if of_baseline and not other_run:
        raise top.error("baseline_options", "baseline_options has no effect without baseline_predictions.")
    if other_run:
        try:
            of_baseline = baseline_options(protocol, options, of_baseline, "the key baseline_options")
        except InputError as error:
            raise top.error("baseline_predictions", str(error)) from None
    return GateSpec(top.text("protocol"), *inputs, other_run, options, of_baseline, whole, slices)


def _protocol(top: _Section) -> Protocol[Any]:
    name = top.text("protocol")
    try:
        return find_protocol(name)
    except InputError as error:
        raise top.error("protocol", str(error)) from None


def _options(top: _Section, heading: str, protocol: Protocol[Any]) -> dict[str, Any]:
    if heading not in top.entries:
        return {}
    section = top.section(heading, protocol.options_type.__struct_fields__)
    options = {key: section.value(key, _Setting | dict[int | str, _Setting]) for key in section.entries}
    options |= {
        key: section.file(key) for key in protocol.path_options if isinstance(section.entries.get(key), yaml.ScalarNode)
    }
    try:
        protocol.parse_options(options)
    except InputError as error:
        raise section.error(
            next((key for key in options if f"option {key}=" in str(error)), None), str(error)
        ) from None
    return options


def _slice(section: _Section, name: str) -> Scope:
    selection: dict[str, Any] = {}
    if "units" in section.entries:
        selection["units"] = section.texts("units")
    if "pattern" in section.entries:
        selection["pattern"] = section.text("pattern")
    if "attributes" in section.entries:
        attributes = section.section("attributes")
        selection["attributes"] = {key: attributes.value(key, _Setting) for key in attributes.entries}
    if not selection:
        raise section.error(None, f"the slice {name!r} needs units, a pattern or attributes.")
    scope = _scope(section, selection | {"name": name})
    if not scope.has_checks():
        raise section.error(None, f"nothing is checked on the slice {name!r}. Add floors, ceilings or tolerances.")
    return scope


def _scope(section: _Section, selection: dict[str, Any]) -> Scope:
    def bounds(key: str) -> list[Bound]:
        if key not in section.entries:
            return []
        listed = section.section(key)
        return [Bound(metric, listed.value(metric, float), line) for metric, line in listed.lines.items()]

    noise_limit = section.value("noise_limit", float) if "noise_limit" in section.entries else None
    if noise_limit is not None and "tolerances" not in section.entries:
        raise section.error("noise_limit", "noise_limit has no effect without tolerances beside it.")
    return Scope(section.line, selection, bounds("floors"), bounds("ceilings"), bounds("tolerances"), noise_limit)
