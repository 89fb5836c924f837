"""One Pascal VOC annotation file."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from deteval.errors import InputError, shorten
from deteval.files import read_bytes

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_FLAGS = {"": False, "0": False, "false": False, "1": True, "true": True}


class Annotated(NamedTuple):
    name: str
    corners: list[float]
    difficult: bool


def read_annotation(path: Path) -> tuple[dict[str, int], list[Annotated]]:
    """The image's width and height, if stated, and its objects. `filename` is often stale, and is not read."""
    root = parse(path)
    size = child_texts(root.find("size"))
    stated = {side: size.get(side, "").partition(".")[0] for side in ("width", "height")}
    objects = [found for _, found in objects_in(root, path)]
    return {side: int(text) for side, text in stated.items() if text.isdecimal() and len(text) < 10}, objects


def objects_in(root: ElementTree.Element, path: Path) -> Iterator[tuple[ElementTree.Element, Annotated]]:
    if len(list(root.iter("object"))) > len(root.findall("object")):
        raise InputError(f"{path}: an <object> lies inside another element. Put each directly under <annotation>.")
    # Only direct children count: a person's head and hands are `part` elements with a name and box of their own.
    for number, element in enumerate((child for child in root if child.tag.lower() == "object"), 1):
        try:
            yield element, _object(element)
        except ValueError as error:
            raise InputError(f"{path}, object {number}: {error}.") from None


def parse(path: Path) -> ElementTree.Element:
    content = read_bytes(path)
    # Dropping the zero bytes finds the word in UTF-16 too.
    if b"<!ENTITY" in content.replace(b"\0", b""):
        raise InputError(f"{path}: it declares XML entities, which are not expanded. Write their text in place.")
    try:
        root = ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        cause = " The file looks cut off." if str(error).startswith(("no element found", "unclosed token")) else ""
        raise InputError(f"{path}: not well-formed XML: {error}.{cause}") from None
    if root.tag != "annotation":
        raise InputError(f"{path}: the root element is <{shorten(root.tag)}>, where Pascal VOC has <annotation>.")
    return root


def child_texts(parent: ElementTree.Element | None) -> dict[str, str]:
    return {} if parent is None else {child.tag.lower(): (child.text or "").strip() for child in parent}


def _object(element: ElementTree.Element) -> Annotated:
    texts, boxes = child_texts(element), element.findall("bndbox")
    if not texts.get("name"):
        raise ValueError("it has no <name>. Give it its class")
    if len(boxes) != 1:
        raise ValueError(f"it has {len(boxes)} <bndbox> elements. Give it exactly one")
    if (difficult := _FLAGS.get(texts.get("difficult", "").lower())) is None:
        raise ValueError(f"<difficult> is {shorten(texts['difficult'])!r}. Write 0 or 1")
    box = child_texts(boxes[0])
    try:
        return Annotated(texts["name"], [float(box[corner]) for corner in _CORNERS], difficult)
    except (KeyError, ValueError):
        raise ValueError(f"<bndbox> holds {shorten(str(box))}. It needs the numbers {', '.join(_CORNERS)}") from None
