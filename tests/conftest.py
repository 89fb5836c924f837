import pytest

# pytester forgets the modules that a run imported, and compiled ones cannot be imported twice.
import scipy.optimize
import scipy.sparse.csgraph
import scipy.special  # noqa: F401
from click.testing import CliRunner

import pytest_deteval.gates  # noqa: F401
from deteval.protocols import BUILT_IN, find_protocol
from pytest_deteval.cli import main
from support.gates import Repo

# Likewise: a reader imported twice would not know the other copy's classes.
for name in BUILT_IN:
    find_protocol(name)


@pytest.fixture
def cli():
    """Runs `deteval` in this process. A traceback fails the test."""
    return lambda *arguments, **settings: CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False, **settings
    )


@pytest.fixture
def repo(pytester):
    return Repo(pytester)
