"""One HTML file with the verdict, tables, curves and a viewer. `model` is what the page is made of."""

import os
from collections.abc import Sequence
from pathlib import Path

from deteval import Result
from deteval.files import PathLike, write_atomically
from pytest_deteval.report.figures import number
from pytest_deteval.report.html.exhibits import exhibit_of
from pytest_deteval.report.html.page import html_report, plain_page
from pytest_deteval.report.html.photos import Photos
from pytest_deteval.verdicts import TestRecord

__all__ = ["write_html", "write_verdict"]


def write_html(
    path: PathLike, result: Result, baseline: Result | None = None, *, images: PathLike | Sequence[PathLike] = ()
) -> None:
    """The report on a result that no gate has judged. `images` is the folder of the photographs, or several."""
    folders = [images] if isinstance(images, str | os.PathLike) else images
    exhibit = exhibit_of(result, baseline, [], Photos(list(map(Path, folders))))
    headline = ", ".join(f"{name} {number(result[name])}" for name in result.protocol.headline if name in result)
    write_atomically(Path(path), plain_page(headline, exhibit))


def write_verdict(path: Path, record: TestRecord, result: Result, baseline: Result, images: Sequence[Path]) -> None:
    """The report on one comparison."""
    exhibit = exhibit_of(result, baseline, record.gates, Photos(images))
    write_atomically(path, html_report([record], {record.test: [exhibit]}))
