import json
import math
from dataclasses import replace

import numpy as np
import pytest

import deteval
from deteval.protocols.video.sets import with_sets
from deteval.video import BIASES, SELECTIONS, Selection, compare_criteria, evaluate_selections, steps, sweep_biases
from deteval.video.candidates import candidates_of_video
from support.video import CAST, ELSEWHERE, FILM_LENGTH, film, predictions_of, seen, track, truth_of


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    rows, images = film(tmp_path_factory.mktemp("images"))
    return rows, truth_of(rows), images


@pytest.fixture(scope="module")
def sweeps(filmed):
    return {sweep.bias: sweep for sweep in sweep_biases(filmed[1], images=filmed[2], paper_steps=True)}


@pytest.mark.parametrize("bias", BIASES)
def test_a_full_bias_finds_only_the_object_that_differs_in_its_attribute(sweeps, bias):
    unbiased, *_, biased = sweeps[bias].steps
    assert all(unbiased.metrics[f"VmAP/{video}"] > 0 for video in CAST)
    # A random box may land on an object by chance.
    assert [video for video in CAST if biased.metrics[f"mAP/{video}"] > 0.05] == [bias]


def test_each_box_has_a_draw_of_its_own(sweeps):
    found = sweeps["size"].steps[0].metrics["TP/car"]
    assert found == pytest.approx(len(CAST) * FILM_LENGTH / 2, rel=0.15)
    assert all(0.1 < sweeps["size"].steps[0].metrics[f"mAP/{video}"] < 0.7 for video in CAST)


def test_delay_is_of_the_boxes_that_are_kept(sweeps):
    biased = sweeps["speed"].steps[-1].metrics
    assert biased["AD/speed"] < 5
    assert biased["AD/plain"] == pytest.approx(30)


def test_candidates_have_scores_all_through_the_range(filmed):
    options = steps.PROTOCOL.parse_options({"sequences": ["plain"]})
    inputs = with_sets(steps.load_inputs(filmed[1], None, options), options)
    found, _ = candidates_of_video(inputs, inputs.objects, [], 0.25, str(filmed[2]), np.random.default_rng(0))
    false = found.scores[FILM_LENGTH:]
    assert (len(set(false)), false.min(), false.max()) == (3 * FILM_LENGTH, 0, 1)


def test_the_number_of_detections_stays_level_and_the_seed_decides(filmed):
    (sweep,), (again,) = (sweep_biases(filmed[1], ["size"], images=filmed[2], seed=1) for _ in range(2))
    assert sweep == again
    for step in (step for step in sweep.steps if step.p_high < 1):
        assert sweep.favoured_share * step.p_high + (1 - sweep.favoured_share) * step.p_low == pytest.approx(0.5)


def test_a_bias_that_favours_nothing_says_so():
    truth = truth_of(track(range(5)), attributes={"a": {"width": 100, "height": 100}})
    with pytest.warns(deteval.InputWarning, match="favours no box"):
        sweep_biases(truth, ["speed"])
    with pytest.raises(deteval.InputError, match="Set `images`"):
        sweep_biases(truth, ["hue"])


def test_a_selection_keeps_the_sets_of_the_whole_video(tmp_path):
    small, large = track(range(9), speed=15), track(range(9), ELSEWHERE, video="b")
    found = [*seen(large), ("a", 8, "car", 0.99, ELSEWHERE), ("a", 2, "car", 0.01, small[2][4])]
    (tmp_path / "mix.json").write_text(json.dumps({"small": {"a": [2, 3]}, "large": {"b": [0, 2, 4, 6, 7, 8]}}))
    truth = truth_of(small + large + track([0], video="c"))
    (row,) = evaluate_selections(truth, predictions_of(found), [Selection.read(tmp_path / "mix.json")])
    assert (row.name, row.small_sets, row.large_sets, row.small_frames, row.large_frames) == ("mix", 2, 1, 2, 6)
    assert (row.result["VmAP"], row.result["mAP"]) == pytest.approx((1 / 3, 6 / 8))


def test_the_selections_of_the_paper():
    def frames(group):
        return sum(map(len, group.values()))

    sizes = {name: (frames(each.small), frames(each.large)) for name, each in SELECTIONS.items()}
    assert sizes == dict.fromkeys(["D1", "D2", "D3"], (600, 600)) | {
        "Da": (60, 360),
        "Db": (180, 360),
        "Dc": (360, 360),
    }
    videos = [*SELECTIONS["Da"].small, *SELECTIONS["Da"].large]
    rows = [row for video in videos for row in track(range(400), video=video, label="domestic_cat")]
    (row,) = evaluate_selections(truth_of(rows), predictions_of(seen(rows[400:] + rows[399:400])), [SELECTIONS["Da"]])
    assert (row.result["VmAP"], row.result["mAP"]) == pytest.approx((0.5, 6 / 7))
    with pytest.raises(deteval.InputError, match="holds no object"):
        evaluate_selections(
            truth_of(rows), predictions_of([]), [replace(SELECTIONS["Da"], small={}, large={videos[0]: [500]})]
        )


def test_the_table_of_criteria_equals_single_evaluations(filmed):
    rows, truth, images = filmed
    detectors = {"all": predictions_of(seen(rows)), "rare": predictions_of(seen(rows[::45]))}
    perfect, rare = compare_criteria(truth, detectors, images=images)
    assert set(perfect.metrics.values()) == {1}
    for column, criterion in {"VmAPl": "location", "VmAPa": "appearance", "VmAPal": "both", "VmAPt": "time"}.items():
        alone = deteval.evaluate("video", truth, detectors["rare"], images=images, set_criterion=criterion)
        assert (rare.metrics[column], rare.metrics["mAP"]) == (alone["VmAP"], alone["mAP"])
    with pytest.warns(deteval.InputWarning, match="need the option `images`"):
        assert math.isnan(compare_criteria(truth, detectors)[0].metrics["VmAPa"])
