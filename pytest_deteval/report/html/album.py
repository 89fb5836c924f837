"""Every clip of some runs, worst first. A report embeds the first few, and `deteval view` serves any."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from deteval import InputError
from deteval.data.arrays import Array
from deteval.data.drawing import Details
from deteval.data.evidence import Table
from deteval.data.outcomes import Cause
from deteval.errors import printable
from deteval.formats.pictures import picture_size
from deteval.protocols.shared.box_errors import EXCUSED
from pytest_deteval.report.html.marks import flat, marks, scores, three_digits
from pytest_deteval.report.html.model import Clip, Entry, Frame, Gallery, Mark
from pytest_deteval.report.html.photos import Photos
from pytest_deteval.report.html.ranking import Ranking
from pytest_deteval.report.runs import Run


class _Rows:
    """A table's rows by picture."""

    def __init__(self, table: Table, ranking: Ranking) -> None:
        self.table, pictures = table, ranking.pictures(table)
        self._order = np.argsort(pictures, kind="stable")
        self._pictures = pictures[self._order]

    def within(self, span: range) -> Array:
        return self._order[slice(*np.searchsorted(self._pictures, [span.start, span.stop]))]


class Album:
    """The last run is the one under test, and must be drawn. The first is its baseline."""

    def __init__(self, runs: Sequence[Run], photos: Photos, listed_first: Sequence[str] = ()) -> None:
        self.ranking, self._photos = Ranking(runs, listed_first), photos
        self._own, self._drawn = runs[-1], [run for run in runs if run.is_drawn]
        self._change = np.sign(runs[-1].outcomes.credit.astype(float) - runs[0].outcomes.credit).astype(int)
        self._objects, self._ignored = (
            _Rows(self._own.drawing.tables[name], self.ranking) for name in ("objects", "ignored")
        )
        self._detections = [_Rows(run.detections, self.ranking) for run in self._drawn]

    def __len__(self) -> int:
        return len(self.ranking.order)

    def gallery(self) -> Gallery:
        """As yet without entries."""
        own, objects = self._own, self._objects.table
        scored = [run.detections["score"] for run in self._drawn if "score" in run.detections]
        misses = [run.outcomes.cause for run in self._drawn] + [objects.get("cause", [Cause.LOW_SCORE])] * bool(scored)
        ends = np.concatenate([[0.0, 1.0], *scored])
        return Gallery(
            runs=[printable(run.name) for run in self._drawn],
            classes=list(map(printable, own.result.evidence.classes)),
            causes=list(own.outcomes.causes),
            miss_causes=_errors(misses),
            alarm_causes=_errors([run.detections["cause"] for run in self._drawn]),
            confident=[list(map(three_digits, run.confident.tolist())) for run in self._drawn],
            score_range=(float(np.floor(ends.min())), float(np.ceil(ends.max()))) if scored else None,
            has_tracks="tracks" in own.drawing.tables,
            compared=len(self.ranking.runs) > 1,
            basis=own.outcomes.basis,
            noun="clip" if self.ranking.of_frames else "image",
            total=len(self),
        )

    def entry(self, rank: int) -> Entry:
        own, span = self._own, self._span(rank)
        objects, detections = self._objects.within(span), self._detections[-1].within(span)
        faults: set[tuple[int, int]] = set()
        for table, cause, rows in [
            (self._objects.table, own.outcomes.cause, objects[own.outcomes.cause[objects] != Cause.NONE]),
            (own.detections, own.detections["cause"], detections[own.false[detections]]),
        ]:
            labels = table["label"][rows].tolist() if "label" in table else [-1] * len(rows)
            faults.update(zip(labels, cause[rows].tolist(), strict=True))
        return self.ranking.entry(self.ranking.order[rank], sorted(faults))

    def clip(self, rank: int) -> Clip:
        span = self._span(rank)
        unit, _ = self.ranking.place(span[0])
        details = [run.drawing.details(self.ranking.units.ids[unit]) for run in self._drawn]
        frames = [self._frame(picture, details) for picture in span]
        return Clip(self._size(rank, frames), frames)

    def photo(self, rank: int, position: int) -> Path | None:
        return self._photo(self._span(rank)[position])

    def _span(self, rank: int) -> range:
        return self.ranking.span(self.ranking.order[rank])

    def _photo(self, picture: int) -> Path | None:
        unit, frame = self.ranking.place(picture)
        return self._photos.find(self.ranking.units.name(unit), frame)

    def _frame(self, picture: int, details: Sequence[Details]) -> Frame:
        span, own = range(picture, picture + 1), details[-1]
        return Frame(
            number=self.ranking.place(picture)[1],
            objects=self._true_marks(self._objects.within(span), own),
            ignored=marks(self._ignored.table, self._ignored.within(span), own.true),
            detections=[
                _predicted_marks(run, rows.within(span), detail)
                for run, rows, detail in zip(self._drawn, self._detections, details, strict=True)
            ],
            lines={name: list(map(flat, lines)) for name, lines in own.lines.items()},
            has_photo=self._photo(picture) is not None,
        )

    def _true_marks(self, rows: Array, details: Details) -> list[Mark]:
        track = self._own.outcomes.track
        found = marks(self._objects.table, rows, details.true, None if track is None else [track[row] for row in rows])
        fates = [
            zip(run.outcomes.cause[rows].tolist(), scores(run.drawing.tables["objects"], rows), strict=True)
            for run in self._drawn
        ]
        for mark, change, *own in zip(found, self._change[rows].tolist(), *fates, strict=True):
            mark.score, mark.change, mark.fates = None, change, own
        return found

    def _size(self, rank: int, frames: Sequence[Frame]) -> tuple[float, float]:
        """As the ground truth states it, or as the photograph has it, or else as far as the boxes reach."""
        span = self._span(rank)
        width, height = self.ranking.units.sizes[self.ranking.place(span[0])[0]].tolist()
        if width > 0 and height > 0:
            return width, height
        shown = [mark for frame in frames for own in (frame.objects, *frame.detections) for mark in own]
        boxes = np.array([mark.box for mark in shown]).reshape(-1, 4)
        width, height = (boxes[:, :2] + boxes[:, 2:]).max(axis=0, initial=1).tolist()
        if shown and max(width, height) < 2:
            return 1, 1  # the boxes are fractions of the image
        with suppress(InputError):
            if photo := next(filter(None, map(self._photo, span)), None):
                return picture_size(photo)
        return 1.05 * width, 1.05 * height


def _predicted_marks(run: Run, rows: Array, details: Details) -> list[Mark]:
    found = marks(run.detections, rows, details.predicted, run.track_ids(rows))
    if "switch" in run.detections:
        for mark, switch in zip(found, run.detections["switch"][rows].tolist(), strict=True):
            mark.change = int(switch)
    return found


def _errors(causes: Sequence[Array | Sequence[int]]) -> list[int]:
    return sorted(set(np.unique(np.concatenate(causes)).tolist()) - {Cause.NONE, EXCUSED})
