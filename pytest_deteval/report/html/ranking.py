"""Cuts a data set into clips, and ranks them: by how much worse they got or, for a lone run, by their errors."""

from collections.abc import Sequence

import numpy as np

from deteval.comparison.objects import NOTABLE_OVERLAP
from deteval.data.arrays import Array, Integers
from deteval.data.evidence import Table
from deteval.data.outcomes import Cause
from deteval.errors import counted, printable
from pytest_deteval.report.html.model import Entry
from pytest_deteval.report.runs import Run

FRAMES_PER_CLIP = 30


class Ranking:
    """Every picture has a number. A clip has `length` pictures in a row, all of one unit."""

    def __init__(self, runs: Sequence[Run], listed_first: Sequence[str] = ()) -> None:
        self.runs, self.units = runs, runs[-1].result.evidence.units
        own = runs[-1].drawing.tables
        self.of_frames = "frame" in own["objects"]
        tables = [own["objects"], *(run.detections for run in runs if run.is_drawn)]
        self.length, self.first_frame, self._stride = 1, 0, 1
        if self.of_frames:
            frames = np.concatenate([table["frame"] for table in tables])
            self.length, self.first_frame = FRAMES_PER_CLIP, int(frames.min(initial=1))
            self._stride = (int(frames.max(initial=1)) // self.length + 1) * self.length
            self._pictures = np.unique(np.concatenate([self.pictures(table) for table in tables]))
        else:
            self._pictures = np.arange(len(self.units))
        self._counts = self._count(self.pictures(own["objects"]))
        self.clips, self._starts = np.unique(self._pictures // self.length, return_index=True)
        self._starts = np.append(self._starts, len(self._pictures))
        self.order = self._worst_first(listed_first)

    def pictures(self, table: Table) -> Integers:
        first: Integers = table["unit"].astype(np.int64) * self._stride
        return first + (table["frame"] - self.first_frame) if self.of_frames else first

    def span(self, clip: int) -> range:
        """From its first picture with a box to its last."""
        return range(self._pictures[self._starts[clip]], self._pictures[self._starts[clip + 1] - 1] + 1)

    def place(self, picture: int) -> tuple[int, int | None]:
        """The unit and the frame."""
        unit, elapsed = divmod(picture, self._stride)
        return unit, elapsed + self.first_frame if self.of_frames else None

    def entry(self, clip: int, faults: list[tuple[int, int]]) -> Entry:
        span, rows = self.span(clip), slice(*self._starts[clip : clip + 2])
        unit, frame = self.place(span[0])
        harm = np.zeros(len(span))
        harm[self._pictures[rows] - span[0]] = _harm({name: values[rows] for name, values in self._counts.items()})
        name = printable(self.units.name(unit)) + ("" if frame is None else f", frames {frame}-{frame + len(span) - 1}")
        summary = self._summary({name: int(values[rows].sum()) for name, values in self._counts.items()})
        return Entry(name, summary, unit, frame, int(harm.argmax()), harm.clip(0).tolist(), faults)

    def _count(self, objects: Integers) -> dict[str, Array]:
        before, after = self.runs[0].outcomes, self.runs[-1].outcomes
        alarms, nowhere = self._alarms(self.runs[-1]), np.zeros(len(objects), bool)
        lost, gained, looser, tighter = after.cause != Cause.NONE, nowhere, nowhere, nowhere
        if before is not after:
            lost, gained = after.credit < before.credit, after.credit > before.credit
            # Only a drawing says in which frame a false alarm lies.
            known = self.runs[0].is_drawn or not self.of_frames
            alarms = (alarms - self._alarms(self.runs[0])) if known else 0 * alarms
            if before.overlap is not None and after.overlap is not None:
                both = (before.overlap > 0) & (after.overlap > 0) & ~lost & ~gained
                moved = (after.overlap.astype(np.int16) - before.overlap) * both
                looser, tighter = moved <= -NOTABLE_OVERLAP, moved >= NOTABLE_OVERLAP
        marked = {"lost": lost, "gained": gained, "looser": looser, "tighter": tighter}
        return {name: self._total(objects[rows]) for name, rows in marked.items()} | {"alarms": alarms}

    def _alarms(self, run: Run) -> Array:
        if self.of_frames:
            return self._total(self.pictures(run.detections)[run.false])
        return self._total(run.outcomes.alarms.unit, run.outcomes.alarms.count)

    def _total(self, pictures: Array, counts: Array | None = None) -> Array:
        return np.bincount(np.searchsorted(self._pictures, pictures), counts, len(self._pictures)).astype(float)

    def _worst_first(self, listed_first: Sequence[str]) -> list[int]:
        if not len(self.clips):
            return []
        harm = _harm({name: np.add.reduceat(values, self._starts[:-1]) for name, values in self._counts.items()})
        order: list[int] = np.argsort(-harm, kind="stable").tolist()
        if listed_first and not self.of_frames:
            place = {name: index for index, name in enumerate(listed_first)}
            order.sort(key=lambda unit: place.get(self.units.name(unit), len(place)))
        return order

    def _summary(self, counts: dict[str, int]) -> str:
        compared, alarms = len(self.runs) > 1, counts["alarms"]
        missed = "missed or switched" if "switch" in self.runs[-1].detections else "missed"
        parts = {
            f"{counts['lost']:,} {'lost' if compared else missed}": counts["lost"],
            f"{counts['gained']:,} gained": counts["gained"],
            ("-" if alarms < 0 else "+" * compared) + counted(abs(alarms), "false alarm"): alarms,
            f"{counts['looser']:,} placed worse": counts["looser"],
        }
        return ", ".join(text for text, count in parts.items() if count) or ("no change" if compared else "no errors")


def _harm(counts: dict[str, Array]) -> Array:
    """With the weights by which a failure's text picks its images."""
    placement = counts["looser"] - counts["tighter"]
    harm: Array = counts["lost"] - counts["gained"] + np.maximum(counts["alarms"], 0) / 2 + placement / 4
    return harm
