"""The video metrics by brute force, from the rows of `support.video`, with default options."""

from collections import Counter, defaultdict
from itertools import product
from statistics import mean


def iou(a, b, end=1):
    width, height = min(a[2], b[2]) - max(a[0], b[0]) + end, min(a[3], b[3]) - max(a[1], b[1]) + end
    if width <= 0 or height <= 0:
        return 0
    areas = sum((box[2] - box[0] + end) * (box[3] - box[1] + end) for box in (a, b))
    return width * height / (areas - width * height)


def _near(first, box):
    shifts = ((step * i, step * j) * 2 for step, i, j in product(range(11), (-1, 0, 1), (-1, 0, 1)))
    return any(
        iou([max(edge + by, 0) if by < 0 else edge + by for edge, by in zip(first, shift, strict=True)], box) > 0.3
        for shift in shifts
    )


def _sets(true_rows):
    """Each row's set, named by its first row."""
    of_row, latest = {}, {}
    for row in true_rows:
        before = latest.get((row[0], row[2]))
        joins = before and before[1] + 1 == row[1] and _near(of_row[before][4], row[4])
        of_row[row], latest[row[0], row[2]] = of_row[before] if joins else row, row
    return of_row


def _match(true_rows, ranked, choose):
    free = defaultdict(list)
    for row in true_rows:
        free[row[0], row[1], row[3]].append(row)
    for found in ranked:
        if taken := choose(free[found[:3]], found[4]):
            free[found[:3]].remove(taken)
        yield taken


def _first_fit(rows, box):
    box = (box[0], box[1], box[2] + (box[2] == box[0]), box[3] + (box[3] == box[1]))
    return next((row for row in rows if iou(row[4], box) > 0.3), None)


def _imagenet_fit(rows, box):
    def needed(x, y, right, bottom):
        return min(0.5, (right - x + 1) * (bottom - y + 1) / ((right - x + 11) * (bottom - y + 11)))

    fitting = [row for row in rows if iou(row[4], box) >= needed(*row[4])]
    return max(fitting, key=lambda row: iou(row[4], box), default=None)


def _area(gains, total):
    """A gain of None is a false positive."""
    true = false = 0
    points = []
    for gain in gains:
        true, false = true + (gain or 0), false + (gain is None)
        points.append((gain or 0, true / (true + false) if true else 0))
    return sum(gain * max(p for _, p in points[n:]) for n, (gain, _) in enumerate(points) if gain) / total


def _precisions(true_rows, ranked):
    sets = _sets(true_rows)
    lengths = Counter(sets.values())
    order = list(dict.fromkeys((row[0], row[2]) for row in true_rows))
    hits = list(_match(sorted(true_rows, key=lambda row: order.index((row[0], row[2]))), ranked, _first_fit))
    places = [hit and sum(bool(h) and sets[h] == sets[hit] for h in hits[: n + 1]) for n, hit in enumerate(hits)]
    found = {
        "mAP": _area([hit and 1 for hit in _match(true_rows, ranked, _first_fit)], len(true_rows)),
        "mAP_VID": _area([hit and 1 for hit in _match(true_rows, ranked, _imagenet_fit)], len(true_rows)),
        "LNmAP": _area([hit and 1 / lengths[sets[hit]] for hit in hits], len(lengths)),
    }
    for name, share in {"VmAP": 0, "VmAP_5": 5, "VmAP_10": 10, "VmAP_20": 20, "VmAP_50": 50}.items():
        due = [hit and max(1, -(-share * lengths[sets[hit]] // 100)) for hit in hits]
        found[name] = _area([place and int(place == at) for place, at in zip(places, due, strict=True)], len(lengths))
    if key_rows := [row for row in true_rows if row[1] % 10 == 0]:
        key_hits = _match(key_rows, [row for row in ranked if row[1] % 10 == 0], _first_fit)
        found["KFmAP"] = _area([hit and 1 for hit in key_hits], len(key_rows))
    return found


def _average_delay(true_rows, ranked):
    def best(found, end):
        rows = [row for row in true_rows if (row[0], row[1], row[3]) == found[:3]]
        return max(((iou(row[4], found[4], end), row) for row in rows), key=lambda pair: pair[0], default=(0, None))

    taken, false_scores, sightings, frames = set(), [], defaultdict(list), defaultdict(list)
    for found in ranked:
        overlap, row = best(found, 1)
        taken.add(row) if overlap >= 0.5 and row not in taken else false_scores.append(found[3])
        overlap, row = best(found, 0)
        if overlap > 0.5:
            sightings[row[0], row[2]].append((row[1], found[3]))
    for row in true_rows:
        frames[row[0], row[2]].append(row[1])
    rates = []
    for ratio in (0.1, 0.2, 0.4, 0.8, 1.6, 3.2):
        lowest = next((score for n, score in enumerate(false_scores, 1) if n / len(true_rows) > ratio), -1e9)
        delays = [
            min(30, min((frame for frame, score in sightings[key] if score >= lowest), default=own[-1]) - own[0])
            for key, own in frames.items()
        ]
        rates.append(1 / (mean(delays) + 1))
    return 1 / mean(rates) - 1


def metrics(true_rows, rows):
    true_rows = sorted(true_rows, key=lambda row: row[:2])
    ranked = sorted(rows, key=lambda row: (-row[3], *row[:2]))
    found = {"AD": _average_delay(true_rows, ranked)}
    for label in {row[3] for row in true_rows}:
        own = _precisions([row for row in true_rows if row[3] == label], [row for row in ranked if row[2] == label])
        found |= {f"{name}/{label}": value for name, value in own.items()}
    return found
