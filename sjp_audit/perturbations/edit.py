"""An edit of a case's text, kept as offsets so that thousands of variants cost little memory."""

import struct
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

# Gives the first of equal values. A case's edits share their places, and the edits of all cases their words.
_shared = lru_cache(maxsize=2**15)(lambda value: value)


class Replacement(NamedTuple):
    """Put `text` in place of the original's characters from `start` up to `end`."""

    start: int
    end: int
    text: str
    is_grammar: bool = False  # An article or ending that only follows another replacement.


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Edit:
    """Replacements in order of position that do not overlap. `name` says what was put in."""

    name: str
    _numbers: bytes  # All starts, all ends, all `is_grammar`. An audit holds millions of edits.
    _texts: tuple[str, ...]

    def __init__(self, name: str, replacements: Iterable[Replacement]) -> None:
        starts, ends, texts, is_grammar = tuple(zip(*replacements, strict=True)) or ((),) * 4
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "_numbers", _shared(struct.pack(f"{3 * len(texts)}i", *starts, *ends, *is_grammar)))
        object.__setattr__(self, "_texts", _shared(tuple(map(_shared, texts))))

    def __repr__(self) -> str:
        return f"Edit({self.name!r}, {self.replacements})"

    @classmethod
    def between(cls, original: str, edited: str, *, name: str) -> "Edit":
        """The edit from the first differing word to the last."""
        start = _shared_words(original, edited)
        tail = _shared_words(original[start:][::-1], edited[start:][::-1])
        return cls(name, (Replacement(start, len(original) - tail, edited[start : len(edited) - tail]),))

    @property
    def replacements(self) -> tuple[Replacement, ...]:
        return tuple(Replacement(start, end, text, bool(grammar)) for start, end, text, grammar in self._unpacked())

    @property
    def places(self) -> list[Replacement]:
        """The replacements, with those that touch, such as an article and its noun, as one."""
        places: list[Replacement] = []
        for each in self.replacements:
            if places and places[-1].end == each.start:
                places[-1] = Replacement(places[-1].start, each.end, places[-1].text + each.text)
            else:
                places.append(each)
        return places

    def first_change(self, original: str) -> int | None:
        """How far a model has to read to meet the edit's content. `None` if there is none."""
        for start, end, text, is_grammar in self._unpacked():
            if not is_grammar and text != original[start:end]:
                return start
        return None

    def apply(self, original: str) -> str:
        pieces, position = [], 0
        for start, end, text, _ in self._unpacked():
            pieces += [original[position:start], text]
            position = end
        return "".join([*pieces, original[position:]])

    def _unpacked(self) -> Iterator[tuple[int, int, str, int]]:
        count = len(self._texts)
        numbers = struct.unpack(f"{3 * count}i", self._numbers)
        return zip(numbers[:count], numbers[count : 2 * count], self._texts, numbers[2 * count :], strict=True)


def _shared_words(one: str, other: str) -> int:
    """The length of the whole words with which both texts begin."""
    shared = bisect_left(range(min(len(one), len(other))), True, key=lambda at: one[: at + 1] != other[: at + 1])
    return one.rfind(" ", 0, shared) + 1
