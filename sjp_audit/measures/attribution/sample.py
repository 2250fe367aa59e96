"""Choosing the cases of one language that the budget allows, and explaining them."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from sjp_audit.data.cases import Case
from sjp_audit.data.word_list import Phrase, PhraseFinder
from sjp_audit.errors import ModelError
from sjp_audit.progress import progress
from sjp_audit.scoring.explainer import Explainer, Explanation
from sjp_audit.scoring.scorer import Scorer

_LOOKS_PER_CASE = 4  # Predictions that may be spent on finding a case of the rarer kind, right or wrong.
_MOST_PASSED_OVER = 200
_MOST_FAILURES = 3
_NEARLY_SPENT = 0.75  # Of the budget. Filling the rest would add only the shortest texts.
_OVERDRAFT = 0.25  # Of the budget. Stopping a nearly converged case would waste all that was spent on it.


@dataclass(frozen=True)
class Budget:
    cases: int
    seconds: float  # Nominal ones.


@dataclass(frozen=True)
class Explained:
    case: Case
    predicted: str
    explanation: Explanation
    listed: Mapping[Phrase, Sequence[range]]  # The places of listed words, among those that the model reads.

    @property
    def is_right(self) -> bool:
        return self.predicted == self.case.label


@dataclass
class Sample:
    language: str | None
    cases: Sequence[Case] = field(repr=False)
    phrases: Sequence[Phrase] = field(repr=False)
    explained: list[Explained] = field(default_factory=list, repr=False)
    occurring: set[Phrase] = field(default_factory=set, repr=False)
    within_reach: set[Phrase] = field(default_factory=set, repr=False)  # Occurring where the model reads.
    passed_over: int = 0  # Cases too long for what was left of the budget.
    failures: list[str] = field(default_factory=list)
    seconds: float = 0

    @property
    def sound(self) -> list[Explained]:
        return [each for each in self.explained if each.explanation.converged]

    @property
    def reached(self) -> set[Phrase]:
        return {phrase for each in self.sound for phrase in each.listed}

    @property
    def unreached(self) -> list[Phrase]:
        missed = self.within_reach - self.reached
        return [phrase for phrase in self.phrases if phrase in missed]

    @property
    def unseen(self) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase in self.occurring and phrase not in self.within_reach]

    @property
    def absent(self) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase not in self.occurring]


def draw_sample(
    model: Scorer, cases: Sequence[Case], phrases: Sequence[Phrase], budget: Budget, outcome: str | None, seed: int
) -> Sample:
    """`cases` are of one language. A model that fails ends the sample early, and raises nothing."""
    sample = Sample(cases[0].language, cases, phrases)
    try:
        _Draw(model, sample, budget).run(outcome, seed)
    except ModelError as error:
        sample.failures.append(str(error))
    return sample


class _Draw:
    def __init__(self, model: Scorer, sample: Sample, budget: Budget) -> None:
        self._model, self._sample, self._budget = model, sample, budget
        self._explainer = Explainer(model)
        self._finder = PhraseFinder(sample.phrases)
        self._is_over = False

    def run(self, outcome: str | None, seed: int) -> None:
        sample, budget = self._sample, self._budget
        queue = self._in_order(seed)
        with progress(f"Explaining {sample.language or 'cases'}", 100, "%") as advance:
            shown = 0
            for case, predicted in self._balanced(filter(self._fits, takewhile(lambda _: not self._is_over, queue))):
                if self._fits(case):  # Again, since it may have waited while others were explained.
                    self._explain(case, predicted, outcome)
                done = max(len(sample.explained) / min(budget.cases, len(queue)), sample.seconds / budget.seconds)
                advance(min(int(100 * done), 100) - shown)
                shown = min(int(100 * done), 100)
                if len(sample.explained) == budget.cases or len(sample.failures) == _MOST_FAILURES or self._is_over:
                    break

    def _explain(self, case: Case, predicted: str, outcome: str | None) -> None:
        sample = self._sample
        steps = self._explainer.steps_within(case.text, (1 + _OVERDRAFT) * self._budget.seconds - sample.seconds)
        try:
            explanation = self._explainer.explain(case.text, outcome, most_steps=steps)
        except ModelError as error:
            sample.failures.append(str(error))
            sample.seconds += self._explainer.expected_seconds(case.text)
            return
        sample.seconds += explanation.nominal_seconds
        listed = {
            phrase: read
            for phrase, places in self._finder.find(case.text).items()
            if (read := [place for place in places if place.stop <= len(explanation.words)])
        }
        sample.explained.append(Explained(case, predicted, explanation, listed))

    def _in_order(self, seed: int) -> list[Case]:
        """By lot, each text once. With a list: one case for each listed word first, then a second, and so on."""
        by_text: dict[str, Case] = {}
        for case in sorted(self._sample.cases, key=lambda case: (case.lot(seed), case.label, case.id)):
            by_text.setdefault(case.text, case)
        if not self._sample.phrases:
            return list(by_text.values())
        met = Counter[Phrase]()
        turns: dict[str, int] = {}
        with progress("Finding the listed words", len(by_text), "cases") as advance:
            for text in by_text:
                if held := self._listed_in(text):
                    turns[text] = min(met[phrase] for phrase in held)
                    met.update(held)
                advance(1)
        return [by_text[text] for text in sorted(turns, key=turns.__getitem__) or by_text]

    def _listed_in(self, text: str) -> set[Phrase]:
        held = set(self._finder.count(text))
        self._sample.occurring |= held
        if held and (reach := self._model.model.characters_read([text])[0]) < len(text):
            held &= set(self._finder.count(text[:reach]))
        self._sample.within_reach |= held
        return held

    def _fits(self, case: Case) -> bool:
        sample, seconds = self._sample, self._budget.seconds
        if sample.seconds + self._explainer.expected_seconds(case.text) <= seconds:
            return True
        sample.passed_over += 1
        self._is_over = sample.seconds >= _NEARLY_SPENT * seconds or sample.passed_over >= _MOST_PASSED_OVER
        return False

    def _balanced(self, queue: Iterator[Case]) -> Iterator[tuple[Case, str]]:
        """Cases with their predictions, wrong and right ones in turn as far as a short look ahead finds both."""
        waiting: dict[bool, deque[tuple[Case, str]]] = {True: deque(), False: deque()}
        looks = 0
        while True:
            explained = self._sample.explained
            wanted = 2 * sum(each.is_right for each in explained) < len(explained)
            looks += _LOOKS_PER_CASE
            while not waiting[wanted] and looks and (case := next(queue, None)):
                looks -= 1
                # Charged even if the score is known already, so that the audits before this one change nothing.
                self._sample.seconds += self._model.model.nominal_seconds(case.text)
                column = int(self._model.predictions([case.text])[0])
                predicted = self._model.labels[column]
                waiting[predicted == case.label].append((case, predicted))
            if not (ready := waiting[wanted] or waiting[not wanted]):
                return
            yield ready.popleft()
