"""COCO boxes beside the Rust evaluators, and the bootstrap beside hotcoco's."""

import importlib
import json
from functools import partial

import numpy as np

import routes
from workload import FULL, SMALL, TENFOLD, Peer, Target, Workload, faster, repeat_images, write_json

BOX_METRICS = ["AP", "AP50", "AP75", "APs", "APm", "APl", "AR1", "AR10", "AR100", "ARs", "ARm", "ARl"]
POSE_METRICS = ["AP", "AP50", "AP75", "APm", "APl", "AR", "AR50", "AR75", "ARm", "ARl"]
IMAGE = np.array([640, 480])
RESAMPLES = 1000
# hotcoco would take minutes for them all.
PEER_RESAMPLES = 100


def job(folder, **options):
    return routes.Job("coco", folder / "gt.json", folder / "predictions.json", options)


def write(folder, images=5000, classes=80, objects=7.3, detections=100, equal_scores=False):
    """Long-tailed classes, three to an image. Objects have outlines, which a reader must pass over."""
    generator = np.random.default_rng(0)
    commonness = 1 / np.arange(1, classes + 1)

    def some_classes(shape):
        return generator.choice(classes, shape, p=commonness / commonness.sum()) + 1

    def some_boxes(count):
        sizes = generator.lognormal(4, 1, (count, 1)) * generator.lognormal(0, 0.3, (count, 2))
        sizes = sizes.clip(2, 0.9 * IMAGE)
        return np.hstack([generator.uniform(0, IMAGE - sizes), sizes])

    counts = np.minimum(generator.geometric(1 / objects, images), int(5 * objects))
    image, boxes = np.repeat(np.arange(images), counts), some_boxes(counts.sum()).round(2)
    label = some_classes((images, 3))[image, generator.integers(3, size=len(image))]
    angle = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    rings = boxes[:, None, :2] + boxes[:, None, 2:] * (1 + np.column_stack([np.cos(angle), np.sin(angle)])) / 2
    true = {
        "id": np.arange(len(image)) + 1,
        "image_id": image + 1,
        "category_id": label,
        "bbox": boxes,
        "area": boxes[:, 2] * boxes[:, 3] * np.pi / 4,
        "iscrowd": (generator.random(len(image)) < 0.01).astype(int),
        "segmentation": rings.reshape(len(image), 1, -1).round(2),
    }

    # An image's first detections are aimed well, one at each object. Of the rest, some are aimed badly.
    found_in, rank = np.divmod(np.arange(images * detections), detections)
    aim = (np.cumsum(counts) - counts)[found_in] + rank % counts[found_in]
    good = (rank < counts[found_in]) & (generator.random(len(rank)) < 0.85)
    stray = ~good & (generator.random(len(rank)) < 0.35)
    error = generator.normal(size=(len(rank), 4)) * np.where(good, 0.08, 0.4)[:, None]
    found = np.hstack([boxes[aim, :2] + error[:, :2] * boxes[aim, 2:], boxes[aim, 2:] * np.exp(error[:, 2:])])
    found[stray] = some_boxes(stray.sum())
    score = generator.beta(np.where(good, 3, 0.7), np.where(good, 2, 9)).round(5)
    predicted = {
        "image_id": found_in + 1,
        "category_id": np.where(good | (generator.random(len(rank)) < 0.4), label[aim], some_classes(len(rank))),
        "bbox": found.round(3),
        "score": np.ones(len(rank)) if equal_scores else score,
    }
    truth = {
        "images": [{"id": key + 1, "width": 640, "height": 480} for key in range(images)],
        "categories": [{"id": key + 1, "name": f"class{key + 1}"} for key in range(classes)],
        "annotations": _records(true),
    }
    write_json(job(folder).truth, truth)
    write_json(job(folder).predictions, _records(predicted))


def _records(columns):
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def table_of(job):
    """Image id, box, score and class: the array that the peers take."""
    rows = json.loads(job.predictions.read_bytes())
    return np.array([[row["image_id"], *row["bbox"], row["score"], row["category_id"]] for row in rows])


class Lookalike:
    """A tool with pycocotools' interface."""

    def __init__(self, package, job):
        self.tool, self.job = importlib.import_module(package), job

    def truth(self):
        return self.tool.COCO(str(self.job.truth))

    def from_table(self, truth, table):
        return truth.loadRes(table)

    def from_file(self, truth):
        return truth.loadRes(str(self.job.predictions))

    loaded = from_file

    def evaluate(self, truth, predictions):
        evaluation = self.tool.COCOeval(truth, predictions, self.job.options.get("iou_type", "bbox"))
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
        return evaluation


