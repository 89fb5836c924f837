import pytest

from deteval import InputError
from pytest_deteval.report.plots.pedestrian import plot_ghost_classes, plot_pedestrian
from support.pedestrian import box, person, score

PEOPLE = [person(0, 200), person(100)]
DETECTIONS = [box(0, 0.9, 200), box(900, 0.8), box(120, 0.7), box(100, 0.6)]


def test_curves_hold_a_point_for_each_detection_and_reach_the_last_sampled_rate():
    curves = {each.title: (each.x.tolist(), each.y.tolist()) for each in score(PEOPLE, DETECTIONS, 4).curves()}
    assert curves["Miss rate"] == ([0, 0.25, 0.5, 0.5, 0.5623, 1], [0.5, 0.5, 0.5, 0, 0, 0])
    assert curves["Miss rate of clearBackground"][1] == [1, 1, 1, 0, 0, 0]
    assert curves["Miss rate against localizationErrors"][0] == [0, 0, 0.25, 0.25, 0.3162, 0.5623, 1]
    assert curves["Share of ghostDetections"] == ([0.25, 0.5, 0.5], [1, 0.5, 0.5])
    assert curves["Count of false positives"] == ([0.8, 0.7, 0.6], [1, 2, 2])
    assert "Miss rate of envOcclusion" not in curves


def test_bars_are_scaled_to_the_data_and_put_the_worst_category_first():
    figures = plot_pedestrian({"half": score(PEOPLE, DETECTIONS[:1], 4), "none": score(PEOPLE, [], 4)})
    (lamr,), (misses,) = figures["LAMR"].axes, figures["FLAMRH by kind of miss"].axes
    assert [bar.get_width() for bar in lamr.patches] == [0.5, 1]
    assert lamr.get_xlim() == (0, pytest.approx(1.12))
    assert [label.get_text() for label in misses.get_yticklabels()] == ["clearBackground", "clearForeground"]
    assert [text.get_text() for text in figures["Count of scaleErrors"].axes[0].texts] == ["no model has any"]
    assert all("height >= 50" in figure.get_supxlabel() for figure in figures.values())


def test_results_of_two_settings_share_no_figure():
    with pytest.raises(InputError, match="the option setting"):
        plot_pedestrian({"a": score(PEOPLE, []), "b": score(PEOPLE, [], setting="all")})


def test_the_ghost_histogram_shows_shares():
    (axes,) = plot_ghost_classes({"a": {"road": 0, "pole": 1, "car": 3}, "b": {"road": 0, "pole": 0, "car": 0}}).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["car", "pole"]
    assert [bar.get_width() for bar in axes.patches] == [0.75, 0.25, 0, 0]
