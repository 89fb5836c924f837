"""Keeps users' text from running when a spreadsheet opens a CSV file of ours."""


def never_a_formula(text: str, guard: str = "'") -> str:
    """`guard` goes in front of text that a spreadsheet would run."""
    return guard + text if text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@")) else text
