import math

import pytest

import deteval
from pytest_deteval import strategies
from pytest_deteval.laws import CounterExample, assert_agreement, laws_of
from support.wrong_metrics import AP50, MOTA, WRONG

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 10))]
IMAGES = strategies.scenes(crowds=False)
# With nothing to track, TrackEval's MOTA is a number all the same.
TRACKS = strategies.tracks(crowds=False).filter(lambda scene: scene.objects)


def agree(function, seed, scene=None):
    protocol, metric, scenes = ("mot", "MOTA", TRACKS) if isinstance(function, MOTA) else ("coco", "AP50", IMAGES)
    assert_agreement(function, protocol, metric, scenes=scene or scenes, seed=seed)


def laws(function, seed):
    declared = {"data": "tracks", "low": -math.inf} if isinstance(function, MOTA) else {}
    deteval.metric(better="higher", name=type(function).__name__, **declared)(function)
    return laws_of(type(function).__name__, scenes=TRACKS if declared else IMAGES, seed=seed)


def counter_example(check, *arguments):
    with pytest.raises(CounterExample) as caught:
        check(*arguments)
    assert len(caught.value.scene.objects + caught.value.scene.detections) <= 6
    return caught.value.scene


@pytest.mark.parametrize("seed", SEEDS)
def test_every_wrong_metric_is_caught_with_a_few_boxes(seed):
    assert len(WRONG) >= 12
    for wrong, law in WRONG.items():
        print(wrong.__name__)
        scene = counter_example(agree, wrong(), seed)
        # It shows this mistake, and no other difference.
        agree(wrong.__base__(), seed, scene)
        if law:
            counter_example(laws(wrong(), seed)[law].check)


@pytest.mark.parametrize("right", [AP50, MOTA])
def test_the_right_ones_agree(right):
    agree(right(), 0)


@pytest.mark.slow
@pytest.mark.parametrize("right", [AP50, MOTA])
def test_the_right_ones_keep_every_law(right):
    for law in laws(right(), 0).values():
        assert law.check() == {right.__name__}
