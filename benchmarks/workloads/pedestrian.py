"""The pedestrian protocol at the size of CityPersons' validation set. The yardstick is `json.load` of its inputs."""

from functools import partial

import numpy as np

import routes
from workload import FULL, SMALL, TENFOLD, Peer, Workload, within, write_json


def job(folder):
    return routes.Job("pedestrian", folder / "gt.json", folder / "dt/model.json")


def write(folder, images):
    annotations, detections = round(11.6 * images), 40 * images
    random = np.random.default_rng(0)
    image = np.sort(random.integers(images, size=annotations))
    height = np.clip(random.lognormal(4.2, 0.7, annotations), 10, 700)
    corner = random.uniform([0, 250], [1900, 320], (annotations, 2))
    boxes = np.column_stack([corner, 0.41 * height, height]).round().astype(int)
    ratios = random.beta([3, 3, 1, 1], [1, 2, 2, 3], (annotations, 4))
    names = ("vis_ratio", "inst_vis_ratio", "env_occl_ratio", "crowd_occl_ratio")
    truth = {
        "images": [{"id": n, "im_name": f"street_{n}.png", "width": 2048, "height": 1024} for n in range(images)],
        "categories": [{"id": 1, "name": "pedestrian"}],
        "annotations": [
            {"id": n, "image_id": int(image[n]), "category_id": 1, "ignore": int(n % 3 == 0), "bbox": box}
            | {"vis_bbox": box, "height": box[3], "instance_id": 24000 + n % 50}
            | dict(zip(names, ratios[n].round(12).tolist(), strict=True))
            for n, box in enumerate(boxes.tolist())
        ],
    }
    aimed_at, error = np.sort(random.integers(annotations, size=detections)), random.exponential(0.15, detections)
    found = boxes[aimed_at].astype(float)
    found[:, :2] += random.normal(size=(detections, 2)) * (error * height[aimed_at])[:, None]
    scores = np.exp(-5 * error) * random.uniform(0.5, 1, detections)
    records = [
        {"image_id": key, "category_id": 1, "bbox": box, "score": score}
        for key, box, score in zip(image[aimed_at].tolist(), found.tolist(), scores.tolist(), strict=True)
    ]
    write_json(job(folder).truth, truth)
    write_json(job(folder).predictions, records)


def command(job):
    arguments = job.predictions.parent, job.truth, "--out", "out", "--figures", "none"
    return routes.command(routes.DETEVAL, "pedestrian", *arguments)


WORKLOADS = [
    Workload(
        "pedestrian",
        "500 images, 20,000 detections",
        job,
        {size: partial(write, images=images) for size, images in {SMALL: 50, FULL: 500, TENFOLD: 5000}.items()},
        routes=routes.WITH_BOXES | {"command": command},
        peers=[Peer("json.load", routes.json_load, ["files"], [FULL, TENFOLD])],
        targets=[within("files", 2)],
    )
]
