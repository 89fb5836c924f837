"""What the files of box tracks and of mask tracks have in common, once they are columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from deteval.data.arrays import Array, Floats, Integers
from deteval.data.catalog import Classes, Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key, KeyColumn
from deteval.data.masks import Masks
from deteval.data.predictions import Predictions
from deteval.data.source import Source


@dataclass(frozen=True, eq=False, kw_only=True)
class TrackRows:
    """The checked columns of several files, one after the other."""

    source: Source
    unit: KeyColumn
    frame: Integers
    track: KeyColumn
    label: KeyColumn
    confidence: Floats
    boxes: Floats
    masks: Masks | None = None
    warnings: Sequence[str] = ()

    def as_truth(self, units: Units, class_names: Mapping[Key, str], **extras: Array) -> GroundTruth:
        """A class without a name goes by its number."""
        classes = Classes.of(((key, class_names.get(key, str(key))) for key in self.label.keys), self.source)
        return GroundTruth(
            source=self.source,
            units=units,
            classes=classes,
            unit=units.index(self.unit, self.source),
            label=classes.index(self.label, self.source, ""),
            boxes=self.boxes,
            frame=self.frame,
            track=self.track,
            masks=self.masks,
            extras=extras,
            warnings=self.warnings,
        )

    def as_predictions(self) -> Predictions:
        return Predictions(
            source=self.source,
            unit=self.unit,
            label=self.label,
            boxes=self.boxes,
            scores=self.confidence,
            frame=self.frame,
            track=self.track,
            masks=self.masks,
            file_per_unit=True,
            warnings=self.warnings,
        )


def track_column(ids: Floats, source: Source, as_written: Callable[[], Iterable[str]]) -> KeyColumn:
    """`as_written` reads the files again, for ids that a float cannot hold."""
    column = KeyColumn.of(ids, "track id", source)
    if np.abs(ids).max(initial=0) < 2**53:
        return column
    return KeyColumn.of([int(Decimal(cell)) for cell in as_written()], "track id", source)
