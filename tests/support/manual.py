"""The pages of the manual, and their blocks of code."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted(path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def all_blocks(page):
    """The language and the text of each."""
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", text_of(page))


def blocks(page, language):
    return [text for own, text in all_blocks(page) if own == language]
