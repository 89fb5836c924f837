"""Reads YAML within limits. A few lines of aliases can otherwise stand for billions of values."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml

from deteval.errors import InputError, shorten
from deteval.files import DEEPEST_NESTING

MOST_CHARACTERS = 4_000_000
LONGEST_VALUE = 65_536
MOST_ALIASED_VALUES = 100_000


def load(text: str, place: str, *, as_text: bool = False) -> Any:
    """`as_text` builds only text, lists and maps, so that `no` and `007` stay as they are written."""
    node = compose(text, place)
    return None if node is None else construct(node, place, as_text=as_text)


def compose(text: str, place: str) -> yaml.Node | None:
    """The document as nodes, which know their lines."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"{place}: {len(text):,} characters of YAML, and the limit is {MOST_CHARACTERS:,}.")
    with _refusing(place, 1):
        return _Composer(text, place).get_single_node()


def construct(node: yaml.Node, place: str, *, as_text: bool = False) -> Any:
    with _refusing(place, node.start_mark.line + 1):
        return (yaml.BaseLoader if as_text else yaml.SafeLoader)("").construct_document(node)


@contextmanager
def _refusing(place: str, line: int) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    # PyYAML lets Python's own errors through, as for `!!bool maybe` or the date 2020-13-01.
    except (yaml.YAMLError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or error
        raise InputError(
            f"{place}, line {mark.line + 1 if mark else line}: not YAML: {shorten(str(problem), 160)}."
        ) from None


class _Composer(yaml.SafeLoader):
    def __init__(self, text: str, place: str) -> None:
        super().__init__(text)
        self._place, self._depth, self._aliased = place, 0, 0
        self._extent: dict[yaml.Node, tuple[int, int]] = {}  # how many values each finished node holds, and how deep

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        self._check_depth(event, 1)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        assert node is not None
        if isinstance(event, yaml.AliasEvent):
            self._count_alias(event, node)
        else:
            extents = [self._extent[child] for child in self._children(node)]
            self._extent[node] = 1 + sum(size for size, _ in extents), 1 + max((deep for _, deep in extents), default=0)
        return node

    def _count_alias(self, alias: yaml.AliasEvent, node: yaml.Node) -> None:
        if node not in self._extent:
            raise self._error(alias, "this alias stands inside what it names. Write the value out")
        size, depth = self._extent[node]
        self._check_depth(alias, depth)
        self._aliased += size
        if self._aliased > MOST_ALIASED_VALUES:
            raise self._error(alias, f"the aliases stand for more values than the limit, {MOST_ALIASED_VALUES:,}")

    def _check_depth(self, event: yaml.Event, further: int) -> None:
        if self._depth + further > DEEPEST_NESTING:
            raise self._error(event, f"the values are nested more deeply than the limit, {DEEPEST_NESTING} levels")

    def _children(self, node: yaml.Node) -> list[yaml.Node]:
        if isinstance(node, yaml.ScalarNode):
            if len(node.value) > LONGEST_VALUE:
                raise self._error(node, f"the value is longer than the limit, {LONGEST_VALUE:,} characters")
            if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in node.value):
                raise self._error(node, f"{shorten(ascii(node.value))} holds an escape that is no character")
            return []
        if isinstance(node, yaml.SequenceNode):
            return list(node.value)
        # PyYAML would keep the last of two equal keys, and say nothing.
        seen: dict[str, yaml.Node] = {}
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "a key must be one piece of text")
            if key.value in seen:
                raise self._error(key, f"the key {shorten(key.value)!r} stands twice")
            seen[key.value] = key
        return [child for pair in node.value for child in pair]

    def _error(self, at: Any, message: str) -> InputError:
        return InputError(f"{self._place}, line {at.start_mark.line + 1}: {message}.")
