"""Flags as TrackEval's scripts spell them: `--NAME value`, `True` or `False`, and lists separated by spaces."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

Function = TypeVar("Function", bound=Callable[..., Any])


class SpacedLists(click.Command):
    """Takes `--NAME a b` for click's `--NAME a --NAME b`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        lists = {name for option in self.params if option.multiple for name in option.opts}
        spelt: list[str] = []
        flag = ""
        for argument in args:
            if argument.startswith("-"):
                flag = argument
            elif flag in lists and spelt[-1] != flag:
                spelt.append(flag)
            spelt.append(argument)
        return super().parse_args(ctx, spelt)


def flag(name: str, help: str, **settings: Any) -> Callable[[Function], Function]:
    return click.option(f"--{name}", name.lower(), help=help, show_default=True, **settings)


def switch(name: str, default: bool, help: str, **settings: Any) -> Callable[[Function], Function]:
    return flag(name, help, type=click.BOOL, default=default, metavar="True|False", **settings)


def names(name: str, help: str, **settings: Any) -> Callable[[Function], Function]:
    return flag(name, help, multiple=True, metavar="NAME...", **settings)


@dataclass(frozen=True, kw_only=True)
class Flags:
    """The ones that both commands take."""

    gt_folder: Path
    trackers_folder: Path
    output_folder: Path | None
    trackers_to_eval: tuple[str, ...]
    tracker_display_names: tuple[str, ...]
    tracker_sub_folder: str
    output_sub_folder: str
    seqmap_file: Path | None
    seqmap_folder: Path | None
    input_as_zip: bool
    break_on_error: bool
    return_on_error: bool
    log_on_error: str | None
    print_results: bool
    print_only_combined: bool
    print_config: bool
    time_progress: bool
    output_summary: bool
    output_detailed: bool
    output_empty_classes: bool
    plot_curves: bool


def shared_flags(data: str, output_sub_folder: str, *, only_combined: bool) -> Callable[[Function], Function]:
    unused = "Accepted, and without effect"
    threads = f"{unused}: DETEVAL_THREADS sets the number of threads."
    decorators: list[Callable[[Function], Function]] = [
        flag("GT_FOLDER", "Where the ground truth is.", type=Path, default=f"data/gt/{data}"),
        flag("TRACKERS_FOLDER", "Where the trackers are.", type=Path, default=f"data/trackers/{data}"),
        flag("OUTPUT_FOLDER", "Write to <this>/<tracker>, not to the tracker's own folder.", type=Path),
        names("TRACKERS_TO_EVAL", "The trackers' folder names. All of them if none is named."),
        names("TRACKER_DISPLAY_NAMES", "What tables and plots call each of TRACKERS_TO_EVAL."),
        flag("TRACKER_SUB_FOLDER", "Where a tracker's files are, within its folder.", default="data"),
        flag("OUTPUT_SUB_FOLDER", "Where the output goes, within that folder.", default=output_sub_folder),
        flag("SEQMAP_FILE", "The list of sequences to score.", type=Path),
        flag("SEQMAP_FOLDER", "The folder that holds that list.", type=Path),
        switch("INPUT_AS_ZIP", False, "Read <TRACKER_SUB_FOLDER>.zip, even where the folder exists too."),
        switch("BREAK_ON_ERROR", True, "Stop at the first tracker that fails. The exit status is 2 either way."),
        switch("RETURN_ON_ERROR", False, "The same."),
        flag("LOG_ON_ERROR", "Append failures to this file.", metavar="FILE"),
        switch("PRINT_RESULTS", True, "Print the tables."),
        switch("PRINT_ONLY_COMBINED", only_combined, "Leave single sequences and classes out of the tables."),
        switch("PRINT_CONFIG", True, "Print the settings, to standard error."),
        switch("TIME_PROGRESS", True, "Show progress, on standard error."),
        switch("OUTPUT_SUMMARY", True, "Write <class>_summary.txt."),
        switch("OUTPUT_DETAILED", True, "Write <class>_detailed.csv."),
        switch("OUTPUT_EMPTY_CLASSES", True, "Also report classes with no predictions."),
        switch("PLOT_CURVES", True, "Write <class>_plot.png and .pdf."),
        switch("DISPLAY_LESS_PROGRESS", True, f"{unused}.", expose_value=False),
        switch("USE_PARALLEL", False, threads, expose_value=False),
        flag("NUM_PARALLEL_CORES", threads, type=int, expose_value=False),
    ]

    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate
