"""Small pedestrian scenes, as JSON records, files and arrays."""

import json
import warnings

import deteval

# inst_vis_ratio, env_occl_ratio and crowd_occl_ratio
CLEAR, IN_CROWD, BEHIND_CAR, AMBIGUOUS = (0.8, 0, 0), (0.2, 0, 0.8), (0.1, 0.8, 0), (0.1, 0.6, 0.4)
RATIOS = ("inst_vis_ratio", "env_occl_ratio", "crowd_occl_ratio")


def person(x, height=100, *, image=1, ratios=CLEAR, **other):
    """40 pixels wide. With `ratios=None`, plain."""
    record = {"image_id": image, "category_id": 1, "bbox": [x, 0, 40, height], "height": height, "vis_ratio": 1.0}
    return record | dict(zip(RATIOS, ratios or (), strict=False)) | other


def box(x, score, height=100, *, image=1, **other):
    return {"image_id": image, "category_id": 1, "bbox": [x, 0, 40, height], "score": score} | other


def dataset(annotations, images=1):
    return {
        "images": [
            {"id": n, "im_name": f"street_{n}.png", "width": 2048, "height": 1024} for n in range(1, images + 1)
        ],
        "categories": [{"id": 0, "name": "ignore"}, {"id": 1, "name": "pedestrian"}, {"id": 2, "name": "rider"}],
        "annotations": [{"id": number} | annotation for number, annotation in enumerate(annotations, 1)],
    }


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document), encoding="utf-8")
    return path


def from_files(folder, annotations, detections, images=1, **options):
    truth = write(folder / "gt.json", dataset(annotations, images))
    return deteval.evaluate("pedestrian", truth, write(folder / "dt.json", detections), **options)


def score(annotations, detections, images=1, **options):
    """From arrays."""
    measures = ["height", "vis_ratio", *(RATIOS if any(RATIOS[0] in each for each in annotations) else ())]
    truth = deteval.GroundTruth.from_arrays(
        **_placed(annotations),
        **{f"{name}s": [each[name] for each in annotations] for name in measures},
        ignore=[each.get("ignore", 0) for each in annotations],
        images=range(1, images + 1),
        classes={0: "ignore", 1: "pedestrian", 2: "rider"},
    )
    predictions = deteval.Predictions.from_arrays(**_placed(detections), scores=[each["score"] for each in detections])
    return deteval.evaluate("pedestrian", truth, predictions, **options)


def score_quietly(*scene, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", deteval.InputWarning)
        return score(*scene, **options)


def street(images=10):
    """In each image a foreground, a background and a half-hidden pedestrian, all found."""
    people = [
        person(x, height, image=image, ratios=ratios)
        for image in range(1, images + 1)
        for x, height, ratios in [(0, 200, CLEAR), (100, 100, CLEAR), (200, 100, IN_CROWD)]
    ]
    found = [
        box(each["bbox"][0], 0.9 - number / 1000, each["height"], image=each["image_id"])
        for number, each in enumerate(people)
    ]
    return people, found


def _placed(records):
    fields = {"image_ids": "image_id", "boxes": "bbox", "labels": "category_id"}
    return {argument: [each[key] for each in records] for argument, key in fields.items()} | {"box_format": "xywh"}
