import contextlib
import io

import numpy as np
import pytest
import trackeval
from hypothesis import given, settings
from hypothesis import strategies as st
from trackeval.metrics import CLEAR, HOTA, VACE, Identity, JAndF, TrackMAP

from deteval import evaluate
from support.mask_tracks import Row, as_arrays, random_scene, write_mots
from support.masks import bitmaps, rle_of, sizes
from support.oracles import assert_agrees, flatten_trackeval, run_trackeval

pytestmark = pytest.mark.filterwarnings("ignore::deteval.InputWarning", "ignore::DeprecationWarning:pycocotools")
seeds = st.integers(0, 2**32)
QUIET = {"PRINT_CONFIG": False}


@settings(max_examples=settings().max_examples // 5)
@given(seeds)
def test_kitti_mots(tmp_path_factory, seed):
    generator, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("kitti")
    scenes = {name: random_scene(generator, range(6), [1, 2], [10]) for name in ("0000", "0007")}
    result = evaluate("mots", *write_mots(folder, scenes, 7, "KITTI-MOTS"), benchmark="KITTI-MOTS")

    config = {"GT_FOLDER": str(folder / "gt"), "TRACKERS_FOLDER": str(folder / "trackers")}
    expected = run_trackeval(trackeval.datasets.KittiMOTS(config | QUIET), [HOTA(), CLEAR(QUIET), Identity(QUIET)])
    for sequence, classes in expected.items():
        for name, families in classes.items():
            suffix = f"/{name}" + ("" if sequence == "COMBINED_SEQ" else f"/{sequence}")
            assert_agrees(result, flatten_trackeval(families, suffix))


@settings(max_examples=settings().max_examples // 5)
@given(seeds)
def test_mots_challenge_with_j_and_f(tmp_path_factory, seed):
    generator, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("mots")
    scenes = {name: random_scene(generator, range(1, 8), [2], [10]) for name in ("a", "b")}
    result = evaluate("mots", *write_mots(folder, scenes, 9))

    config = {"GT_FOLDER": str(folder / "gt"), "TRACKERS_FOLDER": str(folder / "trackers"), "SKIP_SPLIT_FOL": True}
    dataset = trackeval.datasets.MOTSChallenge(config | QUIET | {"SEQ_INFO": dict.fromkeys(scenes, 9)})
    expected = run_trackeval(dataset, [HOTA(), CLEAR(QUIET), Identity(QUIET), VACE(), JAndF()])
    for sequence, classes in expected.items():
        suffix = "" if sequence == "COMBINED_SEQ" else f"/{sequence}"
        assert_agrees(result, flatten_trackeval(classes["pedestrian"], suffix))


@given(st.data(), sizes, st.sampled_from([1, 12, 30]))
def test_boundaries(data, size, zoom):
    """Enlarged, an image allows a boundary to be several pixels off."""
    true, found = (np.kron(data.draw(bitmaps(size)), np.ones((zoom, zoom), bool)) for _ in range(2))
    found = np.roll(found, data.draw(st.tuples(st.integers(-4, 4), st.integers(-4, 4))), (0, 1))
    result = evaluate("mots", *as_arrays({"a": ([Row(1, 1, 2, true)], [Row(1, 1, 2, found)])}, 1))

    [expected] = JAndF._compute_f([[rle_of(true)]], [[rle_of(found)]], 0, 0, 0.008)
    assert result["F-Mean"] == pytest.approx(expected, abs=1e-12)


def whole_tracks(rows, side):
    """As TrackEval's readers of TAO and YouTube-VIS hand them to the metric."""
    tracks = [[row for row in rows if row.track == number] for number in sorted({row.track for row in rows})]
    tracks.sort(key=lambda own: -np.mean([row.score for row in own]))
    return {
        f"{side}_track_ids": [own[0].track for own in tracks],
        f"{side}_tracks": [{row.frame: rle_of(row.bitmap) for row in own} for own in tracks],
        f"{side}_track_areas": [np.mean([row.bitmap.sum() for row in own]) for own in tracks],
        f"{side}_track_lengths": list(map(len, tracks)),
        f"{side}_track_scores": np.array([np.mean([row.score for row in own]) for own in tracks]),
    }


@settings(max_examples=settings().max_examples // 5)
@given(seeds)
def test_track_map(seed):
    generator, scenes = np.random.default_rng(seed), {}
    for name, (length, zoom) in {"a": (3, 1), "b": (8, 4), "c": (13, 9)}.items():
        scenes[name] = [
            [row._replace(bitmap=row.bitmap.repeat(zoom, 0).repeat(zoom, 1)) for row in rows if row.label == 2]
            for rows in random_scene(generator, range(1, length + 1), [2], [10])
        ]
    result = evaluate("mots", *as_arrays(scenes, 13), track_map=True, j_and_f=False)

    with contextlib.redirect_stdout(io.StringIO()):
        metric = TrackMAP()
    by_sequence = {
        name: metric.eval_sequence(whole_tracks(true, "gt") | whole_tracks(found, "dt") | {"iou_type": "mask"})
        for name, (true, found) in scenes.items()
    }
    expected = {name: metric.combine_sequences(by_sequence)[name].mean() for name in metric.fields}
    assert_agrees(result, {name: np.nan if value == -1 else value for name, value in expected.items()})
