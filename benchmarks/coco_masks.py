"""COCO masks and keypoints against the Rust evaluators, on generated data of val2017's size.

python benchmarks/coco_masks.py FOLDER [--scale 1] [--repeats 5] [--only segm|keypoints]

The files are written to FOLDER once. "Loaded" times the evaluation of what each tool has read, after a first
evaluation that lets it keep what it likes; "first evaluation" is that first one.
"""

import argparse
import importlib
import json
from functools import partial
from pathlib import Path

import numpy as np
from pycocotools import mask as coco_mask

from timing import measure, report

SIZES = [(480, 640), (427, 640), (640, 480), (375, 500), (640, 427)]
NAMES = {
    "segm": ["AP", "AP50", "AP75", "APs", "APm", "APl", "AR1", "AR10", "AR100", "ARs", "ARm", "ARl"],
    "keypoints": ["AP", "AP50", "AP75", "APm", "APl", "AR", "AR50", "AR75", "ARm", "ARl"],
}


def random_blob(rng, height, width):
    """A ring of 24 points, COCO's average, with a spread of sizes like COCO's."""
    radius = np.minimum(rng.lognormal(3.2, 1.0) * rng.uniform(0.7, 1.4, 2), 200) + 2
    angle = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    outline = np.column_stack([np.cos(angle), np.sin(angle)]) * rng.uniform(0.8, 1.1, (24, 1))
    return (rng.uniform(0, 1, 2) * (width, height) + radius * outline).clip(0, (width, height))


def disturbed(rng, points):
    spread = np.ptp(points, axis=0) * rng.uniform(0.01, 0.15)
    return points + spread * (rng.normal(size=2) + 0.3 * rng.normal(size=points.shape))


def drawn(ring, height, width):
    [rle] = coco_mask.frPyObjects([ring.ravel().tolist()], height, width)
    return {"size": rle["size"], "counts": rle["counts"].decode()}


def pose(points, flags):
    return np.column_stack([points[:17] * (flags[:, None] > 0), flags]).round(2).ravel().tolist()


def generate(folder, iou_type, images):
    """Masks: 7 objects and 100 detections an image, in 80 classes. Poses: 2 people and 20 detections an image."""
    rng = np.random.default_rng(0)
    objects, detections, classes = (7.3, 100, 80) if iou_type == "segm" else (2.2, 20, 1)
    truth = {"images": [], "annotations": [], "categories": [{"id": i + 1, "name": f"c{i}"} for i in range(classes)]}
    results = []
    for image in range(1, images + 1):
        height, width = SIZES[rng.integers(len(SIZES))]
        truth["images"].append({"id": image, "height": height, "width": width})
        labels = rng.integers(1, classes + 1, 3).tolist()
        rings = [random_blob(rng, height, width) for _ in range(rng.poisson(objects))]
        for index, ring in enumerate(rings):
            rle, crowd = drawn(ring, height, width), rng.random() < 0.01
            annotation = {"id": len(truth["annotations"]) + 1, "image_id": image, "category_id": labels[index % 3]}
            annotation |= {"bbox": coco_mask.toBbox(rle).tolist(), "area": int(coco_mask.area(rle))}
            annotation |= {"iscrowd": int(crowd), "segmentation": rle if crowd else [ring.round(2).ravel().tolist()]}
            if iou_type == "keypoints":
                flags = 2 * (rng.random(17) < 0.7) * (not crowd and rng.random() < 0.6)
                annotation |= {"keypoints": pose(ring, flags), "num_keypoints": int(np.count_nonzero(flags))}
            truth["annotations"].append(annotation)
        for index in range(detections):
            near = index < 4 * len(rings)
            ring = disturbed(rng, rings[index % len(rings)]) if near else random_blob(rng, height, width)
            label = labels[index % len(rings) % 3] if near and rng.random() < 0.7 else int(rng.integers(classes)) + 1
            result = {"image_id": image, "category_id": label, "score": round(rng.random() ** (1 if near else 5), 5)}
            result["bbox"] = np.r_[ring.min(axis=0), np.ptp(ring, axis=0)].round(2).tolist()
            if iou_type == "segm":
                results.append(result | {"segmentation": drawn(ring, height, width)})
            else:
                results.append(result | {"keypoints": pose(ring, np.ones(17))})
    (folder / "truth.json").write_text(json.dumps(truth))
    (folder / "results.json").write_text(json.dumps(results))


def deteval_steps(folder, iou_type, from_files):
    import deteval

    def load():
        return (
            deteval.GroundTruth.read(folder / "truth.json", format="coco"),
            deteval.Predictions.read(folder / "results.json", format="coco"),
        )

    return load, lambda inputs: deteval.evaluate("coco", *inputs, iou_type=iou_type).metrics


def lookalike_steps(package, folder, iou_type, from_files):
    """For the tools that have pycocotools' interface."""
    tool = importlib.import_module(package)

    def load():
        truth = tool.COCO(str(folder / "truth.json"))
        return truth, tool.COCO.loadRes(truth, str(folder / "results.json"))

    def evaluate(inputs):
        evaluation = tool.COCOeval(*inputs, iou_type)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
        return dict(zip(NAMES[iou_type], evaluation.stats, strict=True))

    return load, evaluate


def vernier_steps(folder, iou_type, from_files):
    """vernier has no loaded form of results. From files it gets their bytes, and otherwise parsed records."""
    from vernier import instance

    evaluator = instance.Evaluator(iou=instance.Segm() if iou_type == "segm" else instance.Keypoints())

    def load():
        truth = instance.CocoDataset.from_json((folder / "truth.json").read_bytes())
        results = (folder / "results.json").read_bytes()
        return truth, results if from_files else json.loads(results)

    def evaluate(inputs):
        return dict(zip(NAMES[iou_type], evaluator.evaluate(*inputs, num_threads=0).stats, strict=True))

    return load, evaluate


TOOLS = {
    "deteval": deteval_steps,
    "hotcoco": partial(lookalike_steps, "hotcoco"),
    "ultrafast-pycocotools": partial(lookalike_steps, "ultrafast_pycocotools"),
    "vernier": vernier_steps,
}


def contender(tool, folder, iou_type, route):
    load, evaluate = TOOLS[tool](folder, iou_type, route == "from files")
    if route == "from files":
        return lambda: evaluate(load())
    inputs = load()
    if route == "loaded":
        evaluate(inputs)
    return lambda: evaluate(inputs)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", choices=NAMES)
    arguments = parser.parse_args()
    images = round(5000 * arguments.scale)
    for iou_type in [arguments.only] if arguments.only else NAMES:
        folder = arguments.folder / f"{iou_type}-{images}"
        if not (folder / "results.json").exists():
            folder.mkdir(parents=True, exist_ok=True)
            generate(folder, iou_type, images)
        for route in ("loaded", "first evaluation", "from files"):
            repeats = 1 if route == "first evaluation" else arguments.repeats
            timings = {tool: measure(partial(contender, tool, folder, iou_type, route), repeats) for tool in TOOLS}
            report(f"{iou_type}, {images:,} images, {route}", timings)


if __name__ == "__main__":
    main()
