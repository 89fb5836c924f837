"""Small generated data sets for every protocol, each with a few example models and their golden results."""

import shutil
from pathlib import Path
from typing import Any

import msgspec

import deteval
from deteval import InputError, Result
from deteval.errors import suggestion
from deteval.formats.json_file import read_json

CATALOG = "examples.json"

_PACKAGE = Path(__file__).parents[1]
# A wheel has both folders inside the package, and a checkout beside it.
ROOT = _PACKAGE if (_PACKAGE / "fixtures").is_dir() else _PACKAGE.parent


class Entry(msgspec.Struct, omit_defaults=True):
    """An example in the catalog. Paths are relative to `fixtures/`."""

    protocol: str
    ground_truth: str
    predictions: dict[str, str]
    options: dict[str, Any] = {}
    scores: dict[str, str] = {}  # by model, where the format keeps them in a file of their own


class Example:
    """`ground_truth` is a path, and `predictions` has a path for each model. The first model is the best."""

    def __init__(self, name: str, entry: Entry, root: Path) -> None:
        fixtures = root / "fixtures"
        self.name, self.protocol = name, entry.protocol
        self.ground_truth = fixtures / entry.ground_truth
        self.predictions = {model: fixtures / path for model, path in entry.predictions.items()}
        self._options = entry.options
        self._scores = {model: {"scores": fixtures / path} for model, path in entry.scores.items()}
        self._goldens = root / "reference_results" / name

    def __repr__(self) -> str:
        return f"<Example {self.name}: {', '.join(self.predictions)}>"

    def options(self, model: str) -> dict[str, Any]:
        """Those under which the model's golden result holds."""
        return self._options | self._scores.get(self._known(model), {})

    def evaluate(self, model: str, **options: Any) -> Result:
        chosen = self.options(model) | options
        return deteval.evaluate(self.protocol, self.ground_truth, self.predictions[model], **chosen)

    def golden_path(self, model: str) -> Path:
        return self._goldens / f"{self._known(model)}.json"

    def golden(self, model: str) -> Result:
        """Only the first model's has its evidence."""
        return Result.load(self.golden_path(model))

    def _known(self, model: str) -> str:
        if model not in self.predictions:
            raise InputError(f"The example {self.name} has no model {model!r}. {suggestion(model, self.predictions)}")
        return model


def load(root: Path = ROOT) -> dict[str, Example]:
    """By name. `root` holds `fixtures/` and `reference_results/`."""
    entries = read_json(root / "fixtures" / CATALOG, dict[str, Entry], lambda _: "Install pytest-deteval again.")
    return {name: Example(name, entry, root) for name, entry in entries.items()}


def copied_to(root: Path) -> dict[str, Example]:
    """Examples whose files a test may change without harming the installation."""
    for folder in ("fixtures", "reference_results"):
        shutil.copytree(ROOT / folder, root / folder, copy_function=shutil.copyfile)
    return load(root)
