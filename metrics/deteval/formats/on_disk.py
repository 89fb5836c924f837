"""Mask tracks whose rows are still in their files, so that a few sequences at a time can be read and scored."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from deteval.data.catalog import Attribute, Classes, Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.keys import Key, KeyColumn
from deteval.data.predictions import Predictions
from deteval.data.source import Source
from deteval.errors import InputError
from deteval.formats.mask_rows import SequenceFile, read_rows


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TruthOnDisk(GroundTruth):
    """Lists its sequences, and has no rows."""

    files: Mapping[str, SequenceFile]
    class_names: Mapping[Key, str]
    unlisted: Collection[str]  # sequences that have a file, but that the seqmap leaves out
    hashes: dict[str, int] = field(default_factory=dict)  # of each sequence's content, noted while it is in memory

    @classmethod
    def of(
        cls,
        path: Path,
        sequences: Mapping[str, tuple[SequenceFile, Mapping[str, Attribute]]],
        class_names: Mapping[Key, str],
        unlisted: Collection[str] = (),
        warnings: Sequence[str] = (),
    ) -> "TruthOnDisk":
        source, nothing = _source(path), np.zeros(0, np.int32)
        return cls(
            source=source,
            units=Units.of("sequence", ((name, attributes) for name, (_, attributes) in sequences.items()), source),
            classes=Classes([], []),
            unit=nothing,
            label=nothing,
            boxes=np.zeros((0, 4)),
            frame=np.zeros(0, np.int64),
            track=KeyColumn([], nothing),
            files={name: file for name, (file, _) in sequences.items()},
            class_names=class_names,
            unlisted=unlisted,
            warnings=warnings,
        )

    def load(self, units: Units) -> GroundTruth:
        rows = read_rows(self.source.name, {name: self.files[name] for name in map(str, units.ids)})
        return replace(rows, warnings=self.warnings).as_truth(units, self.class_names)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PredictionsOnDisk(Predictions):
    """Names its files, and has no rows."""

    files: Mapping[str, SequenceFile]
    changes: Sequence[Callable[[Predictions], Predictions]] = ()  # made to the rows as they are loaded

    @classmethod
    def of(cls, path: Path, files: Mapping[str, SequenceFile], truth: GroundTruth | None = None) -> "PredictionsOnDisk":
        """The files of sequences that the seqmap of `truth` leaves out are passed over."""
        if isinstance(truth, TruthOnDisk):
            files = {name: file for name, file in files.items() if name not in truth.unlisted}
        nothing = np.zeros(0, np.int32)
        return cls(
            source=_source(path),
            unit=KeyColumn(list(files), nothing),
            label=None,
            boxes=np.zeros((0, 4)),
            scores=None,
            frame=np.zeros(0, np.int64),
            track=KeyColumn([], nothing),
            file_per_unit=True,
            files=files,
        )

    def load(self, names: Iterable[str]) -> Predictions:
        loaded = self._read({name: self.files[name] for name in names})
        for change in self.changes:
            loaded = change(loaded)
        return loaded

    def _read(self, files: Mapping[str, SequenceFile]) -> Predictions:
        return read_rows(self.source.name, files).as_predictions()


def file_names(data: TruthOnDisk | PredictionsOnDisk, units: Units) -> Sequence[str]:
    """Both sides have been paired, so a name that differs is that of a lone file."""
    return [name if name in data.files else next(iter(data.files)) for name in map(str, units.ids)]


def changed(predictions: Predictions, change: Callable[[Predictions], Predictions]) -> Predictions:
    """Now or, for rows that are still in their files, when they are loaded."""
    if isinstance(predictions, PredictionsOnDisk):
        return replace(predictions, changes=[*predictions.changes, change])
    return change(predictions)


def _source(path: Path) -> Source:
    """A mistyped folder would otherwise pass for a lone file, until it came to be read."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    return Source(str(path))
