"""The pedestrian protocol at its default thresholds, one box at a time, sharing no code with the real one."""

import math

RATES = (0.01, 0.0178, 0.0316, 0.0562, 0.1, 0.1778, 0.3162, 0.5623, 1.0)
MISSES = ("crowdOcclusion", "envOcclusion", "clearForeground", "clearBackground", "ambiguousOcclusion")
FALSE = ("localizationErrors", "ghostDetections", "scaleErrors")


def slow_metrics(annotations, detections, images, share_matches):
    """For the setting `reasonable`, and at least one counted pedestrian."""
    points = []
    for image in range(1, images + 1):
        boxes = sorted((d for d in detections if d["image_id"] == image), key=lambda d: -d["score"])
        people = [g for g in annotations if g["image_id"] == image]
        points += _judge(people, [d for d in boxes if d["bbox"][3] >= 40], share_matches)
    marks = [mark for _, mark in sorted(points, key=lambda point: -point[0])]

    def running(name, whole):
        return [sum(name in mark for mark in marks[: k + 1]) / whole for k in range(len(marks))]

    def log_average(name, axis, epsilon):
        whole = sum(_counts(g) and name in ("true", _category(g)) for g in annotations)
        if not whole:
            return math.nan
        curve = list(zip(running(axis, images), running(name, whole), strict=True))
        values = [1 - max((found for x, found in curve if x <= rate), default=0) + epsilon for rate in RATES]
        return math.prod(values) ** (1 / 9)

    recall = running("true", sum(map(_counts, annotations)))

    def at_best(name):
        return running(name, images)[recall.index(max(recall))] if marks else 0

    return {
        "LAMR": log_average("true", "false", 0),
        "minMR": 1 - max(recall, default=0),
        "FPPI": at_best("false"),
        **{f"FLAMR_{name}": log_average(name, "false", 1e-6) for name in MISSES},
        **{f"FLAMRH_{name}": log_average(name, "ghostDetections", 1e-6) for name in MISSES},
        **{f"FLAMR_{name}": log_average("true", name, 0) for name in FALSE},
        **{f"CatFPPI_{name}": at_best(name) for name in FALSE},
    }


def _judge(people, boxes, share_matches):
    finder, marks = {}, {}
    for i, d in enumerate(boxes):
        free = [(_overlap(d, g), j) for j, g in enumerate(people) if _counts(g) and j not in finder]
        overlap, j = max(free, default=(0, None))
        if overlap >= 0.5:
            finder[j], marks[i] = i, {"true", _category(people[j])}
        elif not any(_overlap(d, g) >= 0.5 for g in people if not _counts(g)):
            marks[i] = {"false", _false_category(d, people)}
    in_crowd = [i for i in marks if "crowdOcclusion" in marks[i]]
    for j, g in enumerate(people):
        if share_matches and _counts(g) and _category(g).startswith("clear"):
            own = boxes[finder[j]]["score"] if j in finder else -math.inf
            if better := [i for i in in_crowd if _overlap(boxes[i], g) >= 0.5 and boxes[i]["score"] > own]:
                marks[better[0]].add(_category(g))
                if j in finder:
                    marks[finder[j]] = {"false", _false_category(boxes[finder[j]], people)}
    return [(boxes[i]["score"], mark) for i, mark in marks.items()]


def _counts(g):
    return not g.get("ignore") and g["height"] >= 50 and g["vis_ratio"] >= 0.65


def _overlap(d, g):
    (x, y, w, h), (gx, gy, gw, gh) = d["bbox"], g["bbox"]
    common = max(min(x + w, gx + gw) - max(x, gx), 0) * max(min(y + h, gy + gh) - max(y, gy), 0)
    return common / (w * h + gw * gh - common if _counts(g) else w * h)


def _category(g):
    if g["inst_vis_ratio"] < 0.6:
        if g["env_occl_ratio"] > 0.75 * 0.7 and g["crowd_occl_ratio"] > 0.75 * 0.5:
            return "ambiguousOcclusion"
        if g["env_occl_ratio"] > 0.7:
            return "envOcclusion"
        if g["crowd_occl_ratio"] > 0.5:
            return "crowdOcclusion"
    return "clearForeground" if g["height"] >= 190 else "clearBackground"


def _false_category(d, people):
    x, y, w, h = d["bbox"]
    for gx, gy, gw, gh in (g["bbox"] for g in people):
        if abs(x + w / 2 - gx - gw / 2) <= gw / 10 and abs(y + h / 2 - gy - gh / 2) <= gh / 10:
            return "scaleErrors"
    return "localizationErrors" if any(_overlap(d, g) > 0.25 for g in people) else "ghostDetections"
