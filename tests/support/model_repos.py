"""Puts the files that a page of the manual names into the working directory."""

import json
import shutil
from pathlib import Path

import cv2
import numpy as np

from support import box_files
from support.gates import IMAGES, TRUTH, results_finding
from support.manual import ROOT, blocks

MODEL = """
def batches(rank=0, world_size=1):
    images = list(range(1, 21))
    own = (images + images[: -len(images) % world_size])[rank::world_size]
    return [(own[first : first + 4],) * 2 for first in range(0, len(own), 4)]

def detect(images):
    found = {"boxes": [[10, 10, 110, 110]], "labels": [1]}
    return [found | {"scores": [1 - image / 100]} if image <= 16 else None for image in images]
"""


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def copy(fixture, *names):
    source = ROOT / "fixtures" / fixture
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, name)


def picture(name, pixels):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    assert cv2.imwrite(name, pixels)


def _any_page():
    images = [image | {"light": "night" if image["id"] % 2 else "day"} for image in TRUTH["images"]]
    write("annotations.json", TRUTH | {"images": images})
    for name, found in {"detections": 16, "detections_onnx": 16, "old": 15, "new": 16}.items():
        write(f"{name}.json", results_finding(found))
    Path("data/val2017").mkdir(parents=True)


def _ci(pytester):
    write("test_gate.py", blocks("docs/gates.md", "python")[0])
    pytester.runpytest("--deteval-candidates=candidates").assert_outcomes(failed=1)


def _scaling(pytester):
    write("my_model.py", MODEL)
    for job in range(2):
        own = IMAGES[job::2]
        write(f"detections-{job}.json", [record for record in results_finding(16) if record["image_id"] in own])
        write(f"images-{job}.txt", "\n".join(map(str, own)))


def _box_formats(pytester):
    write("data.yaml", "names: [cat]")
    write("dataset/labels/val/1.txt", "0 0.5 0.5 0.4 0.4")
    write("runs/detect/val/labels/1.txt", "0 0.5 0.5 0.4 0.4 0.9")
    Path("dataset/images/val").mkdir(parents=True)
    box_files.write_picture(Path("dataset/images/val/1.png"), 100, 100)
    image = {"id": 1, "file_name": "1.png", "width": 100, "height": 100}
    cat = {"id": 1, "image_id": 1, "category_id": 7, "bbox": [30, 30, 40, 40]}
    write("instances_val.json", {"images": [image], "categories": [{"id": 7, "name": "cat"}], "annotations": [cat]})


def _coco(pytester):
    copy("coco-masks/truth.json", "instances_val2017.json")
    copy("coco-masks/steady.json", "results.json", "new.json")
    copy("coco-masks/sloppy.json", "old.json")
    copy("coco-keypoints/truth.json", "person_keypoints_val2017.json")
    copy("coco-keypoints/steady.json", "poses.json")


def _voc(pytester):
    copy("voc/Annotations", "VOC2007/Annotations", "VOC2012/Annotations")
    copy("voc/steady", "results", "results-branch")
    copy("voc/sloppy", "results-main")
    write("VOC2007/ImageSets/Main/test.txt", "\n".join(path.stem for path in Path("VOC2007/Annotations").iterdir()))


def _localization(pytester):
    copy("localization/truth.txt", "truth.txt")
    copy("localization/steady.txt", "detections.txt", "new.txt")
    copy("localization/steady.scores.txt", "scores.txt", "new-scores.txt")
    copy("localization/sloppy.txt", "old.txt")
    copy("localization/sloppy.scores.txt", "old-scores.txt")
    Path("drawn").mkdir()
    for line in Path("truth.txt").read_text().splitlines():
        picture(line.split()[0], np.zeros((480, 640, 3), np.uint8))


def _mods(pytester):
    copy("mods", "mods")
    copy("mods/steady.json", "results.json")
    copy("mods/sloppy.json", "other.json")
    write("method/detector.py", "")


def _pedestrian(pytester):
    copy("pedestrian/steady.json", "detections.json", "models/steady.json")
    truth = json.loads((ROOT / "fixtures/pedestrian/truth.json").read_text())
    for image in truth["images"]:
        image["im_name"] = f"{image['id']}.jpg"
        instances = np.zeros((image["height"], image["width"]), np.uint16)
        for person in (each for each in truth["annotations"] if each["image_id"] == image["id"]):
            x, y, width, height = person["bbox"]
            instances[y : y + height, x : x + width] = person["instance_id"] = 24000 + person["id"]
        picture(f"gtFine/{image['id']}_instanceIds.png", instances)
        picture(f"gtFine/{image['id']}_labelIds.png", np.where(instances, 24, 7).astype(np.uint8))
    write("val_gt.json", truth)


def _video(pytester):
    copy("video/truth", "annotations/val")
    copy("video/steady", "runs/detector", "runs/a")
    copy("video/sloppy", "runs/b")


def _video_tools(pytester):
    _video(pytester)
    write("mine.json", {"small": {"walk-01": list(range(16))}, "large": {"walk-02": list(range(16))}})
    pixels = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8).repeat(40, 0).repeat(40, 1)
    for video in Path("runs/detector").iterdir():
        for frame in range(16):
            picture(f"frames/val/{video.stem}/{frame:06}.png", pixels)


def _mot(pytester):
    copy("mot/truth", "MOT17/train", "gt/MOT17-train")
    copy("mot/steady", "runs/tracker", "trackers/MOT17-train/mine/data")
    write("traffic/truth/road/gt/gt.txt", "1,1,0,0,40,20,1,1\n1,2,90,0,80,40,1,2\n")
    write("traffic/tracker/road.txt", "1,5,0,0,40,20,0.9,1\n1,6,90,0,80,40,0.9,2\n")


def _mots(pytester):
    copy("mots/steady", "runs/tracker")
    for sequence in Path("runs/tracker").iterdir():
        copy(f"mots/truth/{sequence.stem}/gt/gt.txt", f"kitti_mots/instances_txt/{sequence.name}")


def _robmots(pytester):
    copy("robmots/truth", "gt/rob_mots/train", "gt/val")
    copy("robmots/steady", "runs/tracker", "trackers/val/mine/data")
    copy("robmots/sloppy", "detections")


_OWN_FILES = {
    "docs/box-formats.md": _box_formats,
    "docs/ci.md": _ci,
    "docs/scaling.md": _scaling,
    "docs/protocols/coco.md": _coco,
    "docs/protocols/localization.md": _localization,
    "docs/protocols/mods.md": _mods,
    "docs/protocols/mot.md": _mot,
    "docs/protocols/mots.md": _mots,
    "docs/protocols/pedestrian.md": _pedestrian,
    "docs/protocols/robmots.md": _robmots,
    "docs/protocols/video.md": _video,
    "docs/protocols/video-tools.md": _video_tools,
    "docs/protocols/voc.md": _voc,
}


def lay_out(page, pytester):
    _any_page()
    if page in _OWN_FILES:
        _OWN_FILES[page](pytester)
