"""A data set on disk for every protocol and file format, which a test may rewrite."""

import json
import shutil
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import deteval
from pytest_deteval import examples

EXAMPLES = examples.load()
# One for each way of scoring, without those that differ only in an option.
SCORED = [name for name in EXAMPLES if name not in ("voc-2007", "pedestrian-all")]

# Every kind of file that is read: the data set, and one such file in it.
FILES = [
    ("coco", "truth.json"),
    ("coco", "steady.json"),
    ("coco-masks", "truth.json"),
    ("coco-masks", "steady.json"),
    ("coco-keypoints", "truth.json"),
    ("coco-keypoints", "steady.json"),
    ("voc", "Annotations/000001.xml"),
    ("voc", "steady/comp4_det_test_car.txt"),
    ("voc-text", "truth/a.txt"),
    ("voc-text", "steady/a.txt"),
    ("voc-text", "val.txt"),
    ("yolo", "truth/a.txt"),
    ("yolo", "steady/a.txt"),
    ("yolo", "data.yaml"),
    ("localization", "truth.txt"),
    ("localization", "steady.txt"),
    ("localization", "steady.scores.txt"),
    ("mods", "mods.json"),
    ("mods", "steady.json"),
    ("mods", "calibration/calibration-boat.yaml"),
    ("pedestrian", "truth.json"),
    ("pedestrian", "steady.json"),
    ("video", "truth/walk-01.csv"),
    ("video", "truth/video_lengths.csv"),
    ("video", "truth/label_map.json"),
    ("video", "steady/walk-01.txt"),
    ("mot", "truth/walk-01/gt/gt.txt"),
    ("mot", "truth/walk-01/seqinfo.ini"),
    ("mot", "steady/walk-01.txt"),
    ("mots", "truth/walk-01/gt/gt.txt"),
    ("mots", "steady/walk-01.txt"),
    ("robmots", "truth/kitti_mots/data/walk-01.txt"),
    ("robmots", "truth/kitti_mots/seqmap.txt"),
    ("robmots", "truth/kitti_mots/clsmap.txt"),
    ("robmots", "steady/kitti_mots/walk-01.txt"),
]
NAMES = list(dict.fromkeys([*SCORED, *(name for name, _ in FILES)]))

_WRITTEN_HERE = {
    "voc-text": {
        "truth/a.txt": "cat 10 10 60 90\ndog 100 40 180 120\ncat 200 10 260 90\n",
        "truth/b.txt": "dog 5 5 50 50\n",
        "steady/a.txt": "cat 0.9 11 10 60 92\ndog 0.8 100 45 170 120\ncat 0.95 300 10 360 90\n",
        "steady/b.txt": "dog 0.6 5 5 50 55\n",
        "val.txt": "a\nb\n",
    },
    "yolo": {
        "truth/a.txt": "0 0.2 0.2 0.1 0.2\n1 0.5 0.5 0.25 0.25\n0 0.8 0.8 0.1 0.1\n",
        "truth/b.txt": "1 0.3 0.3 0.2 0.2\n",
        "steady/a.txt": "0 0.21 0.2 0.1 0.2 0.9\n1 0.5 0.52 0.25 0.25 0.8\n0 0.1 0.8 0.1 0.1 0.95\n",
        "steady/b.txt": "1 0.3 0.3 0.2 0.22 0.6\n",
        "data.yaml": "path: .\nnames:\n  0: cat\n  1: dog\n",
    },
}


@dataclass
class DataSet:
    folder: Path
    protocol: str
    truth: Path
    predictions: Path
    options: dict = field(default_factory=dict)

    def evaluate(self, **options):
        """The warnings are left in the result."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", deteval.InputWarning)
            return deteval.evaluate(self.protocol, self.truth, self.predictions, **self.options | options)

    def files(self):
        return sorted(path for path in self.folder.rglob("*") if path.is_file())

    def rename(self, old, new):
        old.rename(new)
        self.truth, self.predictions = (new if path == old else path for path in (self.truth, self.predictions))
        self.options = {name: new if value == old else value for name, value in self.options.items()}

    def edit_json(self, path, change):
        document = json.loads(path.read_text())
        change(document)
        path.write_text(json.dumps(document))


def data_set(name, parent):
    folder = parent / name
    if name in _WRITTEN_HERE:
        for file, text in _WRITTEN_HERE[name].items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text)
        options = {"image_set": folder / "val.txt"} if name == "voc-text" else {"image_size": [640, 480]}
        return DataSet(folder, "voc", folder / "truth", folder / "steady", options)

    example = EXAMPLES[name]
    original = example.ground_truth.parent
    others = [f"{model}*" for model in example.predictions if model != "steady"]
    shutil.copytree(original, folder, ignore=shutil.ignore_patterns(*others), copy_function=shutil.copyfile)

    def moved(value):
        return folder / value.relative_to(original) if isinstance(value, Path) else value

    options = {option: moved(value) for option, value in example.options("steady").items()}
    return DataSet(folder, example.protocol, moved(example.ground_truth), moved(example.predictions["steady"]), options)
