"""RobMOTS against trackeval, KITTI-MOTS against motrics and trackeval, and memory against the size of the data set.

python benchmarks/mask_tracking.py [--scale 1.0] [--folder DIR] [--only robmots kitti memory]

The masks are generated: ellipses that drift and hide one another, at each benchmark's own image size and sequence
length. A folder that is given is filled once, and used again.
"""

import argparse
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np

from timing import measure, report

# Sequences, frames, height, width, tracks in a sequence, classes, and the typical radius of an object.
ROBMOTS = {
    "kitti_mots": (5, 380, 375, 1242, 40, [1, 3], 35),
    "mots_challenge": (1, 700, 1080, 1920, 55, [1], 70),
    "bdd_mots": (12, 200, 720, 1280, 60, [1, 2, 3, 4, 6, 7, 8], 35),
    "davis_unsupervised": (15, 70, 480, 854, 6, list(range(1, 25)), 90),
    "youtube_vis": (120, 28, 720, 1280, 4, list(range(1, 26)), 140),
    "ovis": (25, 70, 1080, 1920, 12, list(range(1, 20)), 140),
    "tao": (50, 36, 720, 1280, 12, list(range(1, 81)), 90),
    "waymo": (10, 198, 1280, 1920, 70, [1, 2, 3], 50),
}
KITTI = (21, 380, 375, 1242, 55, [1, 2], 35)
KITTI_METRICS = ("HOTA", "IDF1", "CLR_FP")


def ellipses(shapes, height, width):
    """From rows of the centre's x and y, and the two radii."""
    from deteval.data.masks import Masks
    from deteval.kernels.pairs import starts_of

    x, y, across, down = shapes.T
    left, right = (np.clip(x + side * across, 0, width).astype(int) for side in (-1, 1))
    starts = starts_of(right - left)
    owner = np.repeat(np.arange(len(shapes)), right - left)
    column = np.arange(len(owner)) + (left - starts[:-1])[owner]
    half = down[owner] * np.sqrt(np.maximum(1 - ((column - x[owner]) / across[owner]) ** 2, 0))
    edges = np.column_stack([column * height + np.clip(y[owner] + side * half, 0, height) for side in (-1, 1)])
    sizes = np.tile(np.int32([height, width]), (len(shapes), 1))
    return Masks.from_edges(2 * starts, edges.astype(np.int32).ravel(), sizes).unions(np.arange(len(x)), len(x))


