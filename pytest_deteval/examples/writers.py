"""Writes a scene in each protocol's files. Each writer returns the paths of the ground truth and the predictions."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from deteval.data.shapes import mask_column
from deteval.data.source import Source
from deteval.formats.mods_dataset import CLASSES as MODS_CLASSES
from deteval.formats.mots import IGNORE_REGION as MOTS_REGION
from deteval.formats.pedestrian import OCCLUSION_RATIOS as RATIO_KEYS
from deteval.formats.robmots import IGNORE_REGION as ROBMOTS_REGION
from pytest_deteval.scenes import OCCLUSION_RATIOS, Box, Scene

Paths = tuple[Path, Path]

NAMES = {1: "person", 2: "bicycle", 3: "car"}
MODS_SIZE = (1278, 958)
# With this camera held level, the danger zone begins near row 390.
_SHORE_ROW = 300
_CALIBRATION = f"""%YAML:1.0
M1: [1000, 0, 639, 0, 1000, 320, 0, 0, 1]
D1: [0, 0, 0, 0]
imageSize: {list(MODS_SIZE)}
"""
_MOT_DISTRACTOR = 8


def coco(scene: Scene, folder: Path, model: str) -> Paths:
    objects = [
        {"id": number, "area": int(box.bitmap().sum()), "iscrowd": int(box.crowd)} | record
        for number, (box, record) in enumerate(_coco_records(scene, scene.objects), 1)
    ]
    return _coco_files(scene, folder, model, objects)


def pedestrian(scene: Scene, folder: Path, model: str) -> Paths:
    objects = [
        record
        | {"id": number, "ignore": int(box.crowd), "height": box.xywh[3]}
        | {"vis_ratio": OCCLUSION_RATIOS[box.occlusion][0]}
        | dict(zip(RATIO_KEYS, OCCLUSION_RATIOS[box.occlusion], strict=True))
        for number, (box, record) in enumerate(_coco_records(scene, scene.objects), 1)
    ]
    return _coco_files(scene, folder, model, objects)


def voc(scene: Scene, folder: Path, model: str) -> Paths:
    for unit, boxes in _by_unit(scene, scene.objects).items():
        objects = (
            f"<object><name>{NAMES[box.label]}</name><difficult>{box.crowd:d}</difficult><bndbox>"
            "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object>".format(*_corners(box))
            for box in boxes
        )
        _lines(folder / f"Annotations/{unit:06}.xml", ["<annotation>", *objects, "</annotation>"])
    for label in scene.classes:
        rows = [(f"{box.unit:06}", box.score, *_corners(box)) for box in scene.detections if box.label == label]
        _table(folder / f"{model}/comp4_det_test_{NAMES[label]}.txt", rows)
    return folder / "Annotations", folder / model


def localization(scene: Scene, folder: Path, model: str) -> Paths:
    paths = folder / "truth.txt", folder / f"{model}.txt"
    for path, side in zip(paths, (scene.objects, scene.detections), strict=True):
        images = _by_unit(scene, side).items()
        _table(path, ((f"{unit:06}.jpg", len(own), *(v for box in own for v in box.xywh)) for unit, own in images))
    return paths


def localization_scores(scene: Scene, folder: Path, model: str) -> Path:
    path, images = folder / f"{model}.scores.txt", _by_unit(scene, scene.detections).values()
    _table(path, ((len(boxes), *(box.score for box in boxes)) for boxes in images))
    return path


def mods(scene: Scene, folder: Path, model: str) -> Paths:
    """One sequence, with an image for each frame. The format has no scores, so the surest detections come first."""

    def records(boxes: Iterable[Box]) -> list[dict[str, Any]]:
        return [{"type": MODS_CLASSES[box.label], "bbox": box.xywh} for box in boxes]

    level = {"roll": 0, "pitch": 0, "water_edges": [{"x_axis": [0, MODS_SIZE[0] - 1], "y_axis": [_SHORE_ROW] * 2}]}
    true = [
        {"id": unit, "image_file_name": f"{unit:08}L.jpg", **level, "obstacles": records(boxes)}
        for unit, boxes in _by_unit(scene, scene.objects).items()
    ]
    ranked = sorted(scene.detections, key=lambda box: -box.score)
    found = [{"id": unit, "detections": records(boxes)} for unit, boxes in _by_unit(scene, ranked).items()]
    paths = folder / "mods.json", folder / f"{model}.json"
    _json(paths[0], {"dataset": {"sequences": [{"id": 0, "path": "/boat-1/frames/", "exhaustive": 1, "frames": true}]}})
    _json(paths[1], {"dataset": {"sequences": [{"id": 0, "frames": found}]}})
    _lines(folder / "calibration/calibration-boat.yaml", _CALIBRATION.splitlines())
    return paths


def video(scene: Scene, folder: Path, model: str) -> Paths:
    _json(folder / "truth/label_map.json", {label: NAMES[label] for label in scene.classes})
    _table(folder / "truth/video_lengths.csv", ((_name(unit), len(scene.frames)) for unit in scene.units), ",")
    for unit, boxes in _by_unit(scene, scene.objects).items():
        _table(
            folder / f"truth/{_name(unit)}.csv",
            ((box.frame, box.track, box.label, *_corners(box)) for box in boxes),
            ",",
        )
    for unit, boxes in _by_unit(scene, scene.detections).items():
        _table(
            folder / f"{model}/{_name(unit)}.txt", ((box.frame, box.label, box.score, *_corners(box)) for box in boxes)
        )
    return folder / "truth", folder / model


def mot(scene: Scene, folder: Path, model: str) -> Paths:
    def true(box: Box, _: object) -> Sequence[object]:
        return box.frame, box.track, *box.xywh, int(not box.crowd), _MOT_DISTRACTOR if box.crowd else box.label, 1

    return _challenge_files(
        scene, folder, model, true, lambda box, _: (box.frame, box.track, *box.xywh, box.score, -1, -1, -1)
    )


def mots(scene: Scene, folder: Path, model: str) -> Paths:
    def row(box: Box, mask: Sequence[object]) -> Sequence[object]:
        return box.frame, box.track, MOTS_REGION if box.crowd else box.label, *mask

    return _challenge_files(scene, folder, model, row, row)


def robmots(scene: Scene, folder: Path, model: str) -> Paths:
    """As the benchmark `kitti_mots`."""
    truth = folder / "truth/kitti_mots"
    _table(truth / "seqmap.txt", ((_name(unit), len(scene.frames), *scene.size[::-1]) for unit in scene.units))
    _table(truth / "clsmap.txt", [scene.classes])
    for target, side in (truth / "data", scene.objects), (folder / model / "kitti_mots", scene.detections):
        for unit, boxes in _by_unit(scene, side).items():
            rows = (
                (box.frame, box.track, ROBMOTS_REGION if box.crowd else box.label, box.score, *mask)
                for box, mask in zip(boxes, _masks(scene, boxes), strict=True)
            )
            _table(target / f"{_name(unit)}.txt", rows)
    return truth.parent, folder / model


_Row = Callable[[Box, Sequence[object]], Sequence[object]]


def _challenge_files(scene: Scene, folder: Path, model: str, true: _Row, predicted: _Row) -> Paths:
    for unit in scene.units:
        name, own = _name(unit), scene.of_units([unit])
        about = {"name": name, "seqLength": len(scene.frames), "imWidth": scene.size[0], "imHeight": scene.size[1]}
        _table(folder / f"truth/{name}/seqinfo.ini", [["[Sequence]"], *about.items()], "=")
        for path, boxes, row in (
            (f"truth/{name}/gt/gt.txt", own.objects, true),
            (f"{model}/{name}.txt", own.detections, predicted),
        ):
            _table(folder / path, map(row, boxes, _masks(scene, boxes)), " " if scene.has_masks else ",")
    return folder / "truth", folder / model


def _coco_records(scene: Scene, boxes: Sequence[Box]) -> list[tuple[Box, dict[str, Any]]]:
    records = []
    for box, mask in zip(boxes, _masks(scene, boxes), strict=True):
        record: dict[str, Any] = {"image_id": box.unit, "category_id": box.label, "bbox": box.xywh}
        if mask:
            record["segmentation"] = {"size": mask[:2], "counts": mask[2]}
        if scene.kind == "poses":
            points = box.pose().round().astype(int)
            record |= {"keypoints": points.ravel().tolist(), "num_keypoints": len(points)}
        records.append((box, record))
    return records


def _coco_files(scene: Scene, folder: Path, model: str, objects: Sequence[dict[str, Any]]) -> Paths:
    width, height = scene.size
    truth = {
        "images": [
            {"id": unit, "file_name": f"{unit:06}.jpg", "width": width, "height": height} for unit in scene.units
        ],
        "categories": [{"id": label, "name": NAMES[label]} for label in scene.classes],
        "annotations": objects,
    }
    results = [record | {"score": box.score} for box, record in _coco_records(scene, scene.detections)]
    return _json(folder / "truth.json", truth), _json(folder / f"{model}.json", results)


def _masks(scene: Scene, boxes: Sequence[Box]) -> list[tuple[object, ...]]:
    """The height, width and RLE string of each, or nothing in a scene of boxes."""
    if not scene.has_masks:
        return [()] * len(boxes)
    strings = mask_column(scene.run_lengths(boxes), Source("scene")).to_strings()
    return [(*scene.size[::-1], string) for string in strings]


def _by_unit(scene: Scene, boxes: Iterable[Box]) -> dict[int, list[Box]]:
    grouped: dict[int, list[Box]] = {unit: [] for unit in sorted(scene.units)}
    for box in boxes:
        grouped[box.unit].append(box)
    return grouped


def _name(sequence: int) -> str:
    return f"walk-{sequence:02}"


def _corners(box: Box) -> tuple[float, float, float, float]:
    x, y, width, height = box.xywh
    return x, y, x + width, y + height


def _json(path: Path, content: object) -> Path:
    """A record a line, which suits a diff."""
    _lines(path, [msgspec.json.encode(content).decode().replace("},{", "},\n{")])
    return path


def _table(path: Path, rows: Iterable[Iterable[object]], separator: str = " ") -> None:
    _lines(path, (separator.join(map(str, row)) for row in rows))


def _lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
