"""The exhibits of a pytest run. Each is made where its test ran, since only there are its results at hand."""

import weakref
from collections.abc import Mapping, Sequence

import msgspec
import pytest

from deteval import Result
from pytest_deteval.ledger import Ledger, image_folders
from pytest_deteval.report.html.exhibits import exhibit_of
from pytest_deteval.report.html.model import Exhibit
from pytest_deteval.report.html.photos import Photos
from pytest_deteval.verdicts import Gate


class _Exhibitor:
    def __init__(self, config: pytest.Config) -> None:
        self._photos = Photos(image_folders(config))
        self._last: tuple[weakref.ref[Result], Exhibit] | None = None

    def exhibit(self, result: Result, baseline: Result | None, gates: Sequence[Gate]) -> Exhibit:
        """A gate file has a test for each floor, and all that pass show the same."""
        if baseline is not None or any(gate.failed for gate in gates):
            return exhibit_of(result, baseline, gates, self._photos)
        if self._last is None or self._last[0]() is not result:
            self._last = weakref.ref(result), exhibit_of(result, None, gates, self._photos)
        return self._last[1]


_EXHIBITOR = pytest.StashKey[_Exhibitor]()


def packed_exhibits(test: Ledger, reported: Sequence[Gate]) -> str:
    """One for each result and baseline that the reported gates checked, as text that xdist can send."""
    judged = [each for each in test.judged if any(each.gate is gate for gate in reported)]
    compared = {id(each.result) for each in judged if each.baseline is not None}
    shown = {
        # Each gate loads a stored baseline anew, so only its content tells it from another.
        (id(result), baseline and repr((baseline.signature, baseline.metrics))): (result, baseline)
        for _, result, baseline in judged
        if baseline is not None or id(result) not in compared
    }
    config = test.item.config
    exhibitor = config.stash.setdefault(_EXHIBITOR, _Exhibitor(config))
    exhibits = []
    for result, baseline in shown.values():
        gates = [each.gate for each in judged if each.result is result and each.baseline in (None, baseline)]
        exhibits.append(exhibitor.exhibit(result, baseline, gates))
    return msgspec.json.encode({test.name: exhibits}).decode()


def unpacked_exhibits(packed: Mapping[str, str]) -> dict[str, list[Exhibit]]:
    """By the name of the test."""
    decoder = msgspec.json.Decoder(dict[str, list[Exhibit]])
    return {test: exhibits for text in packed.values() for test, exhibits in decoder.decode(text).items()}
