"""Lays out the page. Users' text reaches it only through the template's escaping, or as JSON that scripts read."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from importlib.resources import files

import jinja2
import msgspec
from markupsafe import Markup

from deteval.errors import counted, printable
from pytest_deteval.report.failure import IN_FULL, sentence, worst_first
from pytest_deteval.report.figures import Figures
from pytest_deteval.report.findings import findings
from pytest_deteval.report.html.embedding import share_room
from pytest_deteval.report.html.model import Exhibit, Gallery
from pytest_deteval.verdicts import TestRecord

_ASSETS = files(__package__) / "assets"
_SCRIPTS = ("tables.js", "marks.js", "stage.js", "controls.js", "viewer.js")


def html_report(
    records: Sequence[TestRecord],
    exhibits: Mapping[str, Sequence[Exhibit]],
    other_failures: Sequence[str] = (),
    *,
    run_passed: bool = True,
) -> bytes:
    """`exhibits` go by the name of their test. `other_failures` are the tests that failed before any gate."""
    records = sorted(records, key=lambda record: record.passed)
    if failed := sum(not record.passed for record in records) + len(other_failures):
        verdict = "failed", f"{counted(failed, 'test')} failed"
    elif not run_passed:
        verdict = "failed", "The run did not finish"
    else:
        verdict = ("passed", f"{counted(len(records), 'test')} passed") if records else ("plain", "No gate ran")
    return _render(verdict, records, {record.test: exhibits.get(record.test, ()) for record in records}, other_failures)


def plain_page(name: str, exhibit: Exhibit, *, served: bool = False) -> bytes:
    """For a result that no gate has judged. A page that is `served` asks for its clips and photographs."""
    return _render(("plain", name), [], {name: [exhibit]}, [], served=served)


def _render(
    verdict: tuple[str, str],
    records: Sequence[TestRecord],
    exhibits: Mapping[str, Sequence[Exhibit]],
    other_failures: Sequence[str],
    *,
    served: bool = False,
) -> bytes:
    # The items of a gate file, or tests with one fixture, show the same result.
    distinct: list[Exhibit] = []
    numbers: dict[str, list[int]] = {}
    for test, own in exhibits.items():
        distinct += [exhibit for exhibit in own if exhibit not in distinct]
        numbers[test] = list(map(distinct.index, own))
    owners = {number: test for test, own in reversed(numbers.items()) for number in own}
    if not served:
        share_room([exhibit.gallery for exhibit in distinct if exhibit.gallery])

    style = (_ASSETS / "report.css").read_text("utf-8")
    script = "\n".join((_ASSETS / name).read_text("utf-8") for name in _SCRIPTS)
    policy = f"default-src 'none'; base-uri 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:"
    policy += " 'self'; connect-src 'self'" * served
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        counted=counted, figures=Figures.of, findings=findings, sentence=sentence, worst_first=worst_first
    )
    environment.filters["as_json"] = _as_json
    page = environment.get_template("report.html.jinja").render(
        status=verdict[0],
        heading=verdict[1],
        records=records,
        other_failures=other_failures,
        exhibits=distinct,
        numbers=numbers,
        owners=owners,
        served=served,
        in_full=IN_FULL,
        policy=policy,
        style=Markup(style),
        script=Markup(script),
    )
    return page.encode()


def _as_json(gallery: Gallery) -> Markup:
    """Without a `<`, nothing in it can end the element that holds it."""
    return Markup(msgspec.json.encode(gallery).decode().replace("<", "\\u003c"))


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
