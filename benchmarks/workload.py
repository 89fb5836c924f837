"""What the table needs to know of a workload: its files, routes, peers and targets."""

import gzip
import json
import re
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from routes import WITH_BOXES, Job
from timing import Timing

SMALL, FULL, TENFOLD = SIZES = "small", "1x", "10x"
COPIES = 10


@dataclass(frozen=True)
class Row:
    ours: Timing
    peer_name: str = ""
    peer: Timing | None = None  # the fastest

    @property
    def speed_up(self):
        return self.peer.wall / self.ours.wall


@dataclass(frozen=True)
class Target:
    route: str
    figure: Callable[[Row], float]
    unit: str  # may name the {peer}
    limit: float
    is_floor: bool = False
    size: str = FULL


def faster(route, times):
    return Target(route, lambda row: row.speed_up, "times as fast as {peer}", times, is_floor=True)


def within(route, times, size=FULL):
    return Target(route, lambda row: 1 / row.speed_up, "times as long as {peer}", times, size=size)


def memory(route, megabytes):
    return Target(route, lambda row: row.ours.peak_megabytes, "MB", megabytes)


@dataclass(frozen=True)
class Peer:
    """An evaluator, whose metrics must be ours, or a yardstick that gives none."""

    name: str
    contender: Callable
    routes: Collection[str] = ("files", "process")
    sizes: Collection[str] = (SMALL, FULL)
    scale: float = 1  # of its times, if it is given only a part of the work


@dataclass(frozen=True)
class Workload:
    name: str
    description: str
    job: Callable[[Path], Job]  # of the files in a folder
    write: Mapping[str, Callable[[Path], None]]  # by size
    repeat: Callable[[Job, Job], None] | None = None  # makes the size 10x out of copies of 1x
    routes: Mapping[str, Callable] = field(default_factory=WITH_BOXES.copy)
    tenfold_routes: Collection[str] = (
        "arrays",
        "loaded",
        "files",
        "process",
        "gate",
    )  # that the usual run has time for
    peers: Sequence[Peer] = ()
    targets: Sequence[Target] = ()
    files_of: str | None = None  # another workload, whose files these are too
    tolerance: Callable[[Mapping[str, float]], float] = lambda metrics: 1e-9
    runs: int | None = None

    @property
    def sizes(self):
        return [size for size in SIZES if size in self.write or (size == TENFOLD and self.repeat)]


class Inputs:
    """Generated files are kept in `cache`. What is made of given ones goes to `scratch`, so it is never stale."""

    def __init__(self, cache, scratch, given):
        self.cache, self.scratch, self.given = cache, scratch, given

    def job(self, workload, size):
        owner = workload.files_of or workload.name
        is_given = owner in self.given and size != SMALL
        folder = (self.scratch if is_given else self.cache) / f"{owner}-{size}"
        if not folder.exists():
            unfinished = folder.with_suffix(".partial")
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            job = workload.job(unfinished)
            if size == TENFOLD and workload.repeat:
                workload.repeat(self.job(workload, FULL), job)
            elif is_given:
                for source, target in zip(self.given[owner], (job.truth, job.predictions), strict=True):
                    _copy_unzipped(source, target)
            else:
                workload.write[size](unfinished)
            unfinished.rename(folder)
        return workload.job(folder)


def _copy_unzipped(source, target):
    """Peers read no gzip."""
    if source.is_dir():
        target.mkdir(parents=True)
        for entry in source.iterdir():
            _copy_unzipped(entry, target / entry.name.removesuffix(".gz"))
    else:
        target.write_bytes(gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes())


def write_json(path, document):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(document))


def write_rows(path, line, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{line}\n" * len(rows) % tuple(rows.ravel().tolist()))


def repeat_images(source, target):
    """For COCO's JSON. Each copy gets its own ids by two digits in front of them."""
    import msgspec

    def write(stream, listed):
        records = bytes(listed).strip()[1:-1]
        # Split once, so that each copy is one join.
        pieces = re.split(rb'": (?:(?<="id": )|(?<="image_id": ))', records)
        for copy in range(COPIES):
            stream.write((b"," if copy else b"[") + f'": {COPIES + copy}'.encode().join(pieces))
        stream.write(b"]")

    truth = msgspec.json.decode(source.truth.read_bytes(), type=dict[str, msgspec.Raw])
    with target.truth.open("wb") as stream:
        stream.write(b'{"categories": ' + bytes(truth["categories"]))
        for name in ("images", "annotations"):
            stream.write(f', "{name}": '.encode())
            write(stream, msgspec.json.format(truth[name], indent=0))
        stream.write(b"}")
    target.predictions.parent.mkdir(exist_ok=True)
    with target.predictions.open("wb") as stream:
        write(stream, msgspec.json.format(source.predictions.read_bytes(), indent=0))


def repeat_sequences(true, predicted, source, target):
    """Links what the two patterns match under ten names, and lists those in any sequence map."""
    for pattern, old, new in ((true, source.truth, target.truth), (predicted, source.predictions, target.predictions)):
        for path in [*old.glob(pattern), *old.rglob("*map*")]:
            place = new / path.relative_to(old)
            place.parent.mkdir(parents=True, exist_ok=True)
            if "seqmap" in path.name:
                lines = path.read_text().splitlines()
                place.write_text("".join(f"{copy}{line}\n" for copy in range(COPIES) for line in lines))
                continue
            for name in [path.name] if "map" in path.name else [f"{copy}{path.name}" for copy in range(COPIES)]:
                place.with_name(name).symlink_to(path)
