"""The ways into deteval, and the yardsticks, as contenders. Each imports what it needs, so that no other pays."""

import json
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np

DETEVAL = Path(sys.executable).with_name("deteval")
PYTEST = sys.executable, "-m", "pytest", "-q"

_GATE = """
import deteval
from pytest_deteval import assert_no_regression

def test_model(deteval_baseline):
    assert_no_regression(deteval.evaluate({!r}, {!r}, {!r}, **{!r}), deteval_baseline)
"""


@dataclass(frozen=True)
class Job:
    protocol: str
    truth: Path
    predictions: Path
    options: Mapping[str, object] = field(default_factory=dict)
    reading: Mapping[str, object] = field(default_factory=dict)  # options that apply only to files

    @property
    def file_options(self):
        return {**self.options, **self.reading}


def read(job):
    import deteval

    return (
        deteval.GroundTruth.read(job.truth, format=job.protocol),
        deteval.Predictions.read(job.predictions, format=job.protocol, **job.reading),
    )


def columns_of(predictions):
    """The arguments of `Predictions.from_arrays`."""
    keyed = {
        "image_ids" if predictions.frame is None else "sequences": predictions.unit,
        "labels": predictions.label,
        "track_ids": predictions.track,
    }
    columns = {name: np.array(column.keys)[column.codes] for name, column in keyed.items() if column is not None}
    plain = {"boxes": predictions.boxes, "scores": predictions.scores, "frames": predictions.frame}
    return columns | plain | {"box_format": "xywh"}


def evaluation(job, truth, columns):
    import deteval

    return deteval.evaluate(job.protocol, truth, deteval.Predictions.from_arrays(**columns), **job.options)


def arrays(job):
    """The ground truth is loaded. Checking the predictions is timed."""
    truth, predictions = read(job)
    columns = columns_of(predictions)
    return lambda: evaluation(job, truth, columns).metrics


def loaded(job):
    """Both sides are loaded, and have been evaluated once: for masks and keypoints, which peers take as no array."""
    import deteval

    sides = read(job)
    deteval.evaluate(job.protocol, *sides, **job.options)
    return lambda: deteval.evaluate(job.protocol, *sides, **job.options).metrics


def files(job):
    import deteval

    return lambda: deteval.evaluate(job.protocol, job.truth, job.predictions, **job.file_options).metrics


def process(job):
    settings = [f"--set={name}={json.dumps(value)}" for name, value in job.file_options.items()]

    def run():
        report = json.loads(
            output_of(DETEVAL, "evaluate", job.protocol, job.truth, job.predictions, *settings, "--json")
        )
        return {name: np.nan if value is None else value for name, value in report["metrics"].items()}

    return run


def gate(job):
    """A whole pytest run, of one test that passes against its baseline. The peak memory covers recording that too."""
    project = pytest_project(_GATE.format(job.protocol, str(job.truth), str(job.predictions), job.file_options))
    output_of(*PYTEST, "--deteval-update", cwd=project.name)
    stored = Path(project.name, "reference_results")
    sizes = {f"baseline{path.suffix}": path.stat().st_size for path in stored.rglob("test_model.*")}

    def run():
        output_of(*PYTEST, cwd=project.name)
        return sizes

    return run


def pytest_project(test):
    project = TemporaryDirectory()
    Path(project.name, "pytest.ini").touch()
    Path(project.name, "test_it.py").write_text(test)
    return project


def command(*words, folder=None):
    """Without a `folder`, each run has a new one, so that it finds no output of the last."""
    scratch = TemporaryDirectory()

    def run():
        output_of(*words, cwd=folder.name if folder else mkdtemp(dir=scratch.name))
        return {}

    return run


def output_of(*words, cwd=None):
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, words))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def json_load(job):
    def run():
        for path in (job.truth, job.predictions):
            json.loads(path.read_bytes())
        return {}

    return run


def import_numpy(job):
    return command(sys.executable, "-c", "import numpy")


FROM_FILES = {"files": files, "process": process, "gate": gate}
WITH_BOXES = {"arrays": arrays, **FROM_FILES}
WITH_SHAPES = {"loaded": loaded, **FROM_FILES}
