"""Tells a `#` comment from a cell that holds a `#`, such as a spreadsheet's #DIV/0! or a C library's 1.#INF."""

import re

# In English, and as the common translations of Excel write them.
ERROR_VALUE = r"#(?:[A-Z][A-Z/0]+[!?]|N/[AD]\b|NV\b|[¡¿])"
# The # comes first, since a search for a literal is many times quicker.
_COMMENT = re.compile(rf"#(?<![^\s]#)(?!{ERROR_VALUE[1:]})[^\r\n]*")


def without_comments(text: str) -> str:
    """A comment begins a line or follows white space. The lines keep their numbers."""
    return _COMMENT.sub("", text) if "#" in text else text
