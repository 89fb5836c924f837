"""Rewrites the examples and their golden results, unless a number would move under an unchanged revision."""

import shutil
from pathlib import Path

import msgspec

from deteval import InputError, Result
from deteval.errors import some
from deteval.files import write_atomically
from deteval.protocols import find_protocol
from pytest_deteval import examples
from pytest_deteval.examples import golden
from pytest_deteval.examples.recipes import write_fixtures


def regenerate(root: Path, *, unreleased: bool = False) -> None:
    """With `unreleased`, no one has a baseline of the present revisions yet, so they may still change."""
    if not unreleased:
        _require_raised_revisions(root)
    write_fixtures(root / "fixtures")
    made = examples.load(root).values()
    for example in made:
        # Files that an older release wrote are the proof that this one opens them.
        if not unreleased and not any(golden.differences(example, model) for model in example.predictions):
            continue
        results = {model: example.evaluate(model) for model in example.predictions}
        shutil.rmtree(root / "reference_results" / example.name, ignore_errors=True)
        for rank, (model, result) in enumerate(results.items()):
            # One evidence file for each example is proof enough that it opens, and keeps the package small.
            (Result(result.signature, result.metrics) if rank else result).save(example.golden_path(model))
    seals = msgspec.json.encode(golden.seals_of(made), order="sorted")
    write_atomically(root / golden.SEALS, msgspec.json.format(seals) + b"\n")


def _require_raised_revisions(root: Path) -> None:
    """Judged on the old files, so that a change to the generator is not taken for a change to a metric."""
    sealed = golden.read_seals(root)
    held = [
        example
        for example in examples.load(root).values()
        if example.protocol not in sealed
        or find_protocol(example.protocol).revision <= sealed[example.protocol].revision
    ]
    if edited := golden.broken_seals(held, root):
        raise InputError(f"The golden results of {some(edited)} were edited. Restore them from version control.")
    for example in held:
        for model in example.predictions:
            if found := golden.differences(example, model, new_metrics=True):
                raise InputError(
                    f"{example.name}/{model} has changed: {'; '.join(found[:3])}. If that is meant, raise the "
                    f"`revision` of {example.protocol} and say in its `changes` what changed. Nothing was written."
                )
