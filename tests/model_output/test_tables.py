"""Tables with a row for each box. The frames of pandas and polars are tried where they are installed."""

import numpy as np
import pytest

from deteval import GroundTruth, InputError, Predictions, evaluate
from support.perfect_runs import BOX_PROTOCOLS, perfect_run

CORNERS = {"xmin": [10, 100], "ymin": [10, 40], "xmax": [60, 180], "ymax": [90, 120]}
OBJECTS = {"image_id": ["a", "b"], "label": ["cat", "dog"], **CORNERS}
FOUND = OBJECTS | {"score": [0.9, 0.8]}


@pytest.fixture(params=["dict", "pandas", "pandas with nullable types", "polars"])
def table(request):
    if request.param == "dict":
        return dict
    frame = pytest.importorskip(request.param.split()[0]).DataFrame
    return (lambda columns: frame(columns).convert_dtypes()) if "nullable" in request.param else frame


def recall(found, **arguments):
    truth = GroundTruth.from_table(OBJECTS, box_format="xyxy")
    return evaluate("coco", truth, Predictions.from_table(found, **{"box_format": "xyxy"} | arguments))["Recall"]


@pytest.mark.parametrize("protocol", BOX_PROTOCOLS)
@pytest.mark.parametrize("whole_boxes", [False, True])
def test_a_table_gives_what_arrays_give(table, protocol, whole_boxes, tmp_path):
    run = perfect_run(protocol, tmp_path)
    columns = {name: values.tolist() for name, values in run.rows(slice(None)).items()}
    if not whole_boxes:
        columns |= dict(zip("xywh", np.transpose(columns.pop("boxes")).tolist(), strict=True))
    assert run.score(Predictions.from_table(table(columns), box_format="xywh")) == run.score()


def test_columns_can_be_named(table):
    renamed = table(dict(zip("abcdefg", FOUND.values(), strict=True)))
    assert recall(renamed, image_ids="a", labels="b", boxes=list("cdef"), scores="g") == 1


def test_an_empty_table_finds_nothing(table):
    assert recall(table({name: [] for name in FOUND})) == 0


def test_a_crowd_column_is_read(table):
    truth = GroundTruth.from_table(table(OBJECTS | {"iscrowd": [False, True]}), box_format="xyxy")
    assert truth.flags("crowd").tolist() == [False, True]


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        ({}, {"box_format": "xywh"}, r"none of the columns.*boxes in xywh"),
        ({}, {"scores": "scroe"}, r"no column 'scroe'. Did you mean 'score'"),
        ({}, {"score": "score"}, r"no argument 'score'. Did you mean 'scores'"),
        ({"conf": [1, 1]}, {}, r"any of 'score', 'conf' could be the scores"),
        ({"score": [0.9, None]}, {}, r"row 1: the score is nan|`scores` does not convert"),
        ({"xmax": [60, None]}, {}, r"row 1: the box is|`xmax` does not convert"),
        ({"label": ["cat", None]}, {}, r"row 1: the label|`labels`"),
        ({"image_id": [1, None]}, {}, r"row 1: the image id|`image_ids`"),
    ],
)
def test_refusals(table, change, arguments, message):
    with pytest.raises(InputError, match=message):
        recall(table(FOUND | change), **arguments)


def test_columns_of_unequal_length_are_refused():
    with pytest.raises(InputError, match=r"xmax"):
        recall(FOUND | {"xmax": [60]})


def test_pandas_index_and_categories_change_nothing():
    frame = pytest.importorskip("pandas").DataFrame(FOUND, index=[7, 3]).astype({"label": "category"})
    before = frame.copy()
    assert recall(frame) == recall(frame.sort_index()) == 1
    assert frame.equals(before)


def test_frames_and_series_serve_as_arrays():
    for library in ("pandas", "polars"):
        frame = pytest.importorskip(library).DataFrame(FOUND)
        predictions = Predictions.from_arrays(
            image_ids=frame["image_id"], boxes=frame[list(CORNERS)], box_format="xyxy", labels=frame["label"]
        )
        assert predictions.boxes.tolist() == [[10, 10, 50, 80], [100, 40, 80, 80]]
        assert list(predictions.unit.keys) == ["a", "b"]
