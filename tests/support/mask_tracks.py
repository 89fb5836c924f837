"""Small scenes of mask tracks: as rows, as files and as arrays."""

from typing import NamedTuple

import numpy as np

from deteval import GroundTruth, Predictions
from support.masks import rle_of

SIZE = (24, 40)


class Row(NamedTuple):
    frame: int
    track: int
    label: int
    bitmap: np.ndarray
    score: float = 1.0


def block(x, y, width, height, size=SIZE):
    bitmap = np.zeros(size, bool)
    bitmap[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)] = True
    return bitmap


LEFT, MIDDLE, RIGHT = (block(x, 2, 8, 10) for x in (0, 14, 30))


def track(number, label, bitmap, frames, score=1.0):
    return [Row(frame, number, label, bitmap, score) for frame in frames]


def disjoint(rows, exempt=()):
    """Earlier rows keep the pixels."""
    taken, kept = {}, []
    for row in rows:
        if row.label not in exempt:
            used = taken.setdefault(row.frame, np.zeros_like(row.bitmap))
            row = row._replace(bitmap=row.bitmap & ~used)
            used |= row.bitmap
        kept.append(row)
    return kept


def random_scene(generator, frames, classes, regions, *, regions_overlap=False, size=SIZE):
    """Ragged masks that drift. The predictions miss, stray, switch ids and mistake classes."""

    def wandering(number, label):
        x, y = generator.integers(-2, size[1] - 2), generator.integers(-2, size[0] - 2)
        width, height = generator.integers(2, 18, 2)
        shown = [frame for frame in frames if generator.random() < 0.85]
        ragged = [block(x + frame, y, width, height, size) & (generator.random(size) < 0.97) for frame in shown]
        return [Row(frame, number, label, bitmap) for frame, bitmap in zip(shown, ragged, strict=True)]

    true = [
        row for number in range(1, generator.integers(2, 6)) for row in wandering(number, generator.choice(classes))
    ]
    found = [
        Row(
            row.frame,
            row.track + 10 * (generator.random() < 0.2),
            row.label if generator.random() < 0.85 else generator.choice(classes),
            np.roll(row.bitmap, generator.integers(-1, 2, 2), (0, 1)),
        )
        for row in true
        if generator.random() < 0.85
    ]
    found += [row for number in range(30, 33) for row in wandering(number, generator.choice(classes))]
    true += [row for number in range(90, 93) for row in wandering(number, generator.choice(regions))]
    found = disjoint([row._replace(score=round(generator.random(), 3)) for row in found])
    return disjoint(true, regions if regions_overlap else ()), [found[i] for i in generator.permutation(len(found))]


def corners(bitmap):
    rows, columns = np.nonzero(bitmap)
    return (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if len(rows) else (0, 0, 0, 0)


def write_rows(path, rows, *, scores=True, boxes=False):
    lines = []
    for row in rows:
        if boxes:
            shape = np.add(corners(row.bitmap), 0.3 * (row.track % 3))
        else:
            shape = (*row.bitmap.shape, rle_of(row.bitmap)["counts"])
        lines.append(" ".join(map(str, [*row[:3], *[row.score] * scores, *shape])) + "\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines))
    return path


def write_mots(folder, scenes, length, benchmark="MOTS"):
    """`scenes` maps a sequence to its true and predicted rows. Returns the two inputs."""
    truth, predictions = folder / "gt", folder / "trackers/ours/data"
    for name, (true, found) in scenes.items():
        write_rows(truth / (f"{name}/gt/gt.txt" if benchmark == "MOTS" else f"label_02/{name}.txt"), true, scores=False)
        write_rows(predictions / f"{name}.txt", found, scores=False)
        if benchmark == "MOTS":
            (truth / name / "seqinfo.ini").write_text(f"[Sequence]\nseqLength={length}\n")
    if benchmark != "MOTS":
        (truth / "evaluate_mots.seqmap.val").write_text("".join(f"{name} empty 0 {length - 1}\n" for name in scenes))
    return truth, predictions


def write_robmots(folder, scenes, length, classes=(1,), ignored=""):
    """`scenes` maps `<benchmark>/<sequence>` to its true and predicted rows. Returns the two inputs."""
    truth, predictions, seqmaps = folder / "gt/train", folder / "trackers/train/ours/data", {}
    for full_name, (true, found) in scenes.items():
        benchmark, name = full_name.split("/")
        write_rows(truth / benchmark / f"data/{name}.txt", true, boxes=benchmark in ("tao", "waymo"))
        write_rows(predictions / f"{full_name}.txt", found)
        seqmaps.setdefault(benchmark, []).append(f"{name} {length} {SIZE[0]} {SIZE[1]} {ignored}".strip() + "\n")
    for benchmark, lines in seqmaps.items():
        (truth / benchmark / "seqmap.txt").write_text("".join(lines))
        (truth / benchmark / "clsmap.txt").write_text(" ".join(map(str, classes)))
    return truth, predictions


def columns_of(rows_by_sequence):
    rows = [row for own in rows_by_sequence.values() for row in own]
    return {
        "sequences": [name for name, own in rows_by_sequence.items() for _ in own],
        "frames": [row.frame for row in rows],
        "track_ids": [row.track for row in rows],
        "labels": [row.label for row in rows],
        "masks": [row.bitmap for row in rows],
    }


def predictions_of(rows_by_sequence):
    scores = [row.score for own in rows_by_sequence.values() for row in own]
    return Predictions.from_arrays(**columns_of(rows_by_sequence), scores=scores)


def as_arrays(scenes, length, **listed):
    true, found = ({name: sides[side] for name, sides in scenes.items()} for side in (0, 1))
    truth = GroundTruth.from_arrays(**columns_of(true), sequence_lengths=dict.fromkeys(scenes, length), **listed)
    return truth, predictions_of(found)
