"""The golden numbers are those of pycocotools and TrackEval, run on the same files."""

import json

import pytest
from trackeval import datasets
from trackeval.metrics import CLEAR, HOTA, VACE, Identity, JAndF

from pytest_deteval import examples
from support.oracles import COCO_NAMES, assert_agrees, flatten_trackeval, pycocotools_metrics, run_trackeval

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")
EXAMPLES = examples.load()
QUIET = {"PRINT_CONFIG": False}
POSE_NAMES = ["AP", "AP50", "AP75", "APm", "APl", "AR", "AR50", "AR75", "ARm", "ARl"]


def each_model(*names):
    pairs = [(EXAMPLES[name], model) for name in names for model in EXAMPLES[name].predictions]
    return pytest.mark.parametrize(("example", "model"), pairs, ids=lambda value: getattr(value, "name", value))


def folders(example, model):
    return QUIET | {
        "GT_FOLDER": str(example.ground_truth),
        "TRACKERS_FOLDER": str(example.predictions[model].parent),
        "TRACKERS_TO_EVAL": [model],
        "TRACKER_SUB_FOLDER": "",
    }


@each_model("coco", "coco-masks", "coco-keypoints")
def test_pycocotools(example, model):
    iou_type = example.options(model).get("iou_type", "bbox")
    files = (json.loads(path.read_text()) for path in (example.ground_truth, example.predictions[model]))
    names = POSE_NAMES if iou_type == "keypoints" else COCO_NAMES
    assert_agrees(example.golden(model), pycocotools_metrics(*files, iou_type, names))


@each_model("mot", "mots")
def test_trackeval_on_the_challenges(example, model):
    sequences = dict.fromkeys(folder.name for folder in example.ground_truth.iterdir())
    config = folders(example, model) | {"SKIP_SPLIT_FOL": True, "SEQ_INFO": sequences}
    families = [HOTA(), CLEAR(QUIET), Identity(QUIET), VACE()]
    if example.protocol == "mot":
        expected = run_trackeval(datasets.MotChallenge2DBox(config), families)
    else:
        expected = run_trackeval(datasets.MOTSChallenge(config), [*families, JAndF()])
    for sequence, classes in expected.items():
        suffix = "" if sequence == "COMBINED_SEQ" else f"/{sequence}"
        assert_agrees(example.golden(model), flatten_trackeval(classes["pedestrian"], suffix))


@each_model("robmots")
def test_trackeval_on_robmots(example, model):
    dataset = datasets.RobMOTS(folders(example, model) | {"SPLIT_TO_EVAL": "", "SUB_BENCHMARK": "kitti_mots"})
    expected = run_trackeval(dataset, [HOTA(), CLEAR(QUIET), Identity(QUIET)])["COMBINED_SEQ"]
    golden = example.golden(model)
    for name in ("person", "car", "all"):
        assert_agrees(golden, flatten_trackeval(expected[name], f"/kitti_mots/{name}"))
    by_class, agnostic = (flatten_trackeval(expected[key])["HOTA"] for key in ("cls_comb_cls_av", "all"))
    assert_agrees(golden, {"c_HOTA": by_class, "d_HOTA": agnostic, "HOTA": (by_class * agnostic) ** 0.5})
