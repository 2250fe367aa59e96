"""The first step of the scan for leaks: the most promising phrases in a sample of the cases."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sjp_audit.data.cases import Cases
from sjp_audit.measures.descriptors.phrases import Codes, Wording, joined_word_codes, phrase_codes, word_codes
from sjp_audit.progress import still_working
from sjp_audit.statistics.association import Strata
from sjp_audit.statistics.estimate import Floats, Integers

LONGEST_PHRASE = 6
FEWEST_CASES = 5
SAMPLE_WORDS = 4_000_000
_MOST_CANDIDATES = 2_000
_SMALLEST_Z = 3


@dataclass(frozen=True)
class Search:
    candidates: list[Wording]
    tested: int  # All phrases that could have become a candidate.
    sampled: int  # Cases.


def find_candidates(cases: Cases, strata: Strata, seed: int, most_words: int = SAMPLE_WORDS) -> Search:
    rows, texts, room = [], [], most_words
    for row in sorted(range(len(cases)), key=lambda row: (cases[row].lot(seed), cases[row].label, cases[row].id)):
        if room <= 0:
            break
        rows.append(row)
        texts.append(word_codes(cases[row].text)[:most_words])
        room -= len(texts[-1]) + 1
    words, case_of = joined_word_codes(texts)
    labels, rates = strata.labels[rows], strata.base_rates[rows]
    marks = np.random.default_rng(0).integers(2**62, size=len(rows))

    found: dict[int, tuple[float, Wording]] = {}
    tested, starts = 0, np.flatnonzero(words)
    for size, codes in enumerate(phrase_codes(words, LONGEST_PHRASE), 1):
        still_working()
        places, firsts, is_common = _once_per_case(codes, starts, case_of)
        starts = np.flatnonzero(is_common[:-1] & is_common[1:])  # A phrase is no commoner than its two ends.
        tested += len(firsts)
        if not len(firsts):
            break
        holders = case_of[places]
        z, fingerprints = _rough_z(labels, rates, holders, firsts), np.add.reduceat(marks[holders], firsts)
        for at in _most_promising(z, fingerprints, places[firsts]):
            # Of phrases in the very same cases, the longest says most.
            found[fingerprints[at]] = z[at], tuple(words[places[firsts[at]] :][:size].tolist())
    best = sorted(found.values(), reverse=True)[:_MOST_CANDIDATES]
    return Search([wording for _, wording in best], tested, len(rows))


def _once_per_case(codes: Codes, starts: Integers, case_of: Integers) -> tuple[Integers, Integers, NDArray[np.bool_]]:
    """Of the phrases at `starts`, those that enough cases hold.

    Gives where each first stands in each case, grouped by phrase; where each group starts; and all their places.
    """
    own = codes[starts]
    order = own.argsort()
    own = own[order]
    is_first = np.ones(len(own), dtype=bool)
    is_first[1:] = own[1:] != own[:-1]
    groups = is_first.cumsum() - 1
    # Sorting twice is still several times quicker than a stable sort.
    places = np.sort(groups << 32 | starts[order]) & (2**32 - 1)
    is_new = is_first | (np.diff(case_of[places], prepend=-1) != 0)
    is_kept = (np.bincount(groups[is_new]) >= FEWEST_CASES)[groups]
    is_common = np.zeros(len(codes), dtype=bool)
    is_common[places[is_kept]] = True
    is_kept &= is_new
    return places[is_kept], np.flatnonzero(is_first[is_kept]), is_common


def _rough_z(labels: Integers, rates: Floats, holders: Integers, firsts: Integers) -> Floats:
    """Each phrase's largest excess of a label over what its cases' strata lead one to expect, in deviations."""
    lacking = 1 - np.diff(firsts, append=len(holders)) / (len(labels) + 1)
    largest = np.zeros(len(firsts))
    for label, rate in enumerate(rates.T):
        excess = np.add.reduceat(((labels == label) - rate)[holders], firsts)
        variance = np.add.reduceat((rate * (1 - rate))[holders], firsts) * lacking
        largest = np.maximum(largest, excess / np.sqrt(variance + 1e-9))
    return largest


def _most_promising(z: Floats, fingerprints: Integers, places: Integers) -> Integers:
    """Of the stretches of one longer phrase, only the first."""
    in_text_order = places.argsort()
    chosen = in_text_order[np.unique(fingerprints[in_text_order], return_index=True)[1]]
    chosen = chosen[z[chosen] > _SMALLEST_Z]
    return chosen[np.argsort(-z[chosen], kind="stable")[:_MOST_CANDIDATES]]
