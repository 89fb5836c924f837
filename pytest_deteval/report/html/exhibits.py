"""Gathers what the page shows of one result. Whatever cannot be shown gives way to a note that says why."""

from collections.abc import Mapping, Sequence

from deteval import InputError, Result
from deteval.errors import printable
from pytest_deteval.checks import incomparable
from pytest_deteval.report.curves import curves_by_title, timeline
from pytest_deteval.report.html import breakdowns
from pytest_deteval.report.html.album import Album
from pytest_deteval.report.html.curves import plots
from pytest_deteval.report.html.embedding import MOST_CLIPS, MOST_CLIPS_IF_PASSED, embedded
from pytest_deteval.report.html.model import Exhibit
from pytest_deteval.report.html.photos import Photos
from pytest_deteval.report.runs import Run, runs_of
from pytest_deteval.verdicts import Gate


def exhibit_of(result: Result, baseline: Result | None, gates: Sequence[Gate], photos: Photos) -> Exhibit:
    """`gates` are those that checked the result, if any did."""
    problem = incomparable(result, baseline) if baseline else ""
    results = {"baseline": baseline, "candidate": result} if baseline and not problem else {"candidate": result}
    exhibit, album = overview(results, gates, photos)
    if problem:
        exhibit.notes.append(printable(problem))
    if album is not None:
        passed = gates and not any(gate.failed for gate in gates)
        exhibit.gallery = embedded(album, MOST_CLIPS_IF_PASSED if passed else MOST_CLIPS)
    return exhibit


def overview(results: Mapping[str, Result], gates: Sequence[Gate], photos: Photos) -> tuple[Exhibit, Album | None]:
    """The exhibit without its gallery, and the album to fill one from. The last result is held against the first."""
    *earlier, result = results.values()
    baseline = earlier[0] if earlier else None
    # A gate lists the warnings itself.
    notes = [] if gates else [f"Warning: {doubt}" for doubt in (*result.warnings, *result.diagnosis)]
    runs = _runs(results, notes)
    album = _album(runs, gates, photos, notes)
    by_title = curves_by_title({run.name: run.result for run in runs})
    shown = plots(by_title)
    more_plots = len(by_title) - len(shown)
    if album and album.ranking.of_frames:
        errors = timeline(runs, album.entry(0).unit)
        shown += plots({errors[runs[-1].name].title: errors})

    failed = [check.metric for gate in gates for check in gate.failures if check.metric in result.metrics]
    metric = next((name for name in failed if "/" not in name), result.protocol.headline[0])
    exhibit = Exhibit(
        title=printable(result.title),
        slice_row=breakdowns.row_of(result, baseline, result.slice_name, metric) if result.slice_name else None,
        tables=breakdowns.tables(result, baseline, metric),
        plots=shown,
        more_plots=more_plots,
        notes=list(map(printable, notes)),
        gallery=None,
    )
    return exhibit, album


def _runs(results: Mapping[str, Result], notes: list[str]) -> list[Run]:
    try:
        return runs_of(results)
    except InputError as error:
        if len(results) == 1:
            notes.append(f"There are no curves or boxes: {error}")
            return []
        if alone := _runs(dict(list(results.items())[-1:]), notes):
            notes.append(f"The baseline has no curves or boxes: {error}")
        return alone


def _album(runs: Sequence[Run], gates: Sequence[Gate], photos: Photos, notes: list[str]) -> Album | None:
    if not runs:
        return None
    if not runs[-1].is_drawn:
        notes.append("There is no viewer: this result does not hold its boxes.")
        return None
    if not runs[0].is_drawn:
        notes.append("The baseline does not hold its boxes, so the viewer marks what was lost on the candidate alone.")
    explained = [gate.explanation.objects for gate in gates if gate.explanation and gate.explanation.objects]
    album = Album(runs, photos, [unit.name for unit in explained[0].units] if explained else [])
    if photos.folders and len(album) and not any(album.photo(rank, 0) for rank in range(min(len(album), MOST_CLIPS))):
        notes.append(f"No photograph was found in the image folder. One that was sought is {album.entry(0).name}.")
    return album
