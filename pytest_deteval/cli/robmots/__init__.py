from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from deteval import InputError, Result, evaluate
from deteval.errors import warn_of
from deteval.files import write_atomically
from deteval.formats.robmots import benchmark_folders
from deteval.protocols.tracking.masks.batches import reporting_progress
from pytest_deteval.cli.robmots import results, tools
from pytest_deteval.cli.robmots.progress import progress
from pytest_deteval.cli.trackeval.flags import Flags, SpacedLists, flag, names, shared_flags
from pytest_deteval.cli.trackeval.output import is_reported, print_sheet, write_sheet
from pytest_deteval.cli.trackeval.trackers import Tracker, find_trackers, score_each

_TEST = ("kitti_mots", "bdd_mots", "davis_unsupervised", "youtube_vis", "tao")
_ALL = ("kitti_mots", "bdd_mots", "davis_unsupervised", "youtube_vis", "ovis", "tao", "mots_challenge", "waymo")
# Each split's benchmarks, in the order of final_results.csv.
SPLITS = {
    "train": ("kitti_mots", "davis_unsupervised", "youtube_vis", "ovis", "tao", "bdd_mots"),
    "val": _ALL,
    "test": _TEST,
    "test_live": _TEST,
    "test_post": ("mots_challenge", "waymo", "ovis"),
    "test_all": _ALL,
}


class _WithTools(SpacedLists, click.Group):
    pass


@click.group(
    "robmots",
    cls=_WithTools,
    invoke_without_command=True,
    subcommand_metavar="| TOOL SOURCE DESTINATION",
    commands=[tools.threshold, tools.nms, tools.stp, tools.png],
)
@flag("ROBMOTS_SPLIT", f"{', '.join(SPLITS)}, or a folder of your own.", default="train")
@names("BENCHMARKS", "Those of the split if none is named.")
@names("CLASSES_TO_EVAL", "Class names. Those of each clsmap.txt if none is named; `all` is always scored.")
@names(
    "METRICS",
    "What the tables and files show: HOTA, CLEAR, Identity, JAndF.",
    type=click.Choice(["HOTA", "CLEAR", "Identity", "JAndF"], case_sensitive=False),
    default=["HOTA"],
)
@flag("CLSMAP_FILE", "The list of classes to score.", type=Path)
@flag("CLSMAP_FOLDER", "The folder that holds that list, as <split>.clsmap.", type=Path)
@shared_flags("rob_mots", "results", only_combined=True)
def command(
    robmots_split: str,
    benchmarks: tuple[str, ...],
    classes_to_eval: tuple[str, ...],
    metrics: tuple[str, ...],
    clsmap_file: Path | None,
    clsmap_folder: Path | None,
    **shared: Any,
) -> None:
    """Score mask trackers as TrackEval's run_rob_mots.py does, or run one of RobMOTS's tools.

    \b
    GT_FOLDER/<split>/<benchmark>/{seqmap.txt,clsmap.txt,data/<sequence>.txt}
    TRACKERS_FOLDER/<split>/<tracker>/data/<benchmark>/<sequence>.txt
    """
    if click.get_current_context().invoked_subcommand:
        return
    flags, split = Flags(**shared), robmots_split
    truth = flags.gt_folder / _split_folder(flags.gt_folder, split)
    order = list(dict.fromkeys(benchmarks or SPLITS.get(split) or benchmark_folders(truth)))
    options: dict[str, Any] = {
        "benchmarks": order,
        "classes": classes_to_eval or None,
        "j_and_f": "JAndF" in metrics,
        "seqmap": flags.seqmap_file or (flags.seqmap_folder and flags.seqmap_folder / f"{split}.seqmap"),
        "clsmap": clsmap_file or (clsmap_folder and clsmap_folder / f"{split}.clsmap"),
    }

    def score(tracker: Tracker) -> None:
        with _status_file(tracker.output / "status.txt"):
            with progress("Sequences scored", shown=flags.time_progress) as advance, reporting_progress(advance):
                result = evaluate("robmots", truth, tracker.predictions, **options)
            warn_of(result.diagnosis)
            results.write_final_results(result, split, order, tracker.output / "final_results.csv")
            _report_classes(result, tracker, metrics, flags)
        if flags.print_results:
            results.print_final_results(result, tracker.title, order)

    score_each(find_trackers(flags.trackers_folder / _split_folder(flags.trackers_folder, split), flags), flags, score)


def _split_folder(root: Path, split: str) -> str:
    """The parts of the test set may share its folder."""
    return "test" if split.startswith("test_") and not (root / split).is_dir() else split


@contextmanager
def _status_file(path: Path) -> Iterator[None]:
    """Never says that the evaluation succeeded unless this one has, whatever files an earlier one left."""
    stale = "Any results in this folder are incomplete, or of an earlier run.\n"
    write_atomically(path, f"ERROR, evaluation did not finish. {stale}".encode())
    try:
        yield
    except InputError as error:
        write_atomically(path, f"ERROR, evaluation failed. {stale}\n{error}\n".encode(errors="backslashreplace"))
        raise
    write_atomically(path, b"Evaluation successful.\n")


def _report_classes(result: Result, tracker: Tracker, metrics: tuple[str, ...], flags: Flags) -> None:
    evidence, printed = result.evidence, []
    with progress("Classes written", shown=flags.time_progress) as advance:
        for benchmark, sheet in results.sheets(evidence):
            if is_reported(sheet, flags):
                write_sheet(sheet, tracker.title, metrics, tracker.output / flags.output_sub_folder / benchmark, flags)
                if flags.print_results and (sheet.name in results.COMBINATIONS or not flags.print_only_combined):
                    printed.append((benchmark, sheet))
            advance(int(f"{benchmark}/{sheet.name}" in evidence.classes), len(evidence.classes))
    for benchmark, sheet in printed:
        print_sheet(sheet, f"{tracker.title}-{benchmark}", metrics, flags)
