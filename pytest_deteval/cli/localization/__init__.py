"""`deteval localization`: EvalLocalization's arguments, output files and messages."""

from pathlib import Path

import click

from deteval.errors import printable, warn_of
from deteval.files import write_atomically
from deteval.formats.localization import read_ground_truth, read_predictions
from deteval.protocols.localization import Localization, matching, summary
from pytest_deteval.cli.localization import drawing, files
from pytest_deteval.cli.localization.lines import reported_lines
from pytest_deteval.cli.overwriting import refuse_overwriting

_INPUT = click.Path(dir_okay=False, path_type=Path)
_OUTPUT = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)


@click.command("localization")
@click.argument("detections", type=_INPUT)
@click.argument("ground_truth", type=_INPUT)
@click.argument("summary_file", metavar="SUMMARY_CSV", type=_OUTPUT)
@click.option("-s", "--score", type=_INPUT, help="The scores of the detections.")
@click.option("-c", "--scoreTh", "cutoff", default=0.5, show_default=True, help="Only higher scores count.")
@click.option(
    "-o",
    "--overlapTh",
    "overlap",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    help="Only a higher IoU matches.",
)
@click.option(
    "-d",
    "--draw",
    type=click.Path(exists=True, file_okay=False, writable=True, path_type=Path),
    help="Draw true (blue) and false (red) positives on the images, as 1.png, 2.png, ... in this folder.",
)
@click.option("-t", "--truePos", "true_file", type=_OUTPUT, help="Write the true positives, in the input format.")
@click.option("-f", "--falsePos", "false_file", type=_OUTPUT, help="Write the false positives, in the input format.")
@click.option("-r", "--rpCurve", "curve_file", type=_OUTPUT, help="Write threshold, recall and precision. Needs -s.")
def command(
    detections: Path,
    ground_truth: Path,
    summary_file: Path,
    score: Path | None,
    cutoff: float,
    overlap: float,
    draw: Path | None,
    true_file: Path | None,
    false_file: Path | None,
    curve_file: Path | None,
) -> None:
    """Score cascade files as EvalLocalization does.

    Detections come first. Both files have a line `path n x y width height ...` for each image.
    """
    if curve_file and not score:
        raise click.UsageError("-r needs the scores of the detections: name their file with -s.")
    rules = Localization()
    options = rules.parse_options({"score_threshold": cutoff, "overlap_threshold": overlap})
    truth, listed = read_ground_truth(ground_truth), read_predictions(detections, score)
    _, predictions = rules.adapt(truth, listed, options)
    doubts = list(predictions.warnings)
    matches = matching.match(truth, predictions, options, doubts)
    warn_of(doubts)

    lines, evidence = reported_lines(truth, listed, predictions.unit.keys), matches.evidence
    drawings = [draw / f"{number}.png" for number in range(1, len(lines) + 1)] if draw else []
    pictures = [Path(line.path) for line in lines] if draw else []
    outputs = [summary_file, true_file, false_file, curve_file, *drawings]
    refuse_overwriting(outputs, [detections, ground_truth, score, *pictures])
    if homeless := [path for path in outputs if path and not path.exists() and not path.resolve().parent.is_dir()]:
        raise click.UsageError(f"{homeless[0]} cannot be written: its folder does not exist.")

    write_atomically(summary_file, files.summary_csv(lines, summary.counts_by_image(evidence, options)))
    click.echo(f"Save summary file in {printable(str(summary_file))} as CSV.")
    for path, chosen in ((true_file, matches.true), (false_file, matches.false)):
        if path:
            write_atomically(path, files.box_list(lines, listed, chosen))
    for line, path in zip(lines, drawings, strict=False):
        boxes = listed.boxes[line.rows]
        drawing.draw(line.path, boxes[matches.true[line.rows]], boxes[matches.false[line.rows]], path)
    if curve_file:
        write_atomically(curve_file, files.curve_csv(summary.curve_points(evidence)))
        click.echo(f"Save rp-curve in {printable(str(curve_file))} as CSV: in order threshold, recall, and precision.")
    if score:
        metrics = rules.summarize(evidence, options, evidence.once_each)
        click.echo(f"Average Precision: {metrics['AP'][0]:g}")
