from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from deteval import evaluate
from deteval.errors import InputError, some, warn_of
from deteval.files import read_text
from deteval.formats import mot
from deteval.formats.archive import opened
from deteval.formats.sequence_folders import (
    SequenceFiles,
    ground_truth_files,
    prediction_files,
    sequence_attributes,
)
from pytest_deteval.cli.trackeval.flags import Flags, SpacedLists, flag, names, shared_flags, switch
from pytest_deteval.cli.trackeval.output import is_reported, print_sheet, write_sheet
from pytest_deteval.cli.trackeval.sheets import sheet_of
from pytest_deteval.cli.trackeval.trackers import Tracker, find_trackers, score_each

_CLASS = "pedestrian"
_BENCHMARKS_WITH_OWN_RULES = ("MOT15", "MOT16", "MOT17", "MOT20", "DanceTrack", "custom")


@click.command("mot", cls=SpacedLists)
@flag("BENCHMARK", f"{', '.join(_BENCHMARKS_WITH_OWN_RULES)}. Any other name has MOT17's rules.", default="MOT17")
@flag("SPLIT_TO_EVAL", "Such as train, val or test.", default="train")
@switch("SKIP_SPLIT_FOL", False, "There is no folder <BENCHMARK>-<SPLIT_TO_EVAL> on either side.")
@switch("DO_PREPROC", True, "Leave out the predictions that match a distractor.")
@names(
    "METRICS",
    "Of HOTA, CLEAR, Identity and VACE.",
    type=click.Choice(["HOTA", "CLEAR", "Identity", "VACE"], case_sensitive=False),
    default=["HOTA", "CLEAR", "Identity"],
)
@flag("THRESHOLD", "The IoU at which CLEAR and Identity count a match.", type=float, default=0.5)
@names("SEQ_INFO", "The sequences to score, in place of a seqmap.")
@flag("GT_LOC_FORMAT", "Where a sequence's ground truth is.", default="{gt_folder}/{seq}/gt/gt.txt")
@names("CLASSES_TO_EVAL", "Only pedestrian.", type=click.Choice([_CLASS], case_sensitive=False), expose_value=False)
@shared_flags("mot_challenge", "", only_combined=False)
def command(
    benchmark: str,
    split_to_eval: str,
    skip_split_fol: bool,
    do_preproc: bool,
    metrics: tuple[str, ...],
    threshold: float,
    seq_info: tuple[str, ...],
    gt_loc_format: str,
    **shared: Any,
) -> None:
    """Score box trackers as TrackEval's run_mot_challenge.py does.

    \b
    GT_FOLDER/seqmaps/<BENCHMARK>-<split>.txt
    GT_FOLDER/<BENCHMARK>-<split>/<sequence>/gt/gt.txt
    TRACKERS_FOLDER/<BENCHMARK>-<split>/<tracker>/data/<sequence>.txt
    """
    flags = Flags(**shared)
    data_set = f"{benchmark}-{split_to_eval}"
    split = "" if skip_split_fol else data_set
    folder = flags.gt_folder / split
    sequences = seq_info or _listed_sequences(folder, data_set, flags)
    truth = mot.ground_truth_from(folder, _true_files(folder, sequences, gt_loc_format, flags))
    rules = next((name for name in _BENCHMARKS_WITH_OWN_RULES if name.lower() == benchmark.lower()), "MOT17")

    def score(tracker: Tracker) -> None:
        files = prediction_files(tracker.predictions) if tracker.predictions.exists() else {}
        if missing := [name for name in sequences if name not in files]:
            raise InputError(
                f"{tracker.predictions}: no file for {some(missing, 8)}. An empty file stands for a sequence with "
                "no detections; --SEQ_INFO names a subset to score."
            )
        predictions = mot.predictions_from(tracker.predictions, {name: files[name] for name in sequences})
        result = evaluate("mot", truth, predictions, benchmark=rules, preprocess=do_preproc, threshold=threshold)
        warn_of(result.diagnosis)
        evidence = result.evidence
        sheet = sheet_of(_CLASS, list(map(str, evidence.units.ids)), evidence.tables["sequences"])
        if is_reported(sheet, flags):
            write_sheet(sheet, tracker.title, metrics, tracker.output / flags.output_sub_folder, flags)
            if flags.print_results:
                print_sheet(sheet, tracker.title, metrics, flags)

    score_each(find_trackers(flags.trackers_folder / split, flags), flags, score)


def _listed_sequences(folder: Path, data_set: str, flags: Flags) -> list[str]:
    seqmap = flags.seqmap_file or (flags.seqmap_folder or flags.gt_folder / "seqmaps") / f"{data_set}.txt"
    if not (flags.seqmap_file or flags.seqmap_folder or seqmap.exists()):
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder. Check --GT_FOLDER, --BENCHMARK and --SPLIT_TO_EVAL.")
        return list(ground_truth_files(folder))
    listed = [name for line in read_text(seqmap).splitlines() if (name := line.partition(",")[0].strip(' \t"'))]
    # TrackEval takes the first line for a header even when it names a sequence, and so scores one too few.
    if listed and not (folder / listed[0]).is_dir():
        del listed[0]
    if not listed:
        raise InputError(f"{seqmap}: it lists no sequence. Expected the line `name`, and then a name on each line.")
    return listed


def _true_files(folder: Path, sequences: Sequence[str], location: str, flags: Flags) -> SequenceFiles:
    archive = folder / "data.zip"
    files = {}
    for name in sequences:
        file = Path(location.replace("{gt_folder}", str(folder)).replace("{seq}", name))
        if flags.input_as_zip and archive.is_file():
            file = opened(archive) / f"{name}.txt"
        elif not file.exists() and Path(f"{file}.gz").exists():
            file = Path(f"{file}.gz")
        files[name] = (file, sequence_attributes(folder / name))
    return files
