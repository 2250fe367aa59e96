"""A text's words, with their offsets, and the spelling under which two of them are the same."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

_APOSTROPHES = "'’‘ʼ`´"
_APOSTROPHE = f"[{_APOSTROPHES}]"
_UNSPACED = r"\p{Han}\p{Hiragana}"  # Scripts without spaces between words: each character stands for one.
_SOFT_HYPHEN = "\u00ad"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[ʼ{_UNSPACED}]]"
_WITHIN = rf"[{_LETTER}\p{{M}}{_SOFT_HYPHEN}]"
_CLITIC = rf"{_APOSTROPHE}(?i:s|d|m|ll|re|ve)(?!{_WITHIN})"
_WORD = regex.compile(
    rf"""
      [{_UNSPACED}]\p{{M}}*
    | (?<={_WITHIN}){_CLITIC}                             # victim|'s
    | {_LETTER}(?:{_WITHIN}|(?<=\d)[.,{_APOSTROPHES}](?=\d))*  # 1'000.50
      (?: {_APOSTROPHE}[tT](?!{_WITHIN})                  # don't
        | (?!{_CLITIC}){_APOSTROPHE}(?={_LETTER})         # l'|autorité
      )?
    """,
    regex.VERBOSE | regex.VERSION1,
)
_LIGATURES = {"œ": "oe", "Œ": "oe", "æ": "ae", "Æ": "ae"}  # Unicode does not take these apart.
_PLAIN = str.maketrans({**dict.fromkeys(_APOSTROPHES, "'"), **_LIGATURES, _SOFT_HYPHEN: ""})


class Word(NamedTuple):
    start: int
    end: int
    text: str


def split_words(text: str) -> list[Word]:
    """An elided article is a word of its own, as is each part of a hyphenated compound. Punctuation is none."""
    return [Word(*match.span(), match[0]) for match in _WORD.finditer(text)]


def folded_words(text: str) -> list[str]:
    if (plain := text.rstrip(".,;:)")).isascii() and plain.isalnum():  # Most tokens are.
        return [plain.lower()]
    return list(map(folded, _WORD.findall(text)))


@lru_cache(maxsize=2**16)
def folded(word: str) -> str:
    """The same for any letter case, apostrophe and Unicode composition. Accents count: `menacé` is not `menace`."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", word.translate(_PLAIN)).casefold())
