"""Hypothesis profiles and options for the whole suite."""

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["pytester"]

# Seeded, so that a red build is the change's fault. `--hypothesis-profile=thorough` searches further, at random.
settings.register_profile(
    "quick", max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=2000, derandomize=False)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--skip-slow", action="store_true", help="Skip simulations and runs of several processes.")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes seconds; --skip-slow leaves it out")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and item.config.getoption("--skip-slow"):
        pytest.skip("--skip-slow was given")
