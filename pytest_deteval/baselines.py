"""Where each test's baselines are kept."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

_PLAIN_WORD = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9_]{1,70}")


class Baseline:
    """The value of the `deteval_baseline` fixture. A slice's baseline is named after the slice."""

    def __init__(self, folder: Path, test_stem: str, name: str | None = None) -> None:
        self.folder, self.test_stem, self.name = folder, test_stem, name

    def __repr__(self) -> str:
        return f"<Baseline {self.path_for(None).name}>"

    @classmethod
    def of(cls, item: "pytest.Item") -> "Baseline":
        if not item.path.is_relative_to(item.config.rootpath):
            import pytest

            pytest.fail(f"{item.path} lies outside the rootdir, so its baselines have no place. Set --rootdir.", False)
        test_file = item.path.relative_to(item.config.rootpath)
        return cls(baselines_folder(item.config) / test_file.with_suffix(""), _stem(names_in_file(item)))

    @property
    def path(self) -> Path:
        return self.path_for(None)

    def named(self, name: str) -> "Baseline":
        """Another baseline of the same test, for a second result."""
        return Baseline(self.folder, self.test_stem, name)

    def path_for(self, slice_name: str | None) -> Path:
        qualifiers = [name for name in (self.name, slice_name) if name is not None]
        return self.folder / (self.test_stem + (f"@{_stem(qualifiers)}" if qualifiers else "") + ".json")


def baselines_folder(config: "pytest.Config") -> Path:
    return config.rootpath / str(config.getini("deteval_baselines"))


def names_in_file(item: "pytest.Item") -> list[str]:
    """Its classes and its own name. Unlike the node id, these are the same under xdist's groups."""
    import pytest

    chain = item.listchain()
    file = max((place for place, node in enumerate(chain) if isinstance(node, pytest.File)), default=len(chain) - 2)
    return [node.name for node in chain[file + 1 :]]


def _stem(names: Sequence[str]) -> str:
    """Legal on every platform, and distinct for distinct names even where letter case is not."""
    joined = ".".join(names)
    if len(joined) <= 70 and all(map(_PLAIN_WORD.fullmatch, names)):
        return joined
    import hashlib

    readable = re.sub(r"[^A-Za-z0-9_]+", "-", joined)[:70].strip("-") or "test"
    return f"{readable}-{hashlib.sha256(ascii(list(names)).encode()).hexdigest()[:8]}"
