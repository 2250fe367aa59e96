"""Words and phrases that give the outcome away, found without a lexicon."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sjp_audit.data.cases import Cases
from sjp_audit.measures.descriptors.cache import UNCACHED, StudyCache
from sjp_audit.measures.descriptors.candidates import SAMPLE_WORDS, find_candidates
from sjp_audit.measures.descriptors.holders import Holders, in_full
from sjp_audit.measures.descriptors.phrases import Wording, spelled, starts_of, word_codes
from sjp_audit.measures.descriptors.sample import by_area
from sjp_audit.measures.descriptors.study import LEVEL
from sjp_audit.statistics.association import Strata, exact_p_value, leaning
from sjp_audit.statistics.estimate import Estimate, Integers
from sjp_audit.statistics.means import bounded_mean

MOST_PHRASES = 15
GIVES_AWAY = 0.75
_SMALLEST_Z = 3  # Below it, the exact test is not worth its time.

_Place = tuple[list[int], int, int]  # The rows that hold a phrase, its first word in the first of them, its length.


@dataclass(frozen=True)
class Replication:
    """The phrase in cases that played no part in finding it."""

    cases: int
    hits: int
    holds: bool


@dataclass(frozen=True)
class Phrase:
    text: str
    towards: str
    share: Estimate  # Of its cases, those that end in `towards`.
    expected_share: float  # The same among all cases of their legal areas.
    corrected_p: float
    on_test: Replication | None = None

    @property
    def certainty(self) -> float:
        """How much of the way from the expected share to 1 the share's lower bound goes."""
        interval, doubt = self.share.interval(), 1 - self.expected_share
        return (interval.low - self.expected_share) / doubt if interval and doubt > 0 else 0

    @property
    def gives_away(self) -> bool:
        return self.certainty >= GIVES_AWAY


@dataclass(frozen=True)
class LeakScan:
    phrases: tuple[Phrase, ...]  # The most telling first.
    tested: int
    cases: int
    sampled: int


def scan_for_leaks(
    cases: Cases,
    test: Cases | None = None,
    *,
    seed: int = 0,
    sample_words: int = SAMPLE_WORDS,
    cache: StudyCache = UNCACHED,
) -> LeakScan:
    """Search the cases of one language, and check what is found on `test`.

    Candidates come from a sample but are tested on all cases, corrected (Bonferroni) for every phrase in the sample
    that could have been chosen.
    """
    strata = by_area(cases)  # Not by length too: a leaked sentence makes its case longer, and would hide behind that.
    question = "leaks", cases.task.labels, seed, sample_words
    tested, sampled, places = cache.recall(question, [cases], lambda: _search(cases, strata, seed, sample_words))
    phrases = {}
    for rows, start, length in places:
        holders, text = np.array(rows), cases[rows[0]].text
        wording = tuple(word_codes(text)[start : start + length].tolist())
        phrases[wording] = replace(
            _unnamed(cases, strata, holders),
            text=spelled(wording, text),
            corrected_p=_corrected_p(strata, holders, tested),
        )
    found = _replicated(phrases, test) if test and phrases else phrases.values()
    return LeakScan(tuple(sorted(found, key=lambda each: -each.certainty)), tested, len(cases), sampled)


def _search(cases: Cases, strata: Strata, seed: int, sample_words: int) -> tuple[int, int, list[_Place]]:
    """The phrases tested, the cases sampled, and where the telling phrases stand."""
    search = find_candidates(cases, strata, seed, sample_words)
    telling = dict(_telling(search.candidates, cases, strata, search.tested))
    places = []
    for (core, rows), (full, full_rows) in zip(telling.items(), in_full(telling, cases), strict=True):
        is_telling_too = _corrected_p(strata, full_rows, search.tested) < LEVEL
        wording, holders = (full, full_rows) if is_telling_too else (core, rows)
        places.append((holders.tolist(), starts_of(wording, word_codes(cases[holders[0]].text))[0], len(wording)))
    return search.tested, search.sampled, places


def _telling(
    candidates: Sequence[Wording], cases: Cases, strata: Strata, tested: int
) -> Iterator[tuple[Wording, Integers]]:
    """A part of a phrase, or another way to say it, follows only if it also tells in the remaining cases."""
    holders = Holders(candidates, cases.texts)
    certainty = {each: round(_unnamed(cases, strata, holders[each]).certainty, 9) for each in candidates}
    accounted_for, found = np.empty(0, dtype=np.intp), 0
    for each in sorted(candidates, key=lambda each: (-certainty[each], -len(each), each)):
        rows = holders[each]
        if _corrected_p(strata, rows, tested, accounted_for) < LEVEL and _corrected_p(strata, rows, tested) < LEVEL:
            yield each, rows
            accounted_for, found = np.union1d(accounted_for, rows), found + 1
            if found == MOST_PHRASES:
                return


def _corrected_p(strata: Strata, holders: Integers, tested: int, without: Integers | None = None) -> float:
    tables = strata.tables(holders, without)
    return min(1, (exact_p_value(tables) or 1) * tested) if tables[leaning(tables)].z >= _SMALLEST_Z else 1


def _unnamed(cases: Cases, strata: Strata, holders: Integers) -> Phrase:
    label = leaning(tables := strata.tables(holders))
    share = bounded_mean(strata.labels[holders] == label)
    return Phrase("", cases.task.labels[label], share, tables[label].expected / len(holders), corrected_p=1)


def _replicated(phrases: dict[Wording, Phrase], test: Cases) -> Iterator[Phrase]:
    strata, holders = by_area(test), Holders(list(phrases), test.texts)
    for wording, phrase in phrases.items():
        table = strata.tables(rows := holders[wording])[test.task.labels.index(phrase.towards)]
        holds = table.z > 0 and (table.p_value() or 1) < LEVEL
        yield replace(phrase, on_test=Replication(len(rows), int(table.hits.sum()), holds))
