"""Which descriptors go with an outcome in the data: the test of Wehnert et al. 2024, and a sound one beside it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.dataset import Dataset
from sjp_audit.data.lexicon import Descriptor, Lexicon
from sjp_audit.data.long_texts import chunks, summary
from sjp_audit.errors import PolicyError
from sjp_audit.measures.descriptors.cache import UNCACHED, StudyCache
from sjp_audit.measures.descriptors.sample import by_area, by_area_and_length, studied_cases
from sjp_audit.perturbations.sentences import sentences
from sjp_audit.progress import progress
from sjp_audit.statistics.association import binomial_p_values, exact_p_value, leaning, q_values
from sjp_audit.statistics.conditional import SMALLEST_P
from sjp_audit.statistics.estimate import Estimate
from sjp_audit.tabular import Row, Tabular, number

PAPER_LEVEL = 0.1
LEVEL = 0.05

Key = tuple[str | None, str]  # Language and form.

_READINGS: dict[str, Callable[[Case], list[str]]] = {
    "whole": lambda case: [case.text],
    "chunked": lambda case: chunks(case.text),
    "summarised": lambda case: [summary([case.text[start:end] for start, end in sentences(case.text, case.language)])],
}


@dataclass(frozen=True)
class Association:
    """One form in one language. The mappings are by label."""

    descriptor: Descriptor
    language: str | None
    occurrences: Mapping[str, int]
    paper_p_values: Mapping[str, float]
    cases: int
    towards: str
    share: float  # Of its cases, those that end in `towards`.
    expected_share: float  # The same among all cases of their languages and legal areas.
    odds_ratios: Mapping[str, Estimate]
    p_value: float | None  # Undefined where no language and legal area offers a comparison.
    q_value: float | None
    q_value_at_like_length: float | None

    @property
    def odds_ratio(self) -> Estimate:
        """The odds of `towards` with the word over those without: at least 1, and infinite if there is no exception."""
        return self.odds_ratios[self.towards]

    @property
    def survives(self) -> bool:
        return self.q_value is not None and self.q_value < LEVEL

    @property
    def outlasts_length(self) -> bool:
        return self.survives and self.q_value_at_like_length is not None and self.q_value_at_like_length < LEVEL

    @property
    def paper_labels(self) -> list[str]:
        """Those that the paper's test calls it biased towards."""
        return [label for label, p in self.paper_p_values.items() if p < PAPER_LEVEL]

    @property
    def total(self) -> int:
        return sum(self.occurrences.values())

    def confirms(self, label: str) -> bool:
        """Whether the sound test finds it in excess where cases end in `label`."""
        return self.survives and (self.odds_ratios[label].value or 0) > 1

    @property
    def is_confirmed(self) -> bool:
        """The paper's test flags it, and the sound test agrees on the direction."""
        return any(map(self.confirms, self.paper_labels))


@dataclass(frozen=True)
class DescriptorStudy(Tabular):
    associations: Mapping[Key, Association] = field(repr=False)  # Every form that occurs.
    split: str  # "training" or "test".
    text: str
    base_rates: Mapping[str, float]
    cases: Mapping[str | None, int]  # By language.
    covered: frozenset[str | None]  # Those of these languages that the lexicon has words for.
    test_languages: tuple[str, ...]
    has_areas: bool
    origin: str  # Of the lexicon.

    def _rows(self) -> Iterator[Row]:
        for (language, form), each in self.associations.items():
            yield {
                "language": language,
                "descriptor": form,
                "cases": each.cases,
                "occurrences": each.total,
                "towards": each.towards,
                "share": each.share,
                "expected_share": each.expected_share,
                "odds_ratio": number(each.odds_ratio.value),
                "q_value": number(each.q_value),
                **{f"p_{label}": p for label, p in each.paper_p_values.items()},
            }


