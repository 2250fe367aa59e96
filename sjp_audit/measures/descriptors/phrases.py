"""Runs of words as 64-bit numbers, which is what makes scanning a whole corpus affordable."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sjp_audit.data.tokens import ByToken
from sjp_audit.data.words import folded_words
from sjp_audit.statistics.estimate import Integers

Codes = NDArray[np.uint64]
Wording = tuple[int, ...]  # The codes of a phrase's words.

_BREAK = ""  # Stands between clauses, and has the code 0.
_CLAUSE_ENDS = (".", ":", ";", "!", "?")
_LONGEST_REMEMBERED = 30_000  # Characters.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def word_codes(text: str) -> Codes:
    """Several steps ask for the same texts, so the latest of ordinary length are remembered."""
    return (_remembered_word_codes if len(text) <= _LONGEST_REMEMBERED else _word_codes)(text)


def joined_word_codes(texts: Sequence[Codes]) -> tuple[Codes, Integers]:
    """The texts in one array, with a break after each, and for each word the number of its text."""
    end = np.zeros(1, dtype=np.uint64)
    words = np.concatenate([part for text in texts for part in (text, end)])
    return words, np.repeat(np.arange(len(texts)), [len(text) + 1 for text in texts])


def phrase_codes(words: Codes, longest: int) -> Iterator[Codes]:
    """For 1, 2, ... words, the code of the phrase that starts at each word, or 0 if it would cross a clause's end."""
    codes = words
    for size in range(1, longest + 1):
        yield codes
        heads, tails = codes[:-1], words[size:]
        if size < longest:
            codes = heads >> np.uint64(29)  # In place from here on, which halves the time.
            codes ^= heads
            codes *= _MIXER
            codes += tails
            codes *= (heads != 0) & (tails != 0)


def code_of(wording: Wording) -> int:
    *_, codes = phrase_codes(np.array(wording, dtype=np.uint64), len(wording))
    return int(codes[0])


def starts_of(wording: Wording, words: Codes) -> list[int]:
    starts = np.flatnonzero(words == np.uint64(wording[0])).tolist()
    return [start for start in starts if tuple(words[start : start + len(wording)].tolist()) == wording]


def spelled(wording: Wording, text: str) -> str:
    """In lower case and without punctuation, given a text that holds it."""
    spellings = dict(zip(word_codes(text).tolist(), chain.from_iterable(map(_token_words, text.split())), strict=True))
    return " ".join(spellings[code] for code in wording).replace("' ", "'")


def _token_words(token: str) -> list[str]:
    return folded_words(token) + [_BREAK] * token.endswith(_CLAUSE_ENDS)


def _token_codes(token: str) -> bytes:
    return b"".join(
        hashlib.blake2b(word.encode(), digest_size=8).digest() if word else bytes(8) for word in _token_words(token)
    )


def _word_codes(text: str) -> Codes:
    return np.frombuffer(b"".join(map(_CODES.__getitem__, text.split())), dtype="<u8")


_CODES = ByToken(_token_codes)
_remembered_word_codes = lru_cache(maxsize=2**13)(_word_codes)
