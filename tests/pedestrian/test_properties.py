import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.pedestrian import AMBIGUOUS, BEHIND_CAR, CLEAR, IN_CROWD, box, person, score_quietly
from support.pedestrian_oracle import slow_metrics

# Few places and scores, so that overlaps and ties are the rule.
places, images = st.sampled_from([0, 4, 8, 16, 24, 200]), st.integers(1, 3)
people = st.lists(
    st.builds(
        person,
        places,
        st.sampled_from([45, 150, 150, 200]),
        image=images,
        ratios=st.sampled_from([CLEAR, CLEAR, IN_CROWD, IN_CROWD, BEHIND_CAR, AMBIGUOUS]),
        ignore=st.sampled_from([0, 0, 0, 0, 1]),
    ),
    min_size=6,
    max_size=14,
).map(lambda drawn: [person(0, 150), *drawn])
detections = st.lists(
    st.builds(box, places, st.sampled_from([0.2, 0.5, 0.9]), st.sampled_from([39, 60, 150, 200]), image=images),
    min_size=6,
    max_size=24,
    unique_by=str,
)


@given(people, detections, st.sampled_from([3, 10, 100]), st.booleans())
def test_agrees_with_a_box_by_box_calculation(people, detections, images, share):
    result = score_quietly(people, detections, images, share_matches=share)
    assert result.metrics == pytest.approx(slow_metrics(people, detections, images, share), abs=1e-12, nan_ok=True)


@given(people, detections, st.lists(st.integers(0, 4), min_size=4, max_size=4).filter(any))
def test_weights_equal_copies_of_images(people, detections, weights):
    drawn = np.repeat([1, 2, 3, 4], weights).tolist()

    def resampled(records):
        return [
            each | {"image_id": new} for new, old in enumerate(drawn, 1) for each in records if each["image_id"] == old
        ]

    whole = score_quietly(people, detections, 4, score_threshold=0.5)
    weighted = whole.protocol.summarize(whole.evidence, whole.options, np.array([[1] * 4, weights], np.int32))
    copied = score_quietly(resampled(people), resampled(detections), len(drawn), score_threshold=0.5)
    np.testing.assert_array_equal([weighted[name][1] for name in copied], list(copied.metrics.values()))


@given(people, detections)
def test_a_slice_equals_an_evaluation_of_its_images(people, detections):
    alone = score_quietly(*([each for each in side if each["image_id"] < 3] for side in (people, detections)), 2)
    assert score_quietly(people, detections, 3).slice(units=[1, 2]).metrics == alone.metrics


@given(people, detections)
def test_every_metric_is_within_its_declared_range(people, detections):
    result = score_quietly(people, detections, 3)
    for name, value in result.metrics.items():
        assert np.isnan(value) or result.declaration(name).low <= value <= result.declaration(name).high
