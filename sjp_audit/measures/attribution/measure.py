"""The attribution measure: one sample per language, and the figures over them."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.word_file import read_word_list
from sjp_audit.data.word_list import WordList
from sjp_audit.errors import NotAssessable
from sjp_audit.grouping import grouped
from sjp_audit.measures.attribution import word_figures
from sjp_audit.measures.attribution.notes import method_note, sample_note
from sjp_audit.measures.attribution.sample import Budget, Explained, Sample, draw_sample
from sjp_audit.measures.attribution.views import case_views
from sjp_audit.measures.case_view import CaseView
from sjp_audit.measures.metric import Figures, Metric
from sjp_audit.scoring.explainer import Explainer
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.estimate import Estimate

CASES_PER_LANGUAGE = {"quick": 10, "release": 40, "full": 400}
NOMINAL_SECONDS = {"quick": 80, "release": 320, "full": 3200}  # For all languages together.
_STRONGEST_WORDS = 10
_WORDS_IN_DETAIL = 100

# The test over all cases and those per language need the same samples.
_SAMPLES: WeakKeyDictionary[Scorer, dict[Hashable, Sample]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Attribution(Figures):
    overall: tuple[Metric, ...]
    words: Mapping[str, tuple[Metric, ...]]  # Each word's figures, those most often on top first.
    unreached: tuple[str, ...]  # Listed words that occur, but in no case that was explained.
    unseen: tuple[str, ...]  # Listed words that occur only beyond what the model reads.
    absent: tuple[str, ...]
    notes: tuple[str, ...]
    views: tuple[CaseView, ...] = field(repr=False)
    explained: tuple[Explained, ...] = field(repr=False)

    @property
    def by_word(self) -> tuple[Metric, ...]:
        """`words` for a report: far down a long list, without the split into right and wrong predictions."""
        return tuple(
            metric
            for rank, figures in enumerate(self.words.values())
            for metric in figures
            if rank < _WORDS_IN_DETAIL or "prediction" not in metric.slice
        )


def attribute_words(
    model: Scorer,
    cases: Cases,
    words: Path | WordList | Iterable[str] | None = None,
    *,
    top: Sequence[int] = (10, 20, 50),
    outcome: str | None = None,
    depth: str = "release",
    budget: float = 1,
    languages: int | None = None,
    seed: int = 0,
) -> Attribution:
    """Explain a sample of `cases` and report on the listed `words`, or without a list on the strongest ones.

    Signs refer to `outcome`: by default the second of two labels, or with more labels each case's predicted one.
    `budget` multiplies the depth's allowance, which `languages` share: by default, those of `cases`.
    """
    if not (0 < budget < math.inf and top and min(top) > 0):
        raise ValueError("`budget` and each k in `top` must be positive numbers.")
    model.require_probabilities(cases)
    listed = read_word_list(words) if isinstance(words, Path) else WordList.of(() if words is None else words)
    if outcome is None and len(model.labels) == 2:
        outcome = model.labels[1]
    groups = grouped(sorted(cases, key=lambda case: case.language or ""), lambda case: case.language)
    allowance = Budget(
        math.ceil(budget * CASES_PER_LANGUAGE[depth]),
        budget * NOMINAL_SECONDS[depth] / (languages or len(cases.languages) or 1),
    )
    samples = [_sample(model, group, listed, allowance, outcome, seed) for group in groups.values()]
    notes = [sample_note(sample, has_list=bool(listed.entries)) for sample in samples]
    method = method_note(Explainer(model))
    explained = [each for sample in samples for each in sample.explained]
    if not explained:
        raise NotAssessable(" ".join([*dict.fromkeys(notes), method]) if samples else "There are no cases to explain.")

    rankings = [word_figures.Ranking(each) for sample in samples for each in sample.sound]
    if any(sample.phrases for sample in samples):
        sightings = word_figures.listed_sightings(rankings, top)
    else:
        sightings = word_figures.strongest_sightings(rankings, min(top), _STRONGEST_WORDS)
        notes.append(
            f"Without a word list, the words shown are those most often in the top {min(top)}, net of chance. "
            "They were chosen on these same cases, so their figures run high."
        )
    if len(sightings) > _WORDS_IN_DETAIL:
        notes.append(f"Right and wrong predictions are shown apart for the {_WORDS_IN_DETAIL} words most often on top.")
    sides = _sides(model.labels, outcome)
    reached, unreached, unseen, absent = _fates(samples)
    overall = [*_on_cases(explained, len(cases)), *word_figures.any_listed_in_top(rankings, top)]
    if reached or unreached or unseen or absent:
        fates = {"reached": reached, "unreached": unreached, "unseen": unseen, "absent": absent}
        overall += [Metric(f"words_{fate}", Estimate(len(each), len(cases))) for fate, each in fates.items()]
    return Attribution(
        overall=tuple(overall),
        words={word: tuple(word_figures.figures_of(word, each, top, sides)) for word, each in sightings.items()},
        unreached=unreached,
        unseen=unseen,
        absent=absent,
        notes=(method, *notes),
        views=tuple(case_views(rankings)),
        explained=tuple(explained),
    )


def _sample(
    model: Scorer, cases: list[Case], listed: WordList, budget: Budget, outcome: str | None, seed: int
) -> Sample:
    phrases = listed.in_language(cases[0].language)
    identities = tuple((case.key, case.text, case.label) for case in cases)
    key = (identities, tuple(phrase.written for phrase in phrases), budget, outcome, seed)
    known = _SAMPLES.setdefault(model, {})
    if key not in known:
        known[key] = draw_sample(model, cases, phrases, budget, outcome, seed)
    return known[key]


def _sides(labels: Sequence[str], outcome: str | None) -> dict[int, str]:
    if outcome is None:
        return {1: "the prediction", -1: "the runner-up"}
    others = [label for label in labels if label != outcome]
    return {1: outcome, -1: others[0] if len(others) == 1 else "another outcome"}


def _fates(samples: Sequence[Sample]) -> list[tuple[str, ...]]:
    """The listed words that were reached, unreached, unseen and absent. Each has the first fate of any language."""
    left = dict.fromkeys(phrase for sample in samples for phrase in sample.phrases)
    fates = []
    for met in (
        {phrase for sample in samples for phrase in sample.reached},
        {phrase for sample in samples for phrase in sample.within_reach},
        {phrase for sample in samples for phrase in sample.occurring},
        set(left),
    ):
        fates.append(tuple(phrase.written for phrase in left if phrase in met))
        left = dict.fromkeys(phrase for phrase in left if phrase not in met)
    return fates


def _on_cases(explained: Sequence[Explained], cases: int) -> Iterator[Metric]:
    yield Metric("cases_explained", Estimate(len(explained), cases))
    if errors := [each.explanation.error for each in explained if each.explanation.error is not None]:
        yield Metric("completeness_error", Estimate(max(errors), len(errors)), is_fraction=True)
        unconverged = sum(not each.explanation.converged for each in explained)
        yield Metric("cases_unconverged", Estimate(unconverged, len(errors)))
