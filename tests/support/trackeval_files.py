"""Has trackeval write its output files, and compares ours with them."""

import contextlib
import csv
import io

import pytest
import trackeval


def write_with_trackeval(dataset_type, config, families):
    config = {name: str(value) for name, value in config.items()}
    with contextlib.redirect_stdout(io.StringIO()):
        evaluator = trackeval.Evaluator({"PLOT_CURVES": False, "LOG_ON_ERROR": None, "TIME_PROGRESS": False})
        evaluator.evaluate([dataset_type(config)], [getattr(trackeval.metrics, name)() for name in families])


def assert_same_files(ours, theirs):
    """Summaries are equal byte for byte, and details number for number."""
    names = sorted(path.relative_to(theirs) for path in theirs.rglob("*_*.*"))
    assert names
    assert sorted(path.relative_to(ours) for path in ours.rglob("*_*.*")) == names
    for name in names:
        if name.suffix == ".txt":
            assert (ours / name).read_bytes() == (theirs / name).read_bytes(), name
            continue
        (header, *rows), (expected_header, *expected) = (
            csv.reader((folder / name).read_text().splitlines()) for folder in (ours, theirs)
        )
        assert header == expected_header
        for row, other in zip(rows, expected, strict=True):
            assert row[0] == other[0]
            assert list(map(float, row[1:])) == pytest.approx(list(map(float, other[1:])), abs=1e-9), (name, row[0])
