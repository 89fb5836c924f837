import dataset
import detector
import pytest

import deteval
from pytest_deteval import assert_fscore_at_least, assert_no_regression


@pytest.fixture(scope="module")
def result():
    pictures, truth = dataset.load()
    return deteval.evaluate("coco", truth, detector.predict(pictures))


def test_finds_most_objects(result):
    assert_fscore_at_least(result, 0.75)


def test_no_worse_than_before(result, deteval_baseline):
    assert_no_regression(result, deteval_baseline, metrics=["AP"], tolerance=0.002, noise_limit=0.02)
