"""MOTChallenge beside motrics. We also compute VACE; it is asked for HOTA, CLEAR and Identity."""

import importlib
from functools import partial

import numpy as np

import routes
from workload import FULL, SMALL, Peer, Workload, faster, memory, repeat_sequences, write_rows

# The frames of each sequence, and the people in a frame.
MOT20 = [(429, 46), (2782, 56), (2405, 130), (3315, 195)]
# motrics counts switches and fragments differently from TrackEval, so MOTA is not compared.
COMPARED = {"HOTA": ["HOTA", "DetA", "AssA"], "Identity": ["IDF1"]}
# In crowds its HOTA, DetA and AssA are also 3e-8 off TrackEval's, so there TrackEval itself checks those.
COMPARED_IN_CROWDS = {"Identity": ["IDF1"]}


def job(folder):
    return routes.Job("mot", folder / "gt", folder / "trackers/ours")


def sequence(generator, frames, crowd):
    """The true and the predicted rows. The tracker misses people, changes their ids, and strays from a few."""
    lengths = np.minimum(generator.integers(100, 800, max(frames * crowd // 450, crowd)), frames)
    person = np.repeat(np.arange(len(lengths)), lengths)
    first_rows = np.cumsum(lengths) - lengths
    frame = np.arange(len(person)) + (generator.integers(1, frames - lengths + 2) - first_rows)[person]
    walked = generator.normal(generator.normal(0, 0.4, (len(lengths), 2))[person], 0.5).cumsum(axis=0)
    corner = walked + (generator.uniform(0, [1850, 950], (len(lengths), 2)) - walked[first_rows])[person]
    size = (generator.uniform(25, 60, (len(lengths), 1)) * [1, 2.4])[person]

    identity = person + np.cumsum(generator.random(len(person)) < 0.002)
    astray = generator.normal(0, 30, (len(lengths), 2)) * (generator.random((len(lengths), 1)) < 0.04)
    error = generator.normal(0, 0.06, (2, len(person), 2))
    box = corner + astray[person] + error[0] * size, size * np.exp(error[1])
    found = np.column_stack([frame, identity + 1, *box, generator.beta(8, 2, len(person))])
    found = found[generator.random(len(person)) < 0.88]
    return np.column_stack([frame, person + 1, corner, size]), found[np.argsort(found[:, 0], kind="stable")]


def write(sequences, folder):
    generator, paths = np.random.default_rng(0), job(folder)
    for number, (frames, crowd) in enumerate(sequences):
        name, (true, found) = f"SEQ-{number:04}", sequence(generator, frames, crowd)
        write_rows(paths.truth / name / "gt/gt.txt", "%d,%d,%d,%d,%d,%d,1,1,1", true.round().astype(int))
        write_rows(paths.predictions / f"{name}.txt", "%d,%d,%.2f,%.2f,%.2f,%.2f,%.2f,-1,-1,-1", found)
        (paths.truth / name / "seqinfo.ini").write_text(f"[Sequence]\nname={name}\nseqLength={frames}\n")


def combined_results(trackeval, datasets, families=("HOTA", "CLEAR", "Identity")):
    """By data set, class and family. `trackeval` is that package, or motrics' stand-in for it."""
    quiet = dict.fromkeys(["PRINT_RESULTS", "TIME_PROGRESS", "OUTPUT_SUMMARY", "OUTPUT_DETAILED", "PLOT_CURVES"], False)
    evaluator = trackeval.Evaluator(quiet | {"LOG_ON_ERROR": None})
    results, _ = evaluator.evaluate(datasets, [getattr(trackeval.metrics, name)() for name in families])
    return [trackers["ours"]["COMBINED_SEQ"] for trackers in results.values()]


def peer(module, compared, job):
    trackeval = importlib.import_module(module)

    def run():
        dataset = trackeval.datasets.MotChallenge2DBox(
            {
                "GT_FOLDER": str(job.truth),
                "TRACKERS_FOLDER": str(job.predictions.parent),
                "TRACKER_SUB_FOLDER": "",
                "SKIP_SPLIT_FOL": True,
                "SEQ_INFO": {folder.name: None for folder in sorted(job.truth.iterdir())},
            }
        )
        [result] = combined_results(trackeval, [dataset])
        families = result["pedestrian"]
        return {name: np.mean(families[family][name]) for family, names in compared.items() for name in names}

    return run


MOTRICS = Peer("motrics", partial(peer, "motrics.compat.trackeval", COMPARED))


def untuned(name, description, sequences):
    return Workload(
        name,
        description,
        job,
        {FULL: partial(write, sequences)},
        routes={route: routes.WITH_BOXES[route] for route in ("arrays", "files", "process")},
        peers=[MOTRICS],
        targets=[faster("files", 1)],
    )


WORKLOADS = [
    Workload(
        "mot",
        "4 crowded sequences, 8,900 frames, 1,100,000 true boxes, as in MOT20",
        job,
        {SMALL: partial(write, [(25, 20)] * 2), FULL: partial(write, MOT20)},
        partial(repeat_sequences, "*", "*"),
        tenfold_routes=["files"],
        peers=[
            Peer("motrics", partial(peer, "motrics.compat.trackeval", COMPARED_IN_CROWDS)),
            Peer("trackeval", partial(peer, "trackeval", COMPARED)),
        ],
        targets=[faster("files", 10), memory("files", 500)],
    ),
    Workload("mot17", "MOT17's training set", job, {FULL: None}, peers=[MOTRICS], targets=[faster("files", 6)]),
    untuned("mot-short", "5,000 sequences of 20 frames and 3 people", [(20, 3)] * 5000),
    untuned("mot-long", "one sequence of 100,000 frames and 4 people at a time", [(100_000, 4)]),
]
