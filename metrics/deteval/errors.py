"""What is raised, or warned, about input, and the wording that those messages share."""

import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class InputError(ValueError):
    """Bad input of any kind. The message names the file or argument, the record, the cause and the mend."""

    def __str__(self) -> str:
        return printable_lines(super().__str__())


class InputWarning(UserWarning):
    """The number is well defined, but probably not the one that was meant."""

    def __str__(self) -> str:
        return printable_lines(super().__str__())


class CrowdingError(InputError):
    """An image or frame holds more boxes than can be matched."""


class UnknownMetricError(InputError, KeyError):
    """A metric was looked up under a name that the result does not have."""

    def __str__(self) -> str:
        """Without the quotes that a KeyError adds."""
        return printable_lines(ValueError.__str__(self))


def warn_of(doubts: Iterable[str]) -> None:
    """From the line that called the caller."""
    for doubt in doubts:
        warnings.warn(doubt, InputWarning, stacklevel=3)


def shorten(text: str, width: int = 80) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def some(values: Iterable[object], shown: int = 5) -> str:
    """The first few values, and a count of the rest."""
    remaining = iter(values)
    listed = ", ".join(shorten(repr(value)) for value in islice(remaining, shown))
    hidden = sum(1 for _ in remaining)
    return f"{listed} and {hidden} more" if hidden else listed or "none"


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith(("s", "x", "ch")) else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the likely spelling, or else lists the choices."""
    choices = list(known)
    by_folded = {choice.casefold(): choice for choice in reversed(choices)}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]!r}?"
    return f"Choose from {some(choices, 15)}."


def printable(text: str) -> str:
    """A user's text on one line, with nothing in it that a terminal would obey."""
    return text if text.isprintable() else "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
