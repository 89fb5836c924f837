"""The layout of a submission archive, and writing that leaves all or nothing."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RESULTS = "detection_results.json"
EVALUATION = "evaluation_results.json"
SOURCE = "source_code"


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path at which to build a file or folder too large for memory. It becomes `target` once it is whole."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=target.parent) as folder:
        partial = Path(folder, "content")
        yield partial
        partial.replace(target)
