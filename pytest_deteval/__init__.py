"""Assertions that gate a merge on detection and tracking metrics.

pytest imports this package in every run, so the assertions, which need NumPy, load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pytest_deteval.baselines import Baseline

if TYPE_CHECKING:
    from pytest_deteval.assertions import (
        assert_fscore_at_least,
        assert_fscore_regression,
        assert_hota_at_least,
        assert_hota_regression,
        assert_lamr_at_most,
        assert_map_at_least,
        assert_map_regression,
        assert_matches_reference,
        assert_metric,
        assert_no_regression,
        assert_vmap_at_least,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.assertions"), name)


__all__ = [
    "Baseline",
    "assert_fscore_at_least",
    "assert_fscore_regression",
    "assert_hota_at_least",
    "assert_hota_regression",
    "assert_lamr_at_most",
    "assert_map_at_least",
    "assert_map_regression",
    "assert_matches_reference",
    "assert_metric",
    "assert_no_regression",
    "assert_vmap_at_least",
]
