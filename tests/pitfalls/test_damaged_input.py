"""Valid input of every format, damaged. `tox -e bounds` runs this with kernels that check every index."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deteval import InputError, merge
from deteval.sharding.shard import Shard
from pytest_deteval.gate_file import read_gate_file
from support.damage import GATE_FILE, damaged_bytes, damaged_text, forged, refusal_allowed, use_in_every_way
from support.data_sets import EXAMPLES, FILES, SCORED, data_set

# There are many formats, and each try is a whole evaluation.
briefly = settings(max_examples=settings.default.max_examples // 3)


@pytest.fixture
def no_figures(monkeypatch):
    """Matplotlib would take nine tenths of the time."""
    monkeypatch.setattr("pytest_deteval.report.html.exhibits.plots", lambda curves: [])


@pytest.mark.parametrize(("name", "file"), FILES)
def test_a_damaged_file_gives_a_result_or_an_input_error(name, file, tmp_path):
    data = data_set(name, tmp_path)
    clean = (data.folder / file).read_bytes()

    @briefly
    @given(damaged_text(clean) | damaged_bytes(clean))
    def check(content):
        (data.folder / file).write_bytes(content)
        with refusal_allowed():
            result = data.evaluate()
            for metric, value in result.metrics.items():
                declared = result.declaration(metric)
                assert math.isnan(value) or declared.low - 1e-9 <= value <= declared.high + 1e-9, metric

    check()


def test_a_count_near_the_largest_float(tmp_path):
    data = data_set("localization", tmp_path)
    data.predictions.write_text("000001.jpg 1e308 1 2 3 4\n")
    with pytest.raises(InputError, match=r"line 1: the count 1e\+308 needs"):
        data.evaluate()


@given(damaged_text(GATE_FILE) | damaged_bytes(GATE_FILE))
def test_a_damaged_gate_file_is_read_or_refused(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "damaged.deteval.yaml"
    path.write_bytes(content)
    with refusal_allowed():
        assert read_gate_file(path).protocol == "coco"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::deteval.InputWarning")
@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("name", SCORED)
def test_a_damaged_or_forged_result_is_used_or_refused(name, tmp_path):
    baseline, candidate, path = (
        EXAMPLES[name].evaluate("steady"),
        EXAMPLES[name].evaluate("sloppy"),
        tmp_path / "r.json",
    )

    @briefly
    @given(st.sampled_from(["forged", "forged", "json", "npz"]), st.randoms(use_true_random=True), st.data())
    def check(kind, chance, data):
        (forged(baseline, chance) if kind == "forged" else baseline).save(path)
        for file in tmp_path.glob(f"*.{kind}"):
            file.write_bytes(data.draw((damaged_text if kind == "json" else damaged_bytes)(file.read_bytes())))
        use_in_every_way(path, candidate)

    check()


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::deteval.InputWarning")
@pytest.mark.parametrize("name", SCORED)
def test_a_forged_shard_is_merged_or_refused(name, tmp_path):
    whole = EXAMPLES[name].evaluate("steady")

    @briefly
    @given(st.randoms(use_true_random=True))
    def check(chance):
        Shard(whole.signature, whole.evidence.units.ids, forged(whole, chance).evidence).save(tmp_path / "shard")
        with refusal_allowed():
            assert merge([tmp_path / "shard"]).signature == whole.signature

    check()
