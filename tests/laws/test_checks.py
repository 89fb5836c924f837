"""The machinery: which laws apply, what an exemption must show, and what a failure gives to paste."""

import math
import textwrap

import numpy as np
import pytest

import deteval
from deteval import InputError
from deteval.protocols import find_protocol
from pytest_deteval import strategies
from pytest_deteval.laws import LAWS, CounterExample, Exempt, assert_agreement, laws_of
from pytest_deteval.strategies import Box, Scene
from support.gates import failure_of
from support.wrong_metrics import AP50, LowScoresDropped, MatchedTwice, NanSwallowed

IMAGES = strategies.scenes(crowds=False)


def laws(function, declared=None, **settings):
    deteval.metric(**{"better": "higher", "name": "mine"} | (declared or {}))(function)
    return laws_of("mine", **{"examples": 30} | settings)


def pasted(text, **names):
    """Runs the last block of code in a failure."""
    code = [line for line in text[text.index("    from pytest_deteval") :].splitlines() if line.startswith("    ")]
    exec(textwrap.dedent("\n".join(code)), names)
    return names


@pytest.mark.parametrize(
    ("declared", "left_out"),
    [
        ({}, {"identity_switch", "shards"}),
        ({"data": "tracks"}, {"renaming_classes", "shards"}),
        ({"better": None}, {"perfect", "false_positive", "lost_match", "identity_switch", "shards"}),
    ],
)
def test_only_the_laws_that_apply(declared, left_out):
    assert set(LAWS) - set(laws(AP50(), declared)) == left_out


def test_a_broken_law_can_be_pasted_as_a_test_that_fails_until_it_is_mended():
    text = failure_of(laws(LowScoresDropped(), scenes=IMAGES)["rescaling_scores"].check)
    assert text.startswith("mine breaks the law 'rescaling_scores': only the order of the scores matters.")
    with pytest.raises(CounterExample) as caught:
        pasted(text)
    assert (len(caught.value.scene.objects), len(caught.value.scene.detections)) == (1, 1)
    find_protocol("mine").definition.function.__class__ = AP50
    assert pasted(text)["scene"] == caught.value.scene


def test_a_disagreement_can_be_pasted():
    text = failure_of(assert_agreement, MatchedTwice(), "coco", "AP50", scenes=IMAGES)
    scene = pasted(text)["scene"]
    assert len(scene.objects + scene.detections) <= 4
    assert failure_of(assert_agreement, MatchedTwice(), "coco", "AP50", scenes=scene) == text
    assert_agreement(AP50(), "coco", "AP50", scenes=scene)


def test_undefined_agrees_only_with_undefined():
    assert "is nan, but 0.0" in failure_of(assert_agreement, NanSwallowed(), "coco", "AP50", scenes=Scene())
    nothing = IMAGES.map(lambda scene: scene.but(objects=()))
    assert "nothing was compared" in failure_of(assert_agreement, AP50(), "coco", "AP50", scenes=nothing, examples=5)


def test_ties_can_be_left_out():
    class LastOfEqualsFirst(AP50):
        def ranking(self, scores):
            return np.argsort(scores, kind="stable")[::-1]

    assert "AP50 of coco is" in failure_of(assert_agreement, LastOfEqualsFirst(), "coco", "AP50", scenes=IMAGES)
    assert_agreement(LastOfEqualsFirst(), "coco", "AP50", scenes=IMAGES, ties=False)


def test_an_exemption_needs_a_counter_example():
    exempt = [Exempt("rescaling_scores", "low scores are dropped"), Exempt("translating", "just in case")]
    checks = laws(LowScoresDropped(), exempt=exempt, scenes=IMAGES, examples=10)
    assert checks["rescaling_scores"].check() == {"mine"}
    assert "(just in case), but kept it in 50 scenes" in failure_of(checks["translating"].check)


def test_a_rare_counter_example_can_be_given():
    def superstitious(truth, predictions):
        return float(13 in truth.boxes[:, 0])

    rare = Exempt("translating", "13 is special", example=Scene(objects=(Box((13, 0, 8, 8)),)))
    assert laws(superstitious, exempt=[rare])["translating"].check() == {"mine"}


def test_an_exemption_covers_only_its_metrics():
    check = laws_of("voc", exempt=[Exempt("rescaling_scores", "is a score", "F1_best_threshold")], examples=30)
    assert "breaks the law" in failure_of(check["rescaling_scores"].check)


def test_no_exemption_excuses_an_error():
    checks = laws(lambda truth, predictions: predictions.scores.max(), exempt=[Exempt("empty", "cannot happen")])
    assert "raised ValueError" in failure_of(checks["empty"].check)


def test_a_metric_that_is_never_defined_keeps_no_law():
    for check in laws(lambda truth, predictions: math.nan, examples=5).values():
        if check.name != "inputs_untouched":
            assert "undefined in every scene" in failure_of(check.check)


def test_a_function_that_writes_to_its_input():
    def to_corners(truth, predictions):
        truth.boxes[:, 2:] += truth.boxes[:, :2]
        return 1.0

    assert "read-only" in failure_of(laws(to_corners)["inputs_untouched"].check)


def test_a_protocol_that_writes_to_its_input(monkeypatch):
    voc = find_protocol("voc")
    match = voc.match

    def shifting(truth, predictions, *rest):
        predictions.boxes.flags.writeable = True
        predictions.boxes[:, 0] += 1
        return match(truth, predictions, *rest)

    monkeypatch.setattr(type(voc), "match", staticmethod(shifting))
    assert "changed its ground truth or predictions" in failure_of(laws_of("voc")["inputs_untouched"].check)


def test_evidence_that_depends_on_other_images_does_not_shard():
    highest = [0]

    @deteval.unit_metric(better=None, high=math.inf, data="tracks", summarize=lambda total: total["ids"])
    def highest_id(truth, predictions):
        highest[0] += len(set(truth.track))
        return {"ids": highest[0]}

    assert "highest_id breaks the law 'shards'" in failure_of(laws_of("highest_id")["shards"].check)


def test_a_class_that_is_favoured():
    check = laws(lambda truth, predictions: float(0 in predictions.label))["renaming_classes"].check
    assert "with the classes swapped" in failure_of(check)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"exempt": [Exempt("reodering", "x")]}, "Did you mean 'reordering'"),
        ({"exempt": [Exempt("identity_switch", "x")]}, "No law 'identity_switch' applies"),
        ({"exempt": [Exempt("range", " ")]}, "needs a reason"),
        ({"exempt": [Exempt("range", "x", "HOTA")]}, "No metric of voc matches 'HOTA'"),
        ({"exempt": ["range"]}, "give a list of Exempt"),
        ({"examples": 0}, "nothing would be checked"),
    ],
)
def test_settings_that_make_no_sense(settings, message):
    with pytest.raises(InputError, match=message):
        laws_of("voc", **settings)["range"].check()


class OwnVoc(type(find_protocol("voc"))):
    name = "own_voc"


def test_a_protocol_of_ones_own_gets_a_case_that_can_be_pasted():
    deteval.register_protocol(OwnVoc())
    text = failure_of(laws_of("own_voc", scenes=IMAGES, examples=30)["rescaling_scores"].check)
    with pytest.raises(CounterExample, match="own_voc breaks the law 'rescaling_scores'"):
        pasted(text)


def test_a_protocol_is_registered_as_an_instance():
    with pytest.raises(InputError, match="takes an instance"):
        deteval.register_protocol(OwnVoc)
