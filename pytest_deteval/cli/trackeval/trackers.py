"""Finds the trackers, and scores one after the other."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click

from deteval.errors import InputError, printable, suggestion
from deteval.files import visible_entries
from pytest_deteval.cli.trackeval.flags import Flags


@dataclass(frozen=True)
class Tracker:
    title: str
    predictions: Path
    output: Path


def find_trackers(folder: Path, flags: Flags) -> list[Tracker]:
    present = [entry.name for entry in visible_entries(folder) if entry.is_dir()]
    if not present:
        raise InputError(f"{folder}: no trackers here. Expected <tracker>/{flags.tracker_sub_folder}/.")
    for name in flags.trackers_to_eval:
        if not (folder / name).is_dir():
            raise InputError(f"{folder}: there is no tracker {name!r}. {suggestion(name, present)}")
    if flags.tracker_display_names and len(flags.tracker_display_names) != len(flags.trackers_to_eval):
        raise click.UsageError("--TRACKER_DISPLAY_NAMES needs one name for each of --TRACKERS_TO_EVAL.")
    chosen = flags.trackers_to_eval or present
    return [
        Tracker(title, _predictions(folder / name, flags), (flags.output_folder or folder) / name)
        for name, title in zip(chosen, flags.tracker_display_names or chosen, strict=True)
    ]


def _predictions(folder: Path, flags: Flags) -> Path:
    plain, zipped = folder / flags.tracker_sub_folder, folder / f"{flags.tracker_sub_folder}.zip"
    return zipped if flags.input_as_zip or (zipped.is_file() and not plain.is_dir()) else plain


def score_each(trackers: list[Tracker], flags: Flags, score: Callable[[Tracker], None]) -> None:
    """Raises if any fails, even when the others are scored all the same."""
    if flags.print_config:
        for name, value in click.get_current_context().params.items():
            shown = " ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
            click.echo(printable(f"{name.upper():<22} {shown}".rstrip()), err=True)
    failures = []
    for tracker in trackers:
        if flags.time_progress:
            click.echo(f"Evaluating {printable(tracker.title)}", err=True)
        try:
            score(tracker)
        except InputError as error:
            failures.append(f"{tracker.title}: {error}")
            if flags.break_on_error or flags.return_on_error:
                break
    if not failures:
        return
    if flags.log_on_error not in (None, "None"):
        with Path(str(flags.log_on_error)).open("a", encoding="utf-8") as log:
            log.writelines(f"{failure}\n" for failure in failures)
    raise InputError("\n".join(failures))
