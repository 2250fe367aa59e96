"""The data files, and what all kinds of swap need to read a text."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sjp_audit.data.toml_file import packaged_toml
from sjp_audit.data.word_list import Phrase, PhraseFinder
from sjp_audit.perturbations.courts.patterns import NEVER, compiled, ending_at

REACH = 140


class Found(NamedTuple):
    start: int
    end: int
    phrase: Phrase


class Before:
    """A pattern for the words that end at a position."""

    def __init__(self, pattern: str | None, *, reach: int = 60) -> None:
        self._pattern, self._reach = compiled(rf"\b(?:{pattern or NEVER})\Z"), reach

    def start(self, text: str, position: int) -> int | None:
        match = ending_at(self._pattern, text, position, reach=self._reach)
        return match.start() if match else None

    def ends_at(self, text: str, position: int) -> bool:
        return self.start(text, position) is not None


class Spelling:
    """Rewrites for the words that are put in, such as an elision."""

    def __init__(self, rules: Iterable[tuple[str, str]]) -> None:
        self._rules = [(re.compile(pattern), rewrite) for pattern, rewrite in rules]

    def __call__(self, words: str) -> str:
        for pattern, rewrite in self._rules:
            words = pattern.sub(rewrite, words)
        return words


def read_data(name: str) -> dict[str, Any]:
    return packaged_toml(__name__, name)


def occurrences(finder: PhraseFinder, text: str) -> list[Found]:
    """In order of position, and of those that start together the longest first."""
    return [Found(start, end, phrase) for phrase, start, end in finder.spans(text)]


def longest(found: list[Found]) -> Iterator[Found]:
    """Leaves out what overlaps an earlier occurrence."""
    position = 0
    for each in found:
        if each.start >= position:
            position = each.end
            yield each


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]
