import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from deteval import InputError, Predictions, tools
from deteval.tools import suppression
from support.mask_tracks import LEFT, MIDDLE, RIGHT, Row, block, predictions_of, track, write_robmots, write_rows
from support.masks import bitmap_lists


def ids_of(predictions):
    return [predictions.track[row] for row in range(len(predictions))]


def test_threshold_is_strict_and_orders_by_class_then_frame():
    rows = [Row(1, 1, 3, LEFT, 0.9), Row(0, 2, 1, LEFT, 0.21), Row(0, 3, 3, LEFT, 0.5), Row(0, 4, 1, LEFT, 0.2)]

    assert ids_of(tools.threshold(predictions_of({"a": rows}))) == [3, 1, 2]


@given(bitmap_lists(8), st.randoms(), st.sampled_from([1, 10**6]))
def test_non_overlap_equals_painting_the_pixels(bitmaps, random, edges_at_once):
    scores = random.sample(range(100), len(bitmaps))
    rows = [Row(index % 2, index, index + 1, bitmap, scores[index]) for index, bitmap in enumerate(bitmaps)]
    expected, survivors = [], []
    for row in sorted(rows, key=lambda row: (row.frame, -row.score)):
        better = [other.bitmap for other in survivors if other.frame == row.frame]
        if not any(2 * (row.bitmap & other).sum() > (row.bitmap | other).sum() for other in better):
            survivors.append(row)
            expected.append((row.label, (row.bitmap & ~np.any(better, axis=0)).tolist()))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(suppression, "EDGES_AT_ONCE", edges_at_once)
        kept = tools.non_overlap(predictions_of({"a": rows}))
    assert [(kept.label[row], kept.masks.bitmap(row).tolist()) for row in range(len(kept))] == expected


def test_non_overlap_takes_hundreds_of_masks_and_gives_a_tie_to_the_later():
    pixels = [Row(3, index, 1, block(index % 40, index // 40, 1, 1)) for index in range(300)]
    kept = tools.non_overlap(predictions_of({"a": [*pixels, pixels[0]._replace(track=300)]}))

    assert sorted(ids_of(kept)) == list(range(1, 301))
    assert kept.masks.areas.tolist() == [1] * 300


@pytest.mark.parametrize(("missing", "ids"), [(7, [1, 1]), (8, [1, 2])])
def test_stp_bridges_seven_frames(missing, ids):
    assert ids_of(tools.stp(predictions_of({"a": track(0, 1, LEFT, [0, missing + 1])}))) == ids


def test_stp_prefers_a_recent_track_and_counts_ids_through_the_classes():
    older, recent = Row(0, 0, 1, LEFT), Row(1, 0, 1, block(8, 2, 8, 10))
    between, unsure = Row(2, 0, 1, block(2, 2, 8, 10)), Row(2, 0, 1, RIGHT, 0.5)
    rows = [older, Row(2, 0, 3, MIDDLE), recent, between, unsure]

    # IoU 6/10 a frame ago is worth less than 2/14 now.
    assert ids_of(tools.stp(predictions_of({"a": rows, "b": [older]}))) == [1, 2, 2, 3, 1]


def test_png(cli, tmp_path):
    rows = [Row(0, 0, 1, LEFT), Row(2, 255, 3, MIDDLE), Row(2, 7, 100, RIGHT)]
    write_rows(tmp_path / "in/ovis/a.txt", rows)

    assert cli("robmots", "png", tmp_path / "in", tmp_path / "out").exit_code == 0
    folder = tmp_path / "out/ovis/a"
    assert sorted(entry.name for entry in folder.iterdir()) == ["all_classes", "car", "person"]
    for name, expected in {"person/00000": LEFT, "car/00001": 0, "all_classes/00002": 255 * MIDDLE + 8 * RIGHT}.items():
        with Image.open(folder / f"{name}.png") as image:
            assert (np.array(image) == expected).all()
            assert image.getpalette()[:12] == [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0]


def test_detections_become_a_scored_submission(cli, tmp_path):
    true = track(1, 1, LEFT, range(4)) + track(2, 3, MIDDLE, range(4))
    noise = track(0, 3, block(1, 2, 8, 10), range(4), 0.6) + track(0, 1, RIGHT, [2], 0.1)
    _, submission = write_robmots(tmp_path, {"ovis/a": (true, []), "ovis/b": ([], [])}, 4, (1, 3))
    write_rows(tmp_path / "raw/ovis/a.txt", noise + [row._replace(track=0) for row in true])
    write_rows(tmp_path / "raw/ovis/b.txt", [])

    steps = tmp_path / "raw", tmp_path / "sure", tmp_path / "apart", submission
    for tool, source, destination in zip(["threshold", "nms", "stp"], steps, steps[1:], strict=False):
        assert cli("robmots", tool, source, destination).exit_code == 0
    flags = "--GT_FOLDER", tmp_path / "gt", "--TRACKERS_FOLDER", tmp_path / "trackers", "--BENCHMARKS", "ovis"
    assert cli("robmots", *flags, "--PLOT_CURVES", "False").exit_code == 0
    assert (submission.parent / "final_results.csv").read_text().splitlines()[1].startswith("overall,1.0,1.0,1.0")


def test_what_is_written_reads_back(tmp_path):
    given = predictions_of({"ovis/a": [Row(0, "x", "car", LEFT, 0.1 + 0.2), Row(1, "y", "person", RIGHT)]})
    tools.write_predictions(given, tmp_path)
    read = Predictions.read(tmp_path, format="robmots")

    assert (ids_of(read), read.label[0], read.scores[0]) == ([0, 1], 3, 0.1 + 0.2)
    assert read.masks.to_strings() == given.masks.to_strings()


def test_output_stays_in_its_folder_and_off_the_input(cli, tmp_path):
    source = write_rows(tmp_path / "in/a.txt", track(1, 1, LEFT, [0], 0.1))
    before = source.read_bytes()

    for pair in ((source, source), (source.parent, source.parent), (source.parent, tmp_path)):
        assert cli("robmots", "threshold", *pair).exit_code == 2
    assert source.read_bytes() == before
    with pytest.raises(InputError, match="cannot be the name of a file"):
        tools.write_predictions(predictions_of({"../a": track(1, 1, LEFT, [0])}), tmp_path / "out")
