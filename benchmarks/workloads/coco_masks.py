"""COCO masks and keypoints beside the Rust evaluators."""

from dataclasses import replace
from functools import partial

import numpy as np
from pycocotools import mask as coco_mask

import routes
from workload import FULL, SMALL, Workload, faster, repeat_images, write_json
from workloads import coco

IMAGES = [(480, 640), (427, 640), (640, 480), (375, 500), (640, 427)]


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


def write(folder, iou_type, images=5000):
    """Masks: 7 objects and 100 detections an image, in 80 classes. Poses: 2 people and 20 detections an image."""
    rng = np.random.default_rng(0)
    objects, detections, classes = (7.3, 100, 80) if iou_type == "segm" else (2.2, 20, 1)
    truth = {"images": [], "annotations": [], "categories": [{"id": i + 1, "name": f"c{i}"} for i in range(classes)]}
    results = []
    for image in range(1, images + 1):
        height, width = IMAGES[rng.integers(len(IMAGES))]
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
    write_json(coco.job(folder).truth, truth)
    write_json(coco.job(folder).predictions, results)


def first(job):
    import deteval

    sides = routes.read(job)
    return lambda: deteval.evaluate(job.protocol, *sides, **job.options).metrics


WORKLOADS = [
    Workload(
        f"coco-{iou_type}",
        f"5,000 images, {detections}",
        partial(coco.job, iou_type=iou_type),
        {SMALL: partial(write, iou_type=iou_type, images=50), FULL: partial(write, iou_type=iou_type)},
        repeat_images,
        routes=routes.WITH_SHAPES,
        tenfold_routes=["files"],
        peers=[*coco.peers(coco.peer_loaded, "loaded"), *coco.peers(coco.peer_files, "files", "process")],
        targets=[faster("loaded", 2), faster("files", 1)],
    )
    for iou_type, detections in {"segm": "80 classes, 500,000 masks", "keypoints": "100,000 poses"}.items()
]
WORKLOADS += [
    replace(
        workload,
        name=f"{workload.name}-first",
        description=f"{workload.name}, loaded but never evaluated before",
        write={FULL: workload.write[FULL]},
        files_of=workload.name,
        repeat=None,
        routes={"loaded": first},
        peers=coco.peers(coco.peer_first, "loaded"),
        targets=[faster("loaded", 2)],
        runs=1,
    )
    for workload in WORKLOADS
]
