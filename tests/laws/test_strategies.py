from collections import Counter
from itertools import combinations, product

import pytest
from hypothesis import find, given

from deteval import box_iou
from pytest_deteval import strategies
from pytest_deteval.laws import rows_of
from pytest_deteval.laws.search import sample
from pytest_deteval.strategies import Box, Scene

KINDS = {
    "boxes": strategies.scenes(occlusion=True),
    "masks": strategies.scenes(masks=True),
    "poses": strategies.scenes(poses=True),
    "videos": strategies.videos(),
    "tracks": strategies.tracks(),
    "mask tracks": strategies.tracks(masks=True),
}


def overlapping(scene, low, high):
    return [
        (true, found)
        for true, found in product(scene.objects, scene.detections)
        if (true.unit, true.frame) == (found.unit, found.frame)
        and low <= box_iou([true.xywh], [found.xywh]).item() <= high
    ]


def has_switch(scene):
    matches = {(true.unit, true.track, found.track) for true, found in overlapping(scene, 0.5, 1)}
    frames = {(true.unit, true.track, true.frame) for true, _ in overlapping(scene, 0.5, 1)}
    return any(a[:2] == b[:2] for a, b in combinations(matches, 2)) and len(frames) > 1


EVENTS = {
    "match": lambda scene: overlapping(scene, 0.5, 1),
    "near miss": lambda scene: overlapping(scene, 0.3, 0.49),
    "on the threshold": lambda scene: overlapping(scene, 0.5, 0.5),
    "wrong class": lambda scene: any(true.label != found.label for true, found in overlapping(scene, 0.5, 1)),
    "tie": lambda scene: len({box.score for box in scene.detections}) < len(scene.detections),
    "crowd": lambda scene: any(box.crowd for box in scene.objects),
    "no objects": lambda scene: {box.unit for box in scene.detections} - {box.unit for box in scene.objects},
    "no detections": lambda scene: {box.unit for box in scene.objects} - {box.unit for box in scene.detections},
    "empty": lambda scene: set(scene.units) - {box.unit for box in scene.objects + scene.detections},
}


@pytest.mark.parametrize("scenes", [strategies.scenes(), strategies.videos()], ids=["images", "videos"])
def test_every_event_really_occurs(scenes):
    drawn = sample(scenes, 500, 0)
    counts = Counter(name for scene in drawn for name, occurs in EVENTS.items() if occurs(scene))
    assert {name: counts[name] for name in EVENTS if counts[name] < 3} == {}
    assert counts["match"] > len(drawn) / 3


def test_tracks_switch_their_ids():
    assert sum(map(bool, map(has_switch, sample(KINDS["tracks"], 100, 0)))) >= 5


@pytest.mark.parametrize(("event", "boxes"), [("match", 2), ("near miss", 2), ("crowd", 1), ("no detections", 1)])
@pytest.mark.parametrize("kind", ["boxes", "tracks"])
def test_hypothesis_shrinks_to_a_box_or_two(kind, event, boxes):
    scene = find(KINDS[kind], lambda scene: bool(EVENTS[event](scene)))
    assert len(scene.objects + scene.detections) == boxes


@pytest.mark.parametrize("kind", KINDS)
def test_a_scene_prints_as_python_and_is_valid_input(kind):
    for scene in sample(KINDS[kind], 30, 0):
        assert eval(repr(scene), {"Box": Box, "Scene": Scene}) == scene
        assert tuple(map(len, rows_of(scene))) == (len(scene.objects), len(scene.detections))


def test_hypothesis_reports_a_scene_that_can_be_pasted():
    @given(strategies.scenes())
    def nothing_to_find(scene):
        assert not scene.objects

    with pytest.raises(AssertionError) as caught:
        nothing_to_find()
    call = "\n".join(caught.value.__notes__).partition("nothing_to_find")[2].partition("\n)")[0]
    scene = eval(f"dict{call})", {"Box": Box, "Scene": Scene})["scene"]
    assert (scene.objects, scene.detections, scene.units) == ((Box((0, 0, 64, 64)),), (), (0,))


@given(strategies.masks())
def test_a_mask_has_pixels_and_the_size_of_a_scene(mask):
    assert mask.any()
    assert mask.shape == (480, 640)
