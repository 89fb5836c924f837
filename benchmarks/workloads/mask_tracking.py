"""KITTI-MOTS beside motrics, and RobMOTS beside trackeval, which is asked only for HOTA.

The masks are ellipses that drift and hide one another, at each benchmark's own image size and sequence length.
"""

from functools import partial

import numpy as np

import routes
from workload import FULL, SMALL, Peer, Workload, faster, repeat_sequences
from workloads.mot import combined_results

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
        length = frames if is_region else generator.integers(3, max(frames // (8 if is_false else 2), min(frames, 25)))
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


def write_robmots(folder, sequences=None, length=None):
    generator = np.random.default_rng(0)
    for benchmark, (count, frames, height, width, *rest) in ROBMOTS.items():
        truth, names = folder / "gt/val" / benchmark, [f"s{index}" for index in range(sequences or count)]
        frames = length or frames
        for name in names:
            true, predicted = sequence(generator, frames, height, width, *rest, region=100)
            write(truth / f"data/{name}.txt", true, "1 ", as_boxes=benchmark in ("tao", "waymo"))
            write(folder / f"trackers/val/ours/data/{benchmark}/{name}.txt", predicted, "0.9 ")
        (truth / "seqmap.txt").write_text("".join(f"{name} {frames} {height} {width}\n" for name in names))
        (truth / "clsmap.txt").write_text(" ".join(map(str, rest[1])))


def write_kitti(folder, sequences=KITTI[0], frames=KITTI[1]):
    generator = np.random.default_rng(1)
    names = [f"{index:04}" for index in range(sequences)]
    for name in names:
        true, predicted = sequence(generator, frames, *KITTI[2:], region=10)
        write(folder / f"gt/label_02/{name}.txt", true)
        write(folder / f"trackers/ours/data/{name}.txt", predicted)
    (folder / "gt/evaluate_mots.seqmap.val").write_text("".join(f"{name} empty 0 {frames - 1}\n" for name in names))


def trackeval_robmots(job):
    import trackeval

    folder = job.truth.parents[1]

    def run():
        config = {"GT_FOLDER": folder / "gt", "TRACKERS_FOLDER": folder / "trackers", "SPLIT_TO_EVAL": "val"}
        datasets = [trackeval.datasets.RobMOTS(config | {"SUB_BENCHMARK": name}) for name in ROBMOTS]
        results = combined_results(trackeval, datasets, ["HOTA"])
        return {
            f"{kind}_HOTA/{name}": result[key]["HOTA"]["HOTA"].mean()
            for name, result in zip(ROBMOTS, results, strict=True)
            for kind, key in {"c": "cls_comb_cls_av", "d": "all"}.items()
        }

    return run


def motrics_kitti(job):
    import motrics

    def run():
        metrics = {}
        for path in sorted(job.truth.glob("label_02/*.txt")):
            truth, regions = motrics.load_kitti_mots_gt(path)
            predictions = motrics.load_kitti_mots(job.predictions / path.name)
            for kind in ("car", "pedestrian"):
                frames = motrics.preprocess_kitti_mots(truth, predictions, kind, ignore_regions=regions)
                metrics[f"HOTA/{kind}/{path.stem}"] = motrics.compute_hota_from_similarity(*frames).hota
                metrics[f"IDF1/{kind}/{path.stem}"] = motrics.compute_identity_from_similarity(*frames).idf1
                motrics.compute_clear_from_similarity(*frames)
        return metrics

    return run


def robmots_command(job):
    folder = job.truth.parents[1]
    flags = "--GT_FOLDER", folder / "gt", "--TRACKERS_FOLDER", folder / "trackers", "--ROBMOTS_SPLIT", "val"
    return routes.command(routes.DETEVAL, "robmots", *flags, "--OUTPUT_FOLDER", "out", "--PLOT_CURVES", "False")


WORKLOADS = [
    Workload(
        "mots",
        "21 sequences, 7,980 frames, as in KITTI-MOTS",
        lambda folder: routes.Job("mots", folder / "gt", folder / "trackers/ours/data", {"benchmark": "KITTI-MOTS"}),
        {SMALL: partial(write_kitti, sequences=2, frames=25), FULL: write_kitti},
        partial(repeat_sequences, "label_02/*", "*"),
        routes=routes.WITH_SHAPES,
        tenfold_routes=["files"],
        peers=[Peer("motrics", motrics_kitti)],
        targets=[faster("files", 3)],
    ),
    Workload(
        "robmots",
        "8 benchmarks, 238 sequences, 15,000 frames",
        lambda folder: routes.Job("robmots", folder / "gt/val", folder / "trackers/val/ours/data"),
        {SMALL: partial(write_robmots, sequences=1, length=6), FULL: write_robmots},
        partial(repeat_sequences, "*/data/*", "*/*"),
        routes=routes.WITH_SHAPES | {"command": robmots_command},
        tenfold_routes=["files"],
        peers=[Peer("trackeval", trackeval_robmots, ["files", "process", "command"])],
        targets=[faster("files", 20), faster("command", 20)],
    ),
]
