"""Which cases hold a phrase, and how they go on around it."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from sjp_audit.data.cases import Case, Cases
from sjp_audit.measures.descriptors.phrases import (
    Wording,
    code_of,
    joined_word_codes,
    phrase_codes,
    starts_of,
    word_codes,
)
from sjp_audit.progress import progress
from sjp_audit.statistics.estimate import Integers

_FILTER_BITS = 20
_TEXTS_AT_A_TIME = 16  # So few that their arrays stay in the processor's cache.
_LONGEST_IN_FULL = 14
_CASES_READ = 100
_NEARLY_ALWAYS = 0.9


class Holders:
    """The rows of the texts that hold each phrase, from one pass. Takes a bit per text and phrase."""

    def __init__(self, phrases: Sequence[Wording], texts: Sequence[str]) -> None:
        ordered = sorted((code_of(wording), wording) for wording in set(phrases))
        self._columns = {wording: column for column, (_, wording) in enumerate(ordered)}
        self._held = np.zeros((len(texts), (len(ordered) + 7) // 8), dtype=np.uint8)
        if not ordered:
            return
        wanted, longest = np.array([code for code, _ in ordered], dtype=np.uint64), max(map(len, phrases))
        shift, may_be_wanted = np.uint64(64 - _FILTER_BITS), np.zeros(2**_FILTER_BITS, dtype=bool)
        may_be_wanted[wanted >> shift] = True
        with progress("Looking for phrases", len(texts), "cases") as advance:
            for first in range(0, len(texts), _TEXTS_AT_A_TIME):
                batch = texts[first : first + _TEXTS_AT_A_TIME]
                words, text_of = joined_word_codes(list(map(word_codes, batch)))
                holds = np.zeros((len(batch), len(wanted)), dtype=bool)
                for codes in phrase_codes(words, longest):
                    places = np.flatnonzero(may_be_wanted.take((codes >> shift).view(np.int64)))
                    columns = np.minimum(wanted.searchsorted(codes[places]), len(wanted) - 1)
                    is_wanted = wanted[columns] == codes[places]
                    holds[text_of[places[is_wanted]], columns[is_wanted]] = True
                self._held[first : first + len(batch)] = np.packbits(holds, axis=1)
                advance(len(batch))

    def __getitem__(self, wording: Wording) -> Integers:
        byte, bit = divmod(self._columns[wording], 8)
        return np.flatnonzero(self._held[:, byte] & (128 >> bit))


def in_full(holders: Mapping[Wording, Integers], cases: Cases) -> list[tuple[Wording, Integers]]:
    """Each phrase with the words that nearly always surround it, and the rows of the cases that hold all of that.

    The part of a stock sentence that tells most is seldom the part that a reader would recognise.
    """
    grown = {core: _grown(core, [cases[row] for row in rows]) for core, rows in holders.items()}
    changed = [core for core in holders if grown[core] != core]
    rows = np.unique(np.concatenate([np.empty(0, dtype=np.intp), *(holders[core] for core in changed)]))
    recounted = Holders([grown[core] for core in changed], [cases[row].text for row in rows])
    return [(full, holders[core] if full == core else rows[recounted[full]]) for core, full in grown.items()]


def _grown(wording: Wording, cases: Sequence[Case]) -> Wording:
    read = [word_codes(case.text) for case in sorted(cases, key=lambda case: case.lot(0))[:_CASES_READ]]
    places = [(number, start) for number, words in enumerate(read) for start in starts_of(wording, words)]
    for leftwards in (True, False):
        while len(wording) < _LONGEST_IN_FULL:
            step = -1 if leftwards else len(wording)
            beside = {(n, start): int(read[n][start + step]) for n, start in places if 0 <= start + step < len(read[n])}
            votes = Counter(word for word, _ in {(word, number) for (number, _), word in beside.items() if word})
            if not (usual := [word for word, count in votes.items() if count >= _NEARLY_ALWAYS * len(read)]):
                break
            word = min(usual)
            wording = (word, *wording) if leftwards else (*wording, word)
            places = [(number, start - leftwards) for (number, start), found in beside.items() if found == word]
    return wording
