import numpy as np
import pytest

import deteval
from deteval.video import VideoDataset
from support.video import BOX, ELSEWHERE, predictions_of, seen, track, truth_of, write_files, write_images

ROWS = (
    track(range(6), speed=15)
    + track([2], ELSEWHERE, id=4, label="dog")
    + track([0], video="b")
    + track([1], video="c", label="dog")
)
FOUND = [*seen(ROWS), ("a", 2, "car", 0.1, BOX)]


@pytest.fixture(params=["csv", "xml", "arrays"])
def sides(request, tmp_path):
    if request.param == "arrays":
        return truth_of(ROWS, sequence_lengths=dict.fromkeys("abc", 8)), predictions_of(FOUND)
    return write_files(tmp_path, ROWS, FOUND, length=8, xml=request.param == "xml")


def test_videos_objects_sets_and_frames(sides):
    data = VideoDataset(*sides)
    car, dog = data["a"].objects
    assert (data.names, len(data["a"])) == (["a", "b", "c"], 8)
    assert (car.label, car.sets, dog.track, dog.frames.tolist()) == ("car", [range(3), range(3, 6)], "4", [2])
    assert data["a"].sets("time")["1"] == [range(6)]
    assert data["a"][2].truth == [("1", "car", [40, 10, 89, 59]), ("4", "dog", list(ELSEWHERE))]
    assert [len(frame.detections) for frame in data["a"]] == [1, 1, 3, 1, 1, 1, 0, 0]
    assert [found.label for found in data["c"][1].detections] == ["dog"]


@pytest.mark.parametrize("min_score", [0.5, {"car": 0.5}, "max_f1"])
def test_frames_show_only_the_detections_that_count(sides, min_score):
    assert len(VideoDataset(*sides, min_score=min_score)["a"][2].detections) == 2


def test_filters(sides):
    data = VideoDataset(*sides)
    assert data.filter(classes=["dog"]).names == ["a", "c"]
    assert data.filter(min_objects=2).names == ["a"]
    assert data.filter(max_objects=1, max_videos=1).names == ["b"]
    assert data.filter(classes="dog", max_objects=1).evaluate()["TP/dog"] == 2
    with pytest.raises(deteval.InputError, match="passes this filter"):
        data.filter(min_objects=3)


def test_nothing_is_read_before_it_is_needed(tmp_path):
    truth, predictions = write_files(tmp_path, ROWS, FOUND, length=8)
    images = write_images(tmp_path / "images", "a", [np.full((4, 6, 3), 7, np.uint8)])
    for damaged in (truth / "b.csv", predictions / "a.txt", images / "a/000001.png"):
        damaged.write_text("damaged")
    data = VideoDataset(truth, predictions, images=images)
    video = data.filter(min_objects=1, max_videos=1)["a"]
    assert len(video.objects[0].sets) == 2
    assert video[0].image().mean() == 7
    for read in (lambda: data["b"].objects, lambda: video[0].detections, video[1].image):
        with pytest.raises(deteval.InputError, match="damaged"):
            read()
