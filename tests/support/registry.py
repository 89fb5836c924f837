"""Keeps the metrics that one test registers from the others."""

import pytest

from deteval import protocols


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(protocols, "_loaded", dict(protocols._loaded))