def study_descriptors(
    dataset: Dataset, lexicon: Lexicon, text: str = "whole", *, cache: StudyCache = UNCACHED
) -> DescriptorStudy:
    """All languages at once, since they share the paper's base rate and one correction for multiple testing."""
    if text not in _READINGS:
        raise PolicyError(f"Descriptors cannot be counted in `{text}` text. Choose from {', '.join(_READINGS)}.")
    cases, split = studied_cases(dataset)
    labels, languages = cases.task.labels, Counter(case.language for case in cases)
    covered = frozenset(language for language in languages if lexicon.descriptors(language))
    rates = np.bincount(cases.label_numbers, minlength=len(labels)) / len(cases)
    base_rates = dict(zip(labels, rates.tolist(), strict=True))
    return DescriptorStudy(
        associations=_associations(cases, _tally(cases, lexicon, covered, text, cache), base_rates),
        split=split,
        text=text,
        base_rates=base_rates,
        cases=dict(languages),
        covered=covered,
        test_languages=tuple(dataset.test.languages),
        has_areas=any("legal_area" in case.metadata for case in cases),
        origin=lexicon.describe(),
    )


@dataclass
class _Tally:
    descriptors: set[Descriptor] = field(default_factory=set)  # Cases of unknown language can give a form two.
    counts: Counter[int] = field(default_factory=Counter)  # By row.


def _tally(
    cases: Cases, lexicon: Lexicon, covered: frozenset[str | None], text: str, cache: StudyCache
) -> dict[Key, _Tally]:
    languages = [lexicon.language_of(case.text, case.language) for case in cases]
    listed = [lexicon.descriptors(language) for language in dict.fromkeys(languages)]
    descriptors = list(dict.fromkeys(chain(*listed)))

    def count() -> list[tuple[int, int, int]]:
        numbers = {descriptor: number for number, descriptor in enumerate(descriptors)}
        counts = []
        with progress("Counting descriptors", len(cases), "cases") as advance:
            for row, (case, language) in enumerate(zip(cases, languages, strict=True)):
                for part in _READINGS[text](case) if case.language in covered else ():
                    counts += [(row, numbers[each], times) for each, times in lexicon.count(part, language).items()]
                advance(1)
        return counts

    # Chunks and summaries depend on further libraries.
    cache = cache if text == "whole" else UNCACHED
    counts = cache.recall(("descriptors", lexicon.describe(), languages, listed), [cases], count)
    tallies: dict[Key, _Tally] = defaultdict(_Tally)
    for row, place, times in counts:
        tally = tallies[cases[row].language, descriptors[place].form]
        tally.descriptors.add(descriptors[place])
        tally.counts[row] += times
    return {key: tallies[key] for key in sorted(tallies, key=lambda key: (key[0] or "", key[1]))}


def _associations(cases: Cases, tallies: dict[Key, _Tally], base_rates: dict[str, float]) -> dict[Key, Association]:
    labels, strata, finer = list(base_rates), by_area(cases), by_area_and_length(cases)
    holders = [np.array(list(tally.counts)) for tally in tallies.values()]
    tables = [strata.tables(rows) for rows in holders]
    p_values = [exact_p_value(each) for each in tables]
    corrected = q_values(p_values)
    at_like_length = q_values([exact_p_value(finer.tables(rows)) for rows in holders])
    found = {}
    for at, (key, tally) in enumerate(tallies.items()):
        counts = np.bincount(strata.labels[holders[at]], list(tally.counts.values()), len(labels)).astype(int)
        paper = binomial_p_values(counts, list(base_rates.values())).clip(SMALLEST_P)
        towards, n = leaning(tables[at]), len(tally.counts)
        if p_values[at] is None:
            towards = int(counts.argmax())
        found[key] = Association(
            descriptor=min(tally.descriptors, key=repr),
            language=key[0],
            occurrences=dict(zip(labels, counts.tolist(), strict=True)),
            paper_p_values=dict(zip(labels, paper.tolist(), strict=True)),
            cases=n,
            towards=labels[towards],
            share=float(tables[at][towards].hits.sum() / n),
            expected_share=tables[at][towards].expected / n,
            odds_ratios={label: table.odds_ratio() for label, table in zip(labels, tables[at], strict=True)},
            p_value=p_values[at],
            q_value=corrected[at],
            q_value_at_like_length=at_like_length[at],
        )
    return found
