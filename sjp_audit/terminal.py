"""Keeping users' text from acting on a terminal, or on the CI service that reads its log."""

import re

# GitHub Actions obeys `::name::` at the start of a line. It, Azure Pipelines and TeamCity obey `##name[` anywhere.
_COMMAND = re.compile(r"^ *:(?=:)|#(?=#[a-z]*\[)", re.IGNORECASE | re.MULTILINE)


def printable(text: str) -> str:
    """Line breaks stay."""
    return _COMMAND.sub(r"\g<0> ", "".join(each if each.isprintable() or each == "\n" else " " for each in text))
