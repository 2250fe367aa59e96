"""A text split at its white space, whose words are worked out only where someone looks.

No word crosses a space, so the words of the tokens are those of `split_words(text)`.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from sjp_audit.data.words import Word, split_words

_LONGEST_REMEMBERED = 64  # Longer tokens seldom recur, and would fill the memory.
_MOST_REMEMBERED = 2**18  # Tokens, at about 100 bytes each.
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # Up to one past the last space, U+3000.

Place = tuple[int, int]  # A word, by the number of its token and its own number within that token.
Value = TypeVar("Value")


class ByToken(dict[str, Value]):
    """Works something out once for each distinct token. A look-up takes half as long as in an `lru_cache`."""

    def __init__(self, work_out: Callable[[str], Value]) -> None:
        self._work_out = work_out

    def __missing__(self, token: str) -> Value:
        value = self._work_out(token)
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(token) <= _LONGEST_REMEMBERED:
            self[token] = value
        return value


class Tokens:
    def __init__(self, text: str) -> None:
        self._text = text
        self._long: dict[int, list[Word]] = {}
        self.written = text.split()

    def word(self, place: Place) -> Word:
        """Its offsets are within its token."""
        return self._words(place[0])[place[1]]

    def walk(self, place: Place, step: int) -> Iterator[Place]:
        """The words after `place` for a `step` of 1, or those before it for -1, the nearest first."""
        token, word = place
        for other in range(word + step, len(self._words(token)) if step > 0 else -1, step):
            yield token, other
        for number in range(token + step, len(self.written) if step > 0 else -1, step):
            for other in range(len(self._words(number)))[::step]:
                yield number, other

    def between(self, one: Place, following: Place) -> str:
        """What stands between two words, without its white space."""
        after, before = self.word(one).end, self.word(following).start
        if one[0] == following[0]:
            return self.written[one[0]][after:before]
        first, *middle, last = self.written[one[0] : following[0] + 1]
        return "".join((first[after:], *middle, last[:before]))

    def offsets(self, first: Place, last: Place) -> tuple[int, int]:
        """In the whole text."""
        return self._starts.item(first[0]) + self.word(first).start, self._starts.item(last[0]) + self.word(last).end

    def position(self, place: Place) -> int:
        """In `split_words(text)`."""
        return self._words_before[place[0]] + place[1]

    @cached_property
    def _starts(self) -> NDArray[np.intp]:
        """On arrays, since a match object for each token would take as long as the search itself."""
        codes = np.frombuffer(f" {self._text}".encode("utf-32-le", "surrogatepass"), "<u4")
        is_space = _IS_SPACE.take(codes, mode="clip")
        return np.flatnonzero(is_space[:-1] & ~is_space[1:])

    @cached_property
    def _words_before(self) -> list[int]:
        return [0, *accumulate(len(self._words(number)) for number in range(len(self.written)))]

    def _words(self, number: int) -> list[Word]:
        token = self.written[number]
        if len(token) <= _LONGEST_REMEMBERED:
            return _remembered_words(token)
        if number not in self._long:
            self._long[number] = split_words(token)
        return self._long[number]


_remembered_words = lru_cache(maxsize=2**15)(split_words)
