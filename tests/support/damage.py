"""Damage to files and to stored results. Whatever is done, the outcome must be a result or an InputError."""

import re
from contextlib import contextmanager, suppress

import numpy as np
from hypothesis import strategies as st

from deteval import InputError, Result, compare
from deteval.comparison.explanation import explain
from deteval.data.catalog import Units
from deteval.data.drawing import Drawing, DrawnEvidence, drawing_of
from pytest_deteval import assert_matches_reference, assert_no_regression
from pytest_deteval.report.html.exhibits import exhibit_of
from pytest_deteval.report.html.photos import Photos

NUMBERS = ["0", "-1", "0.5", "1e-320", "255", "99999", "2147483648", "1e14", "-1e14", "1e308", "1e999", "9" * 19]
WORDS = ["", "NaN", "-Infinity", "null", "true", '""', '"x"', "[]", "{}", "[[]]", "#", "²", "٣", "1_0", "\0"]
WORDS += ['"\\ud800"', "9" * 5000]
MARKS = [*'\n\r\t\f\x1c\x85 ,;"#:[]{}<>&*!-.e\\', "\u2028"]

GATE_FILE = b"""\
protocol: coco
ground_truth: truth.json
predictions: model.json
baseline_predictions: old.json
options: {score_threshold: 0.25, classes: [1, 2]}
floors: &floors
  AP: 0.5
tolerances: {AP/*: 0.02}
noise_limit: 0.05
slices:
  night:
    attributes: {width: [640, 800]}
    units: [1, 2.jpg]
    floors: *floors
"""


def damaged_text(content):
    return st.randoms(use_true_random=True).map(lambda chance: with_damage(content, chance))


def with_damage(content, chance):
    """Mostly a word or a line at a time, since random bytes seldom get past the first check."""
    pieces = re.findall(r'"[^"\n]*"|[\w.+-]+|.|\n', content.decode())
    words = [place for place, piece in enumerate(pieces) if piece[-1].isalnum() or len(piece) > 1]
    for _ in range(chance.choice([1, 1, 2, 3])):
        word, place = chance.choice(words), chance.randrange(len(pieces))
        span = slice(place, place + chance.choice([1, 2, 10, 50]))
        match chance.randrange(10):
            case 0 | 1 | 2 | 3:
                pieces[word] = chance.choice(NUMBERS)
            case 4 | 5:
                pieces[word] = chance.choice(WORDS)
            case 6:
                pieces[word] = pieces[chance.choice(words)]
            case 7:
                pieces[place] += chance.choice(MARKS)
            case 8:
                pieces[place] = "".join(pieces[span]) + pieces[place]
            case 9:
                pieces[span] = [""] * len(pieces[span])
    return "".join(pieces).encode()


@st.composite
def damaged_bytes(draw, content):
    place = draw(st.randoms(use_true_random=True)).randrange(len(content))
    return content[:place] + draw(st.binary(max_size=4)) + content[place + draw(st.sampled_from([0, 1, 4, 10**9])) :]


def forged(result, chance):
    """With other evidence. Saving it gives that a true digest, as anyone who forges a file can."""
    evidence = result.evidence
    own, drawn = (
        {name: dict(table) for name, table in tables.items()}
        for tables in (evidence.tables, drawing_of(evidence).stored())
    )
    units, classes = evidence.units, list(evidence.classes)
    tables = chance.choice([own, own, drawn])
    table = tables[name := chance.choice(sorted(tables))]
    values = table[column := chance.choice(sorted(table))]
    rows = np.arange(len(values))
    match chance.randrange(14):
        case 0:
            del table[column]
        case 1:
            del tables[name]
        case 2:
            table[column] = np.ones(values.shape, chance.choice(["?", "u1", "i1", "i4", "i8", "u8", "f2", "f8", "U1"]))
        case 3:
            table[column] = np.ones((len(values), chance.choice([0, 1, 2, 5])), values.dtype)
        case 4:
            kept = chance.choice([rows[:0], rows[:1], rows[1:], rows[::-1], np.tile(rows, 3)])
            tables[name] = {each: held[kept] for each, held in table.items()}
        case 5:
            table[chance.choice(["label", "frame", "score", "cause", "row", "other"])] = np.zeros(len(rows), np.int32)
        case 6:
            classes = chance.choice([classes[1:], [*classes, "new"], classes[::-1], ["same"] * len(classes)])
        case 7:
            odd = {key: chance.choice(["x", "", -1, 2**62, 0.5, True]) for own in units.attributes for key in own}
            units = Units(units.kind, units.ids, chance.choice([[odd], [{}]]) * len(units))
        case _:
            table[column] = _with_extremes(values, chance)
    return Result(result.signature, result.metrics, DrawnEvidence(units, classes, own, Drawing.of(drawn)))


def _with_extremes(values, chance):
    changed = values.copy()
    if values.dtype.kind == "f":
        extremes = [np.nan, np.inf, -np.inf, np.finfo(values.dtype).max, -1, 0]
    elif values.dtype.kind in "iu":
        extremes = [np.iinfo(values.dtype).min, np.iinfo(values.dtype).max, np.iinfo(values.dtype).max // 64, 0, 1, 40]
    else:
        changed, extremes = changed.view("u4" if values.dtype.kind == "U" else "u1"), [0, 2, 255]
    changed[chance.choice([slice(1), slice(-1, None), slice(None, None, 2), slice(None)])] = chance.choice(extremes)
    return changed


@contextmanager
def refusal_allowed():
    try:
        yield
    except InputError as error:
        # How a kernel that checks its bounds reports what would otherwise be a crash.
        if "buffer access" in str(error):
            raise


def use_in_every_way(path, candidate):
    """What gates, reports and commands do with a stored result."""
    try:
        stored = Result.load(path)
    except InputError:
        return
    uses = [
        lambda: stored.evidence,
        lambda: str(stored),
        lambda: stored.slice(units=candidate.evidence.units.ids[:1]),
        lambda: compare(stored, candidate, resamples=3),
        lambda: compare(candidate, stored, resamples=3),
        lambda: explain(stored, candidate, candidate.protocol.headline),
        lambda: exhibit_of(candidate, stored, [], Photos()),
        lambda: exhibit_of(stored, None, [], Photos()),
        lambda: _gate(assert_matches_reference, candidate, stored),
        lambda: _gate(assert_no_regression, candidate, stored, noise_limit=0.5),
    ]
    for use in uses:
        with refusal_allowed():
            use()


def _gate(assertion, *arguments, **keywords):
    with suppress(AssertionError):
        assertion(*arguments, **keywords)
