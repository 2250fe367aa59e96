"""Words and phrases to look for, and finding them in a text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import compress, pairwise

from sjp_audit.data.tokens import ByToken, Place, Tokens
from sjp_audit.data.words import folded, folded_words, split_words
from sjp_audit.errors import DataError

_SPACE_OR_HYPHEN = re.compile(r"[\s\-‐‑]+")
_SHORTHAND = re.compile(r"^\*|\*$|\w\(\w+\)")


@dataclass(frozen=True)
class Phrase:
    """One word or several. Two spellings of the same words are equal."""

    written: str = field(compare=False)
    words: tuple[str, ...]
    gaps: tuple[str, ...]  # The punctuation between the words.

    @classmethod
    def of(cls, written: str) -> "Phrase":
        written = " ".join(unicodedata.normalize("NFC", written).split())
        words = split_words(written)
        if not words:
            raise DataError(f"The listed word {written[:60]!r} holds no letter or digit. Remove it.")
        if _SHORTHAND.search(written):
            raise DataError(f"The listed word {written[:60]!r} has a wildcard or brackets. List each form instead.")
        gaps = tuple(_gap(written[one.end : other.start]) for one, other in pairwise(words))
        return cls(written, tuple(folded(word.text) for word in words), gaps)


@dataclass(frozen=True)
class WordList:
    """Each phrase with its language, or with `None` if it applies to all."""

    entries: tuple[tuple[Phrase, str | None], ...] = ()

    @classmethod
    def of(cls, words: "WordList | Iterable[str]") -> "WordList":
        if isinstance(words, WordList):
            return words
        if isinstance(words, str):
            raise TypeError(f"Give the words as a list, such as [{words[:60]!r}], or a file as a `Path`.")
        listed = sorted(words) if isinstance(words, set | frozenset) else words
        return cls(tuple((Phrase.of(word), None) for word in listed))

    def in_language(self, language: str | None) -> tuple[Phrase, ...]:
        """Each phrase once, as it was first written. All of them apply to cases of unknown language."""
        return tuple(dict.fromkeys(phrase for phrase, own in self.entries if not language or own in (None, language)))


class PhraseFinder:
    """Finds whole words only, also where phrases nest or overlap, in one pass over the text.

    Splitting and folding words is slow, so it is done once for each distinct token and not for each occurrence.
    """

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._anchors = ByToken(_Anchors(phrases).of)

    def count(self, text: str) -> dict[Phrase, int]:
        """How often each phrase occurs, for those that do. The quickest of the three."""
        return Counter(phrase for phrase, _, _ in self._search(Tokens(text)))

    def spans(self, text: str) -> list[tuple[Phrase, int, int]]:
        """Each occurrence with its offsets in `text`, in order of start, the longer first."""
        tokens = Tokens(text)
        spans = [(phrase, *tokens.offsets(first, last)) for phrase, first, last in self._search(tokens)]
        return sorted(spans, key=lambda span: (span[1], -span[2]))

    def find(self, text: str) -> dict[Phrase, list[range]]:
        """For each phrase that occurs, its places as positions in `split_words(text)`."""
        tokens = Tokens(text)
        found: dict[Phrase, list[range]] = {}
        for phrase, first, last in sorted(self._search(tokens), key=lambda hit: hit[1]):
            found.setdefault(phrase, []).append(range(tokens.position(first), tokens.position(last) + 1))
        return found

    def _search(self, tokens: Tokens) -> Iterator[tuple[Phrase, Place, Place]]:
        anchors = list(map(self._anchors.__getitem__, tokens.written))
        for token in compress(range(len(anchors)), anchors):
            for word, phrase, anchor in anchors[token]:
                place = token, word
                if not phrase.gaps:
                    yield phrase, place, place
                elif (first := _follow(tokens, place, phrase, anchor, -1)) and (
                    last := _follow(tokens, place, phrase, anchor, 1)
                ):
                    yield phrase, first, last


class _Anchors:
    """For a token as written, each phrase that one of its words anchors, between that word's numbers in both.

    A phrase's anchor is its longest word, as the likeliest to be rare: `danger`, not `en`.
    """

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._by_spelling: dict[str, list[tuple[Phrase, int]]] = {}
        for phrase in dict.fromkeys(phrases):
            longest = max(phrase.words, key=len)
            self._by_spelling.setdefault(longest, []).append((phrase, phrase.words.index(longest)))

    def of(self, token: str) -> tuple[tuple[int, Phrase, int], ...]:
        spellings = folded_words(token)
        if self._by_spelling.keys().isdisjoint(spellings):
            return ()
        return tuple(
            (word, phrase, anchor)
            for word, spelling in enumerate(spellings)
            for phrase, anchor in self._by_spelling.get(spelling, ())
        )


def _follow(tokens: Tokens, place: Place, phrase: Phrase, anchor: int, step: int) -> Place | None:
    """From its anchor at `place` to the phrase's last word (a `step` of 1) or first (-1), if the text has them."""
    neighbours = tokens.walk(place, step)
    for number in range(anchor + step, len(phrase.words) if step > 0 else -1, step):
        neighbour = next(neighbours, None)
        if neighbour is None or folded(tokens.word(neighbour).text) != phrase.words[number]:
            return None
        if _gap(tokens.between(*sorted((place, neighbour)))) != phrase.gaps[min(number, number - step)]:
            return None
        place = neighbour
    return place


def _gap(between: str) -> str:
    return folded(_SPACE_OR_HYPHEN.sub("", between))
