"""Offsets as a browser counted them, turned into characters. The spans' own texts show how it counted."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from sjp_audit.data.cells import as_name

Mark = dict[str, Any]


def in_code_points(marks: list[Mark], text: str) -> list[Mark]:
    """By the first way of counting under which every mark covers its own text; as they are if there is none."""
    # With its spaces tidied, a mark that is off by one can still cover its own text.
    for tidy, (places, step) in product((_with_plain_breaks, as_name), _ways_of_counting(text)):
        placed = [moved for mark in marks if (moved := _placed(mark, text, places, step, tidy))]
        if len(placed) == len(marks):
            return placed
    return [_placed(mark, text, [], 0, as_name) or mark for mark in marks]


def _with_plain_breaks(text: str) -> str:
    return text.replace("\r\n", "\n")


def _ways_of_counting(text: str) -> Iterator[tuple[list[int], int]]:
    """An offset moves by the step for each of the places that lies before it."""
    yield [], 0
    # JavaScript counts two units for an emoji.
    yield [found.start() + index for index, found in enumerate(re.finditer("[\U00010000-\U0010ffff]", text))], -1
    # A page holds CRLF as one character.
    yield [found.start() - index for index, found in enumerate(re.finditer("\r\n", text))], 1


def _placed(mark: Mark, text: str, places: list[int], step: int, tidy: Callable[[str], str]) -> Mark | None:
    offsets, own = [as_name(mark.get(name)) for name in ("start", "end")], mark.get("text")
    if not (isinstance(own, str) and all(re.fullmatch(r"\d{1,9}", offset) for offset in offsets)):
        return None
    start, end = (offset + step * bisect_left(places, offset) for offset in map(int, offsets))
    # Label Studio writes a line break in a span's text as a backslash and an n.
    spellings = (tidy(own), tidy(own.replace("\\n", "\n")))
    if 0 <= start < end <= len(text) and tidy(text[start:end]) in spellings:
        return {**mark, "start": start, "end": end, "text": text[start:end]}
    return None
