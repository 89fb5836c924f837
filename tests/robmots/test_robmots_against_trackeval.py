import numpy as np
import pytest
import trackeval
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools import mask as coco_mask
from trackeval.metrics import CLEAR, HOTA, Identity

from deteval import evaluate
from deteval.protocols.tracking.hota import MAIN_METRICS
from deteval.protocols.tracking.masks.regions import rasterized
from support.mask_tracks import random_scene, write_robmots
from support.oracles import assert_agrees, flatten_trackeval, run_trackeval

pytestmark = pytest.mark.filterwarnings("ignore::deteval.InputWarning", "ignore::DeprecationWarning:pycocotools")
QUIET = {"PRINT_CONFIG": False}


@settings(max_examples=settings().max_examples // 2)
@given(st.integers(0, 2**32), st.sampled_from(["ovis", "tao", "waymo"]), st.sampled_from(["", "1", "3 8"]))
def test_every_class_and_combination(tmp_path_factory, seed, benchmark, ignored):
    generator, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("robmots")
    scenes = {
        f"{benchmark}/{name}": random_scene(generator, range(5), [1, 3, 8, 17], [100, 101, 103], regions_overlap=True)
        for name in "ab"
    }
    result = evaluate("robmots", *write_robmots(folder, scenes, 6, [1, 3, 8], ignored))

    config = {"GT_FOLDER": folder / "gt", "TRACKERS_FOLDER": folder / "trackers", "SUB_BENCHMARK": benchmark}
    dataset = trackeval.datasets.RobMOTS(config | QUIET)
    expected = run_trackeval(dataset, [HOTA(), CLEAR(QUIET), Identity(QUIET)])["COMBINED_SEQ"]
    for name in ("person", "car", "truck", "all"):
        assert_agrees(result, flatten_trackeval(expected[name], f"/{benchmark}/{name}"))
    c, d = (flatten_trackeval(expected[key]) for key in ("cls_comb_cls_av", "all"))
    assert_agrees(result, {name: (c[name] * d[name]) ** 0.5 for name in MAIN_METRICS})
    assert_agrees(result, {f"c_{name}": c[name] for name in (*MAIN_METRICS, "MOTA", "IDF1", "IDSW", "Dets")})


tenths = st.integers(-60, 200).map(lambda number: number / 10)


@given(tenths, tenths, tenths.map(abs), tenths.map(abs))
def test_ignore_boxes_become_pycocotools_pixels(x, y, width, height):
    box = np.array([[x, y, width, height]])

    [expected] = coco_mask.frPyObjects(box, 9, 14)
    assert rasterized(box, np.int32([[9, 14]])).bitmap(0).tolist() == coco_mask.decode(expected).astype(bool).tolist()
