import pytest

from support.gates import Repo


@pytest.fixture
def repo(pytester):
    return Repo(pytester)
