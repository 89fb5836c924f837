"""The figures that the MODS toolkit's authors publish. The data set is not ours to ship."""

import json
import os
from pathlib import Path

import pytest

import deteval
from pytest_deteval import examples

PUBLISHED = json.loads((examples.ROOT / "reference_results/published/mods.json").read_text())


@pytest.mark.filterwarnings("ignore::deteval.InputWarning")
@pytest.mark.parametrize("method", PUBLISHED["methods"])
def test_the_real_data_set(method):
    truth, results = os.environ.get("DETEVAL_MODS_TRUTH"), os.environ.get("DETEVAL_MODS_RESULTS")
    if not truth and not results:
        pytest.skip(
            "needs the real MODS data: set DETEVAL_MODS_TRUTH and DETEVAL_MODS_RESULTS (docs/golden-results.md)"
        )
    assert truth, "Also set DETEVAL_MODS_TRUTH, to the path of mods.json."
    assert results, f"Also set DETEVAL_MODS_RESULTS, to the folder that holds {method}.json."
    result = deteval.evaluate(PUBLISHED["protocol"], truth, Path(results) / f"{method}.json")
    expected = PUBLISHED["methods"][method]
    assert {name: result[name] for name in expected} == pytest.approx(expected, rel=PUBLISHED["relative_tolerance"])


def test_every_figure_is_one_of_the_protocols():
    names = {name for name in examples.load()[PUBLISHED["protocol"]].golden("steady") if name.startswith("F_s")}
    assert list(PUBLISHED["methods"]) == ["MaskRCNN", "FCOS", "YOLOv4", "SSD"]
    assert all(set(figures) == names for figures in PUBLISHED["methods"].values())
