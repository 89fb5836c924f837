import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import deteval
from support.gates import TRUTH, finding, results_finding
from support.oracles import assert_agrees
from support.scenes import coco_scenes, mot_scenes, score_coco, score_mot

pytestmark = pytest.mark.filterwarnings("ignore::deteval.InputWarning")
copies = st.lists(st.integers(0, 3), min_size=4, max_size=4).filter(lambda counts: counts[0])


def under_weights(result, weights):
    values = result.protocol.summarize(result.evidence, result.options, np.array([weights], np.int32))
    return {name: value[0] for name, value in values.items()}


@given(coco_scenes(), copies)
def test_weights_equal_copies_of_images(scene, counts):
    truth, results = scene
    count = dict(zip(sorted(image["id"] for image in truth["images"]), counts, strict=False))

    def repeated(rows, key):
        return [row | {key: 10 * row[key] + copy} for row in rows for copy in range(count[row[key]])]

    resampled = truth | {
        "images": repeated(truth["images"], "id"),
        "annotations": repeated(truth["annotations"], "image_id"),
    }
    plain = score_coco(resampled, repeated(results, "image_id"))
    assert_agrees(plain, under_weights(score_coco(*scene), list(count.values())), 1e-12)


@given(mot_scenes(), copies)
def test_weights_equal_copies_of_sequences(sequences, counts):
    count = dict(zip(sequences, counts, strict=False))
    plain = score_mot({f"{name}{copy}": rows for name, rows in sequences.items() for copy in range(count[name])})
    assert_agrees(plain, under_weights(score_mot(sequences), list(count.values())), 1e-12)


@given(coco_scenes())
def test_a_slice_equals_an_evaluation_of_its_images(scene):
    truth, results = scene
    kept = [image["id"] for image in truth["images"][::2]]
    part = truth | {
        "images": truth["images"][::2],
        "annotations": [row for row in truth["annotations"] if row["image_id"] in kept],
    }
    assert (
        score_coco(*scene).slice(units=kept).metrics
        == score_coco(part, [row for row in results if row["image_id"] in kept]).metrics
    )


@given(mot_scenes())
def test_a_slice_equals_an_evaluation_of_its_sequences(sequences):
    name = max(sequences)
    assert score_mot(sequences).slice(pattern=name).metrics == score_mot({name: sequences[name]}).metrics


def test_slices_by_name_pattern_and_attribute():
    images = [image | {"light": "night" if image["id"] > 12 else "day"} for image in TRUTH["images"]]
    result = score_coco(TRUTH | {"images": images}, results_finding(16))
    night = result.slice(attributes={"light": "night"})
    assert night["Recall"] == 0.5
    assert night == result.slice(units=[f"{image}.jpg" for image in range(13, 21)])
    assert night.slice(pattern="2*")["Recall"] == 0
    assert result.slice(attributes={"light": ["day", "night"]}).metrics == result.metrics


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"pattern": "night*"}, "is empty"),
        ({"units": []}, "is empty"),
        ({"attributes": {"width": 1}}, "is empty"),
        ({"units": [1, 99]}, "'99', which is no image"),
        ({"attributes": {"widht": 640}}, "Did you mean 'width'"),
        ({}, "needs units="),
    ],
)
def test_a_slice_of_nothing_is_an_error(selection, message):
    with pytest.raises(deteval.InputError, match=message):
        finding(16).slice(**selection)


def test_the_interval_is_that_of_the_binomial_distribution():
    change = deteval.compare(finding(20), finding(10), resamples=4000)["Recall/cat"]
    # Each draw hits one of the ten lost images with chance 1/2: the middle 95% of Binomial(20, 1/2) is 6 to 14.
    assert (change.delta, change.low, change.high, change.units) == pytest.approx((-0.5, -14 / 20, -6 / 20, 20))


def test_resamples_are_paired_and_seeded():
    same = deteval.compare(finding(10), finding(10))["AP"]
    assert (same.low, same.high) == (0, 0)
    first, again, other = (deteval.compare(finding(20), finding(10), seed=seed)["AP"] for seed in (1, 1, 2))
    assert first == again != other


def test_results_of_different_signatures_are_not_compared():
    with pytest.raises(deteval.InputError, match="class_agnostic was false and is true"):
        deteval.compare(finding(10), finding(10, class_agnostic=True))
