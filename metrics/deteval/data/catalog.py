"""The images or sequences, and the classes, that a ground truth lists."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from deteval.data.arrays import Floats, Indices
from deteval.data.keys import Key, KeyColumn, ascending, refuse_repeats, tidy_class, tidy_name
from deteval.data.source import RowError, Source
from deteval.errors import InputError, counted, some

Attribute = str | int | float | bool
UnitKind = Literal["image", "sequence"]


@dataclass(frozen=True, eq=False)
class Units:
    """What is sampled independently: images or sequences, by ascending id.

    The attributes `file_name`, `width`, `height` and `length` have a meaning; any other is for slices.
    """

    kind: UnitKind
    ids: Sequence[Key]
    attributes: Sequence[Mapping[str, Attribute]]

    @classmethod
    def of(cls, kind: UnitKind, entries: Iterable[tuple[Key, Mapping[str, object]]], source: Source) -> "Units":
        ordered = sorted(entries, key=lambda entry: ascending(entry[0]))
        ids = [key for key, _ in ordered]
        refuse_repeats(ids, f"{source.name}: the list of {kind}s")
        return cls(kind, ids, [_storable(attributes) for _, attributes in ordered])

    def __len__(self) -> int:
        return len(self.ids)

    def __deepcopy__(self, memo: object) -> "Units":
        """Ids and attributes are scalars, and visiting each would take as long as reading them did."""
        return Units(self.kind, list(self.ids), list(map(dict, self.attributes)))

    def name(self, index: int) -> str:
        return str(self.attributes[index].get("file_name", self.ids[index]))

    def numbers(self, attribute: str) -> Floats:
        """One attribute of every unit; NaN where it is not a positive number."""
        values = (attributes.get(attribute) for attributes in self.attributes)
        return np.array([value if isinstance(value, (int, float)) and value > 0 else np.nan for value in values], float)

    @cached_property
    def sizes(self) -> Floats:
        return np.column_stack([self.numbers("width"), self.numbers("height")])

    @cached_property
    def position(self) -> Mapping[Key, int]:
        return {key: index for index, key in enumerate(self.ids)}

    @cached_property
    def position_by_text(self) -> Mapping[str, int]:
        return {str(key): index for index, key in enumerate(self.ids)}

    def select(self, indices: Sequence[int]) -> "Units":
        return Units(self.kind, [self.ids[i] for i in indices], [self.attributes[i] for i in indices])

    def index(self, column: KeyColumn, source: Source, mend: str = "") -> Indices:
        """Each row's position in this list. An id that is not listed is an error."""
        mend = mend or "The two inputs may be of different data sets or splits."
        return _index(column, self.position, self.ids, self.kind, source, mend)


@dataclass(frozen=True, eq=False)
class Classes:
    """Classes by ascending id."""

    ids: Sequence[Key]
    names: Sequence[str]

    @classmethod
    def of(cls, entries: Iterable[tuple[Key, str]], source: Source) -> "Classes":
        """Names and text ids are tidied, so two spellings of one are one class. A class with no name has its id."""
        given = list(entries)
        refuse_repeats([key for key, _ in given], f"{source.name}: the list of classes")
        tidied = {(tidy_class(key), tidy_name(name) or str(tidy_class(key))) for key, name in given}
        ordered = sorted(tidied, key=lambda entry: ascending(entry[0]))
        ids = [key for key, _ in ordered]
        refuse_repeats(ids, f"{source.name}: the list of classes")
        if not all(name for _, name in ordered):
            raise InputError(f"{source.name}: a class is blank. Give it a name or an id.")
        uses = Counter(name for _, name in ordered)
        # Real exports give two classes one name, and each needs a metric of its own.
        names = [name if uses[name] == 1 else f"{name}#{key}" for key, name in ordered]
        refuse_repeats(names, f"{source.name}: the list of class names")
        return cls(ids, names)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def position(self) -> Mapping[Key, int]:
        """By id, or else by name."""
        by_name: dict[Key, int] = {name: index for index, name in enumerate(self.names) if not name.isdecimal()}
        return by_name | {key: index for index, key in enumerate(self.ids)}

    @property
    def has_names(self) -> bool:
        """Rather than only numbers."""
        return not all(name.lstrip("-").isdecimal() for name in self.names)

    def index(self, column: KeyColumn, source: Source, mend: str) -> Indices:
        """Each row's position in this list. A class that is not listed is an error."""
        column = column.renamed(tidy_class)
        by_name = all(isinstance(key, str) and not key.isdecimal() for key in column.keys)
        return _index(column, self.position, self.names if by_name else self.ids, "class", source, mend)


def _storable(attributes: Mapping[str, object]) -> dict[str, Attribute]:
    """Attributes end up in committed baselines, so a link loses its query, which may hold an access token."""
    kept: dict[str, Attribute] = {}
    for name, given in attributes.items():
        value = given.tolist() if isinstance(given, (np.generic, np.ndarray)) else given
        if isinstance(value, (list, tuple, set)) and all(isinstance(entry, int | np.integer) for entry in value):
            value = " ".join(map(str, sorted(value)))  # RobMOTS lists class numbers for each sequence
        if isinstance(value, str):
            kept[name] = _without_secrets(value) if "://" in value else value
        elif isinstance(value, (int, float)) and abs(value) < 2**63:
            kept[name] = value
    return kept


def _without_secrets(link: str) -> str:
    scheme, _, rest = link.partition("?")[0].partition("://")
    # A password may have a slash in it, and a path an @.
    return f"{scheme}://{re.sub(r'^([^/]*|[^/]*:.*)@', '', rest)}"


def _index(
    column: KeyColumn, position: Mapping[Key, int], known: Sequence[Key], noun: str, source: Source, mend: str
) -> Indices:
    found = [position.get(key, -1) for key in column.keys]
    indices = column.translate(found)
    if -1 in found:
        unknown = sorted((key for key in column.keys if key not in position), key=ascending)
        rows = np.flatnonzero(indices < 0)
        # An image in which nothing was found has an id, and no rows.
        place, first = (source.locate(int(rows[0])), column[rows[0]]) if len(rows) else (source.name, unknown[0])
        raise RowError(
            f"{place}: the ground truth does not list the {noun} {first!r}. "
            f"Unknown, in {counted(len(rows), 'row')}: {some(unknown)}. Listed: {some(known, 8)}. "
            f"{_likely_cause(column.keys, unknown, known, noun)}{mend}",
            source,
            rows,
        )
    return indices


def _likely_cause(used: Sequence[Key], unknown: Sequence[Key], known: Sequence[Key], noun: str) -> str:
    if set(map(str, unknown)) <= set(map(str, known)):
        return "Only the type differs: one side has the id as text, the other as a number. "
    numbers = [key for key in used if isinstance(key, int)]
    if noun != "class" or len(numbers) < len(used):
        return ""
    causes = [
        f"Every id would fit if shifted by {shift:+d}. "
        for shift in (1, -1)
        if {number + shift for number in numbers} <= set(known)
    ]
    if not causes and min(numbers) >= 0 and max(numbers) <= len(known):
        return (
            "The ids look like positions in the list of classes, not the data set's own ids. For COCO's 80 classes, "
            "set the option class_map to 'coco80-to-91'. "
        )
    return "".join(causes)
