"""What the records of COCO's files have in common, and their columns."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from deteval.data.arrays import Indices
from deteval.data.keys import KeyColumn, as_key
from deteval.data.source import Source
from deteval.errors import InputError, shorten
from deteval.kernels.records import code_column

Id = int | float | str
Box = tuple[float, float, float, float]


class Category(msgspec.Struct, gc=False):
    id: Id
    name: Id | None = None


@dataclass(frozen=True)
class JsonList(Source):
    def locate(self, row: int) -> str:
        return f"{self.name}, {self.record}[{row}]"


def image_entries(images: list[dict[str, Any]], source: Source) -> list[tuple[int | str, dict[str, Any]]]:
    entries = []
    for row, image in enumerate(images):
        if (key := as_key(image.get("id"))) is None:
            raise InputError(
                f"{source.locate(row)}: an image needs an `id`, a whole number or text: {shorten(str(image))}"
            )
        del image["id"]
        entries.append((key, image))
    return entries


def ids_of(records: list[Any], field: str, source: Source) -> KeyColumn:
    position: dict[Id, int] = {}
    return checked_ids(code_column(records, field, position), position, field, source)


def checked_ids(codes: Indices, position: dict[Id, int], field: str, source: Source) -> KeyColumn:
    keys = [key for value in position if (key := value if type(value) is int else as_key(value)) is not None]
    if len(keys) == len(position):
        return KeyColumn(keys, codes)
    # Row by row, for the error to name the rows.
    return KeyColumn.of(np.array(list(position), object)[codes], field, source)
