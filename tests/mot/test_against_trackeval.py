import numpy as np
import pytest
import trackeval
from hypothesis import given
from hypothesis import strategies as st

import deteval
from support.oracles import assert_agrees, flatten_trackeval, run_trackeval
from support.scenes import mot_scenes, score_mot, write_mot

pytestmark = pytest.mark.filterwarnings("ignore::deteval.InputWarning")


def check(folder, sequences, benchmark="MOT17", threshold=0.5):
    ours = deteval.evaluate("mot", *write_mot(folder, sequences), benchmark=benchmark, threshold=threshold)
    quiet = {"PRINT_CONFIG": False}
    layout = {
        "GT_FOLDER": str(folder / "gt"),
        "TRACKERS_FOLDER": str(folder),
        "TRACKER_SUB_FOLDER": "",
        "SKIP_SPLIT_FOL": True,
    }
    chosen = {"BENCHMARK": benchmark, "TRACKERS_TO_EVAL": ["tracker"], "SEQ_INFO": dict.fromkeys(sequences)}
    families = [
        trackeval.metrics.HOTA(),
        trackeval.metrics.CLEAR(quiet | {"THRESHOLD": threshold}),
        trackeval.metrics.Identity(quiet | {"THRESHOLD": threshold}),
    ]
    # Its VACE divides by zero on a sequence that is empty on both sides.
    if all(ours[f"Dets/{name}"] + ours[f"GT_Dets/{name}"] for name in sequences):
        families.append(trackeval.metrics.VACE())
    theirs = run_trackeval(trackeval.datasets.MotChallenge2DBox(quiet | layout | chosen), families)
    for name, classes in theirs.items():
        assert_agrees(ours, flatten_trackeval(classes["pedestrian"], "" if name == "COMBINED_SEQ" else f"/{name}"))
    return ours


@given(mot_scenes(), st.sampled_from(["MOT15", "MOT17", "MOT20"]), st.sampled_from([0.5, 0.3, 0.6]))
def test_small_scenes(tmp_path_factory, sequences, benchmark, threshold):
    from_files = check(tmp_path_factory.mktemp("mot"), sequences, benchmark, threshold)
    assert from_files == score_mot(sequences, benchmark=benchmark, threshold=threshold)


@given(mot_scenes(most_tracks=14))
def test_frames_full_of_ties(tmp_path_factory, sequences):
    check(tmp_path_factory.mktemp("mot"), sequences)


def test_a_tie_that_the_order_of_addition_decides(tmp_path):
    random = np.random.default_rng(367)
    tracks, length = random.integers(3, 16), random.integers(1, 5)

    def side():
        return [
            (frame, int(track), 10 * int(random.integers(0, 6)), int(random.choice([0, 0, 10])), 40, 40)
            for frame in range(1, length + 1)
            for track in random.permutation(tracks)[: random.integers(tracks // 2, tracks + 1)]
        ]

    assert check(tmp_path, {"a": (length, side(), side())})["HOTA"] == pytest.approx(0.4810486061586746)


@pytest.mark.parametrize("people", [40, 300])
def test_a_crowd(tmp_path, people):
    random = np.random.default_rng(people)
    start = np.c_[random.uniform(0, 2 * people, (people, 2)), random.uniform(30, 60, (people, 2))]
    truth, predicted = [], []
    for frame in range(1, 13):
        boxes = start + frame * np.array([1, 0, 0, 0])
        truth += [(frame, track, *box, 1, 7 if track % 9 == 0 else 1) for track, box in enumerate(boxes.tolist())]
        found = (boxes + random.normal(0, 4, boxes.shape)).tolist()
        predicted += [
            (frame, track + 1000 * (frame > track % 15), *box)
            for track, box in enumerate(found)
            if random.random() < 0.85
        ]
    assert check(tmp_path, {"crowd": (12, truth, predicted)})["IDSW"] > 0
