"""The data files, and the patterns written in them.

A pattern is a regular expression that ignores case, in which a space stands for any white space,
an apostrophe for any apostrophe, and `~` for a hyphen or white space.
"""

import re
from collections.abc import Iterable
from typing import Any

from sjp_audit.data.toml_file import packaged_toml

NEVER = "(?!)"
_APOSTROPHES = "'’‘`´ʼ"
_APOSTROPHE = re.compile(f" ?[{_APOSTROPHES}] ?")
_INITIAL = re.compile(r"(?:^|[|:])(\[?\w(?:\w+(?=\]))?)")


def read_data(name: str) -> dict[str, Any]:
    return packaged_toml(__name__, name)


def compiled(pattern: str) -> re.Pattern[str]:
    # Possessive, so that a long run of white space is never read twice.
    tolerant = pattern.replace(" ", r"\s++").replace("'", rf"\s?[{_APOSTROPHES}]\s*+").replace("~", r"(?:[\s‐‑–-]++)")
    return re.compile(tolerant, re.IGNORECASE)


def folded(words: str) -> str:
    """One spelling for all that a pattern takes to be the same."""
    return _tidied(words).lower()


def _tidied(words: str) -> str:
    return _APOSTROPHE.sub("'", " ".join(words.split()))


def any_of(literals: Iterable[str]) -> str:
    """A pattern for the longest of these words that fits."""
    longest_first = sorted({_tidied(literal) for literal in literals}, key=lambda literal: (-len(literal), literal))
    escaped = (re.escape(literal).replace("\\ ", " ").replace("\\~", r"\x7e") for literal in longest_first)
    return f"(?:{'|'.join(escaped) or NEVER})"


def initials_ahead(patterns: Iterable[str]) -> str:
    """Put before many alternatives, it spares trying each at every word. None may begin with an optional part."""
    initials = {letter for pattern in patterns for each in _INITIAL.findall(pattern) for letter in each.lstrip("[")}
    return f"(?=[{''.join(sorted(initials))}])"


def ending_at(pattern: re.Pattern[str], text: str, position: int, *, reach: int = 60) -> re.Match[str] | None:
    """Look back for a pattern that ends in `\\Z`. The reach is bounded, which keeps matching linear."""
    return pattern.search(text, max(0, position - reach), position)