def sequence(generator, frames, height, width, tracks, classes, radius, region):
    """The true and the predicted rows, each as frame, id, class and disjoint masks."""
    from dataclasses import replace

    from deteval import Predictions, tools

    sides = [], []
    kinds = generator.choice(classes, 3)
    for track in range(tracks + tracks // 3 + 1):
        is_false, is_region = track >= tracks, track == 0
        length = frames if is_region else generator.integers(3, max(frames // (8 if is_false else 2), 25))
        frame = np.arange(length) + generator.integers(frames - length + 1)
        centre = generator.uniform(0, [width, height]) + np.outer(np.arange(length), generator.normal(0, [2, 0.5]))
        size = np.tile(radius * generator.lognormal(0, 0.4, 2), (length, 1))
        kind = region if is_region else generator.choice(kinds if len(classes) > 7 else classes)
        rows = np.column_stack([frame, np.full((length, 2), [track + 1, kind]), centre, size])
        if not is_false:
            sides[0].append(rows)
        if not is_region:
            found = rows + generator.normal(0, 0.06, (length, 1)) * np.c_[0 * size, 0 * frame, size, size]
            found[:, 1] += 1000 * np.cumsum(generator.random(length) < 0.01)
            sides[1].append(found[generator.random(length) < 0.9])
    for side in map(np.concatenate, sides):
        columns = {"frames": side[:, 0], "track_ids": side[:, 1], "labels": side[:, 2], "scores": side[:, 1] % 1000}
        rows = Predictions.from_arrays(sequences="s", boxes=side[:, 3:], box_format="cxcywh", **columns)
        yield tools.non_overlap(replace(rows, masks=ellipses(side[:, 3:], height, width)), max_iou=1)


def write(path, rows, confidence="", *, as_boxes=False):
    masks = rows.masks
    if as_boxes:
        shapes = [f"{x:g} {y:g} {x + w:g} {y + h:g}" for x, y, w, h in masks.boxes]
    else:
        shapes = [f"{h} {w} {text}" for (h, w), text in zip(masks.sizes, masks.to_strings(), strict=True)]
    path.parent.mkdir(parents=True, exist_ok=True)
    shown = np.flatnonzero(masks.areas)
    path.write_text(
        "".join(f"{rows.frame[i]} {rows.track[i]} {rows.label[i]} {confidence}{shapes[i]}\n" for i in shown)
    )


def generate_robmots(folder, scale):
    generator = np.random.default_rng(0)
    for benchmark, (count, frames, height, width, *rest) in ROBMOTS.items():
        truth, names = folder / "gt/val" / benchmark, [f"s{index}" for index in range(max(round(count * scale), 1))]
        for name in names:
            true, predicted = sequence(generator, frames, height, width, *rest, region=100)
            write(truth / f"data/{name}.txt", true, "1 ", as_boxes=benchmark in ("tao", "waymo"))
            write(folder / f"trackers/val/ours/data/{benchmark}/{name}.txt", predicted, "0.9 ")
        (truth / "seqmap.txt").write_text("".join(f"{name} {frames} {height} {width}\n" for name in names))
        (truth / "clsmap.txt").write_text(" ".join(map(str, rest[1])))


def generate_kitti(folder, scale):
    generator = np.random.default_rng(1)
    names = [f"{index:04}" for index in range(max(round(KITTI[0] * scale), 2))]
    for name in names:
        true, predicted = sequence(generator, *KITTI[1:], region=10)
        write(folder / f"gt/label_02/{name}.txt", true)
        write(folder / f"trackers/ours/data/{name}.txt", predicted)
    (folder / "gt/evaluate_mots.seqmap.val").write_text("".join(f"{name} empty 0 {KITTI[1] - 1}\n" for name in names))


def deteval_files(protocol, truth, predictions, loaded=False, **options):
    import deteval

    warnings.simplefilter("ignore", deteval.InputWarning)
    if loaded:
        truth = deteval.GroundTruth.read(truth, format=protocol)
        predictions = deteval.Predictions.read(predictions, format=protocol)
    return lambda: deteval.evaluate(protocol, truth, predictions, **options).metrics


def deteval_command(*arguments):
    def run():
        command = [Path(sys.executable).with_name("deteval"), *arguments]
        subprocess.run(command, check=True, capture_output=True)
        return {}

    return run


def run_trackeval(datasets, families):
    import trackeval

    quiet = dict.fromkeys(["PRINT_RESULTS", "TIME_PROGRESS", "OUTPUT_SUMMARY", "OUTPUT_DETAILED", "PLOT_CURVES"], False)
    evaluator = trackeval.Evaluator(quiet | {"LOG_ON_ERROR": None})
    results, _ = evaluator.evaluate(datasets, [getattr(trackeval.metrics, name)() for name in families])
    return [trackers["ours"]["COMBINED_SEQ"] for trackers in results.values()]


def trackeval_robmots(folder):
    from trackeval.datasets import RobMOTS

    def run():
        config = {"GT_FOLDER": folder / "gt", "TRACKERS_FOLDER": folder / "trackers", "SPLIT_TO_EVAL": "val"}
        results = run_trackeval([RobMOTS(config | {"SUB_BENCHMARK": name}) for name in ROBMOTS], ["HOTA"])
        return {
            f"{kind}_HOTA/{name}": result[key]["HOTA"]["HOTA"].mean()
            for name, result in zip(ROBMOTS, results, strict=True)
            for kind, key in {"c": "cls_comb_cls_av", "d": "all"}.items()
        }

    return run


def trackeval_kitti(folder):
    from trackeval.datasets import KittiMOTS

    def run():
        dataset = KittiMOTS({"GT_FOLDER": str(folder / "gt"), "TRACKERS_FOLDER": str(folder / "trackers")})
        [result] = run_trackeval([dataset], ["HOTA", "CLEAR", "Identity"])
        return {
            f"{name}/{kind}": np.mean(fields[name])
            for kind, families in result.items()
            for fields in families.values()
            for name in KITTI_METRICS
            if name in fields
        }

    return run


def motrics_kitti(folder):
    import motrics

    def run():
        metrics = {}
        for path in sorted(folder.glob("gt/label_02/*.txt")):
            truth, regions = motrics.load_kitti_mots_gt(path)
            predictions = motrics.load_kitti_mots(folder / "trackers/ours/data" / path.name)
            for kind in ("car", "pedestrian"):
                frames = motrics.preprocess_kitti_mots(truth, predictions, kind, ignore_regions=regions)
                metrics[f"HOTA/{kind}/{path.stem}"] = motrics.compute_hota_from_similarity(*frames).hota
                metrics[f"IDF1/{kind}/{path.stem}"] = motrics.compute_identity_from_similarity(*frames).idf1
                motrics.compute_clear_from_similarity(*frames)
        return metrics

    return run


def prepared(folder, generate, scale):
    folder = folder / f"{generate.__name__.removeprefix('generate_')}-{scale:g}"
    if not folder.exists():
        generate(folder, scale)
    files = [path.read_bytes() for path in folder.rglob("*/*/*.txt") if path.stem[-1].isdecimal()]
    rows = sum(content.count(b"\n") for content in files)
    return folder, f"{len(files) // 2} sequences, {rows:,} rows, {sum(map(len, files)) / 1e6:.0f} MB"


def robmots_files(folder, **options):
    return partial(deteval_files, "robmots", folder / "gt/val", folder / "trackers/val/ours/data", **options)


def time_robmots(root, scale):
    folder, size = prepared(root, generate_robmots, scale)
    flags = "--GT_FOLDER", folder / "gt", "--TRACKERS_FOLDER", folder / "trackers", "--ROBMOTS_SPLIT", "val"
    command = partial(deteval_command, "robmots", *flags, "--OUTPUT_FOLDER", folder / "out", "--PLOT_CURVES", "False")
    timings = {
        "deteval, files": measure(robmots_files(folder), 3),
        "deteval, loaded": measure(robmots_files(folder, loaded=True), 3),
        "deteval, with J&F and Track mAP": measure(robmots_files(folder, j_and_f=True, track_map=True), 2),
        "deteval robmots, no plots": measure(command, 1),
        "trackeval, HOTA only": measure(partial(trackeval_robmots, folder), 1),
    }
    report(f"RobMOTS: {size} (target: 20 times trackeval)", timings)


def time_kitti(root, scale):
    folder, size = prepared(root, generate_kitti, scale)
    ours = partial(deteval_files, "mots", folder / "gt", folder / "trackers/ours/data", benchmark="KITTI-MOTS")
    timings = {
        "deteval, files": measure(ours),
        "deteval, loaded": measure(partial(ours, loaded=True)),
        "motrics": measure(partial(motrics_kitti, folder), 3),
        "trackeval": measure(partial(trackeval_kitti, folder), 1),
    }
    report(f"KITTI-MOTS: {size} (target: 3 times motrics)", timings)


def time_memory(root, scale):
    for factor in (1, 4):
        folder, size = prepared(root, generate_robmots, factor * scale)
        report(f"Memory, with sequences of the same length: {size}", {"deteval": measure(robmots_files(folder), 1)})


if __name__ == "__main__":
    parts = {"robmots": time_robmots, "kitti": time_kitti, "memory": time_memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="of the number of sequences")
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.only:
            parts[part](arguments.folder or Path(scratch), arguments.scale)