class Vernier:
    """It has no loaded form of predictions: the nearest is parsed records."""

    def __init__(self, job):
        from vernier import instance

        kinds = {"bbox": instance.Bbox, "segm": instance.Segm, "keypoints": instance.Keypoints}
        self.evaluator = instance.Evaluator(iou=kinds[job.options.get("iou_type", "bbox")]())
        self.tool, self.job = instance, job

    def truth(self):
        return self.tool.CocoDataset.from_json(self.job.truth.read_bytes())

    def from_table(self, truth, table):
        return table

    def from_file(self, truth):
        return self.job.predictions.read_bytes()

    def loaded(self, truth):
        return json.loads(self.from_file(truth))

    def evaluate(self, truth, predictions):
        return self.evaluator.evaluate(truth, predictions, num_threads=0)


TOOLS = {
    "hotcoco": partial(Lookalike, "hotcoco"),
    "ultrafast-pycocotools": partial(Lookalike, "ultrafast_pycocotools"),
    "vernier": Vernier,
}


def _metrics(tool, truth, predictions):
    names = POSE_METRICS if tool.job.options.get("iou_type") == "keypoints" else BOX_METRICS
    values = tool.evaluate(truth, predictions).stats
    return {name: np.nan if value == -1 else value for name, value in zip(names, values, strict=True)}


def peer_arrays(name, job):
    tool = TOOLS[name](job)
    truth, table = tool.truth(), table_of(job)
    return lambda: _metrics(tool, truth, tool.from_table(truth, table))


def peer_first(name, job):
    tool = TOOLS[name](job)
    sides = (truth := tool.truth()), tool.loaded(truth)
    return lambda: _metrics(tool, *sides)


def peer_loaded(name, job):
    run = peer_first(name, job)
    run()
    return run


def peer_files(name, job):
    tool = TOOLS[name](job)
    return lambda: _metrics(tool, (truth := tool.truth()), tool.from_file(truth))


def peers(contender, *served):
    return [Peer(name, partial(contender, name), served) for name in TOOLS]


def worsened(scores):
    """A second model: the same one with noisier scores."""
    return scores + np.random.default_rng(0).normal(0, 0.02, len(scores))


def bootstrap(job):
    import deteval

    truth, predictions = routes.read(job)
    columns = routes.columns_of(predictions)
    results = [
        routes.evaluation(job, truth, each) for each in (columns, columns | {"scores": worsened(columns["scores"])})
    ]

    def run():
        change = deteval.compare(*results, resamples=RESAMPLES)["AP"]
        return {"delta": change.delta, "low": change.low, "high": change.high}

    return run


def hotcoco_bootstrap(job):
    hotcoco = TOOLS["hotcoco"](job)
    truth, table = hotcoco.truth(), table_of(job)
    worse = np.column_stack([table[:, :5], worsened(table[:, 5]), table[:, 6]])
    evaluations = [hotcoco.evaluate(truth, truth.loadRes(rows)) for rows in (table, worse)]

    def run():
        compared = hotcoco.tool.compare(*evaluations, n_bootstrap=PEER_RESAMPLES)
        interval = compared["ci"]["AP"]
        return {"delta": compared["deltas"]["AP"], "low": interval["lower"], "high": interval["upper"]}

    return run


PEERS = [*peers(peer_arrays, "arrays"), *peers(peer_files, "files", "process")]


def untuned(name, description, **shape):
    return Workload(
        name,
        description,
        job,
        {FULL: partial(write, **shape)},
        routes={"arrays": routes.arrays, "files": routes.files},
        peers=PEERS,
        targets=[faster("arrays", 1), faster("files", 1)],
    )


WORKLOADS = [
    Workload(
        "coco",
        "5,000 images, 80 classes, 500,000 detections",
        job,
        {SMALL: partial(write, images=50), FULL: write},
        repeat_images,
        peers=[*PEERS, Peer("ultrafast-pycocotools", partial(peer_files, "ultrafast-pycocotools"), sizes=[TENFOLD])],
        targets=[
            faster("arrays", 3),
            faster("files", 1.3),
            Target("gate", lambda row: row.ours.metrics["baseline.json"] / 1e3, "kB of baseline JSON", 20),
            Target("gate", lambda row: sum(row.ours.metrics.values()) / 1e6, "MB of baseline with evidence", 4),
        ],
    ),
    Workload(
        "bootstrap",
        f"{RESAMPLES:,} resamples of two runs on coco",
        job,
        {FULL: write},
        files_of="coco",
        routes={"compare": bootstrap},
        peers=[
            Peer(
                f"hotcoco, scaled from {PEER_RESAMPLES} resamples",
                hotcoco_bootstrap,
                ["compare"],
                scale=RESAMPLES / PEER_RESAMPLES,
            )
        ],
        targets=[faster("compare", 20)],
        # The two draw different resamples, so their intervals can agree only to within a share of the width.
        tolerance=lambda metrics: (metrics["high"] - metrics["low"]) / 4,
    ),
    untuned("coco-classes", "2,000 images, 1,200 classes, 200,000 detections", images=2000, classes=1200),
    untuned(
        "coco-crowded",
        "200 images, one class, 1,000 detections each",
        images=200,
        classes=1,
        objects=200,
        detections=1000,
    ),
    untuned("coco-ties", "2,000 images, 200,000 detections, all scores equal", images=2000, equal_scores=True),
]
