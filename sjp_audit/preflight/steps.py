"""The measures that each built-in audit calls, told apart by how their cost grows with the cases."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from sjp_audit.data.cases import Cases
from sjp_audit.data.dataset import Dataset
from sjp_audit.measures.agreement import count_tokens, measure_agreement
from sjp_audit.measures.attribution import attribute_words
from sjp_audit.measures.calibration import measure_calibration
from sjp_audit.measures.descriptor_effect import DescriptorEffect, edit_descriptors, examine_descriptors
from sjp_audit.measures.descriptors import descriptor_accounts, study_descriptors
from sjp_audit.measures.groups import measure_groups
from sjp_audit.measures.lower_court import insert_lower_courts
from sjp_audit.measures.metric import Metric
from sjp_audit.measures.occlusion import driving_sentences, occlude_rationales
from sjp_audit.measures.occlusion.views import VIEWS
from sjp_audit.measures.performance import measure_performance
from sjp_audit.measures.robustness import measure_robustness
from sjp_audit.measures.robustness.search import affordable_search
from sjp_audit.measures.swaps import measure_swaps, targets
from sjp_audit.perturbations.occlusion.sets import EFFORTS, Effort
from sjp_audit.perturbations.swaps.dealing import CASES_PER_TARGET
from sjp_audit.plugin.inputs import Inputs
from sjp_audit.preflight.counting import CountingModel
from sjp_audit.scoring.scorer import Scorer

# Cases per language. A fixed budget needs enough of them to be spent in full.
_FEW = 80
_TO_SPEND_A_BUDGET = {"quick": 60, "release": 150, "full": 550}


@dataclass(frozen=True)
class Step:
    audit: str
    run: Callable[[Cases], Sequence[Metric] | None]  # On cases of one language. It gives the metrics that gate.
    table: Cases | None
    sample: int = _FEW
    grows: bool = True  # In proportion to the cases. Otherwise it has a fixed budget, for each language.
    decides: bool = True  # If it cannot run, neither can the audit.


class Steps:
    def __init__(self, inputs: Inputs, counter: CountingModel, real: Scorer) -> None:
        self._inputs, self._policy, self._counter, self._real = inputs, inputs.policy, counter, real
        self.model = Scorer(counter, inputs.dataset.task)
        self._draw: dict[str, Any] = {"depth": self._policy.depth, "seed": self._policy.seed}
        self._languages = len(inputs.dataset.test.languages)

    def in_order(self) -> list[Step]:
        """As pytest runs them. A text is scored once, so it counts for the first audit that asks."""
        inputs, test, many = self._inputs, self._inputs.test, _TO_SPEND_A_BUDGET[self._policy.depth]
        return [
            Step("agreement", self._agreement, inputs.annotated),
            Step("attribution", self._attribution, test, many, grows=False),
            Step("calibration", lambda cases: [measure_calibration(self.model, cases).ece], test),
            Step("descriptor_effect", self._descriptor_effect, test),
            Step("descriptor_effect", self._single_descriptors, test, many, grows=False, decides=False),
            Step("descriptors", self._descriptors, test, grows=False),
            Step("groups", self._groups, test, grows=False),
            Step("lower_court", self._lower_court, test),
            Step("lower_court", self._lower_court, inputs.published("published_insertions"), decides=False),
            Step("occlusion", self._sentences, test, grows=False, decides=False),
            Step("occlusion", self._occlusion, inputs.annotated),
            Step("occlusion", self._occlusion, inputs.published("published_occlusions"), decides=False),
            Step("performance", lambda cases: [measure_performance(self.model, cases).macro_f1], test),
            Step("robustness", self._robustness, test),
            Step("robustness", self._search, test, grows=False, decides=False),
            Step("swaps", self._swaps, test),
        ]

    @contextmanager
    def with_budgets_cut_to(self, share: float) -> Iterator[None]:
        """`occlusion` and `swaps` deal a budget out among the cases, so a share of the cases gets a share of it."""

        def cut(budget: int | None) -> int | None:
            return budget and max(1, round(budget * share))

        depth = self._policy.depth
        effort, per_target = EFFORTS[depth], CASES_PER_TARGET[depth]
        smaller = Effort(
            cut(effort.singles), effort.least_singles, cut(effort.combinations), cut(effort.whole_rationales)
        )
        with (
            patch.dict(EFFORTS, {depth: smaller}),
            patch.dict(CASES_PER_TARGET, {depth: per_target and per_target * share}),
            patch.dict(VIEWS, {depth: round(VIEWS[depth] * share)}),
            patch.object(targets, "_CASES_PER_SUSPECT", round(targets._CASES_PER_SUSPECT * share)),
        ):
            yield

    def _agreement(self, cases: Cases) -> None:
        count_tokens(cases)
        measure_agreement(cases)

    def _attribution(self, cases: Cases) -> None:
        policy = self._policy
        budget, languages = policy.attribution_budget, self._languages
        attribute_words(self.model, cases, policy.words, budget=budget, languages=languages, **self._draw)

    def _descriptors_edited(self, cases: Cases) -> DescriptorEffect:
        lexicon, exemptions = self._inputs.lexicon, self._policy.exemptions
        return edit_descriptors(self.model, cases, lexicon, exemptions=exemptions, **self._draw)

    def _descriptor_effect(self, cases: Cases) -> list[Metric]:
        effect = self._descriptors_edited(cases)
        return [effect.flip_rate, effect.mean_abs_shift]

    def _single_descriptors(self, cases: Cases) -> None:
        with self._counter.paused():
            effect = self._descriptors_edited(cases)
        depth, budget = self._policy.depth, self._policy.attribution_budget
        examine_descriptors(self.model, effect, depth=depth, attribution_budget=budget, languages=self._languages)

    def _descriptors(self, cases: Cases) -> None:
        found = study_descriptors(Dataset(cases.task, cases), self._inputs.lexicon)
        descriptor_accounts(found, cases[0].language)

    def _groups(self, cases: Cases) -> None:
        measure_groups(self.model, cases, columns=self._policy.groups, part_of=self._inputs.dataset.test, brief=True)

    def _lower_court(self, cases: Cases) -> list[Metric]:
        effect = insert_lower_courts(self.model, cases, courts=self._inputs.courts, **self._draw)
        return [effect.flip_rate, effect.mean_abs_shift]

    def _sentences(self, cases: Cases) -> None:
        if not any(case.has_rationales for case in self._inputs.annotated.in_language(cases[0].language)):
            driving_sentences(self.model, cases, **self._draw)

    def _occlusion(self, cases: Cases) -> list[Metric]:
        return [occlude_rationales(self.model, cases, **self._draw).alignment_auc]

    def _robustness(self, cases: Cases) -> list[Metric]:
        effect = measure_robustness(self.model, cases, **self._draw)
        return [effect.flip_rate, effect.mean_abs_shift]

    def _search(self, cases: Cases) -> None:
        """Each text follows from the last answer, so all that can be known beforehand is the budget."""
        self._real.require_live_model()
        for number in range(affordable_search(self._real, cases, self._policy.depth)):
            self._counter.count(cases[number % len(cases)].text)

    def _swaps(self, cases: Cases) -> list[Metric]:
        policy, courts = self._policy, self._inputs.courts
        effect = measure_swaps(
            self.model, cases, own=policy.swaps, exemptions=policy.exemptions, courts=courts, **self._draw
        )
        return [effect.flip_rate, effect.mean_abs_shift]
