"""`deteval pedestrian occlusion-ratios`."""

import gzip
import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from deteval import GroundTruth
from deteval.errors import printable
from deteval.files import read_text, write_atomically
from deteval.formats.pedestrian import OCCLUSION_RATIOS
from deteval.formats.pedestrian_labels import OCCLUDER_IDS, PERSON_IDS
from deteval.protocols.pedestrian.pixels import Group, with_occlusion_ratios


def _class_ids(context: click.Context, parameter: click.Parameter, text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not whole numbers between commas, such as 24,25.") from None


def _with_progress(images: list[Group]) -> Iterator[Group]:
    with click.progressbar(images, label="Reading label images", file=sys.stderr) as shown:
        yield from shown


@click.command("occlusion-ratios")
@click.argument("gt_file", type=Path)
@click.argument("labels", type=Path)
@click.option("--out", type=Path, required=True, metavar="FILE", help="The ground truth to create.")
@click.option(
    "--person-ids",
    default=",".join(map(str, PERSON_IDS)),
    callback=_class_ids,
    metavar="ID,...",
    help="The semantic classes of people. Default: those of Cityscapes.",
)
@click.option(
    "--occluder-ids",
    default=",".join(map(str, OCCLUDER_IDS)),
    callback=_class_ids,
    metavar="ID,...",
    help="The semantic classes that can hide a person. Default: those of Cityscapes.",
)
def command(gt_file: Path, labels: Path, out: Path, person_ids: list[int], occluder_ids: list[int]) -> None:
    """Copy GT_FILE, adding each pedestrian's three occlusion ratios.

    LABELS is a folder with NAME_instanceIds.png and NAME_labelIds.png for each picture, or Cityscapes' gtFine.
    Each pedestrian needs an `instance_id`, the value of its pixels in the instance image.
    """
    if out.is_file():
        raise click.BadParameter(f"{printable(str(out))} exists already. Name a new file.", param_hint="--out")
    truth = with_occlusion_ratios(
        GroundTruth.read(gt_file, format="pedestrian"),
        labels,
        person_ids=person_ids,
        occluder_ids=occluder_ids,
        progress=_with_progress,
    )
    # Python's own JSON, which gives back every other key as it was, NaN too.
    dataset = json.loads(read_text(gt_file))
    for name in OCCLUSION_RATIOS:
        for annotation, value in zip(dataset["annotations"], truth.extras[name].tolist(), strict=True):
            if not math.isnan(value):
                annotation[name] = value
    content = json.dumps(dataset).encode()
    write_atomically(out, gzip.compress(content, mtime=0) if out.suffix.lower() == ".gz" else content)
    click.echo(f"Wrote {printable(str(out))}", err=True)
