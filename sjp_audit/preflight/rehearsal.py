"""Running the audits' measures on samples, and scaling up what they asked of the model."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sjp_audit.data.cases import Case, Cases
from sjp_audit.errors import AuditError, NotAssessable
from sjp_audit.measures.metric import Metric
from sjp_audit.plugin.inputs import Inputs
from sjp_audit.preflight.counting import CountingModel
from sjp_audit.preflight.probe import Probe
from sjp_audit.preflight.quotes import without_quotes
from sjp_audit.preflight.steps import Step, Steps

_TO_WARM_UP = 12


@dataclass(frozen=True)
class Gated:
    """Of the metric, only the name, chance level and number of cases mean anything."""

    metric: Metric
    language: str | None
    at_hand: int
    is_exact: bool
    doubt: str | None


@dataclass
class Plan:
    audit: str
    runs: bool = False
    obstacles: dict[str | None, str] = field(default_factory=dict)  # By language.
    error: str | None = None
    texts: float = 0
    model_seconds: float = 0
    own_seconds: float = 0
    gated: list[Gated] = field(default_factory=list)


class Rehearsal:
    def __init__(self, inputs: Inputs, probe: Probe) -> None:
        self._inputs = inputs
        self._counter = CountingModel(probe, inputs.dataset.task)
        self._steps = Steps(inputs, self._counter, probe.scorer)
        self._drawn: dict[int, dict[str | None, Cases]] = {}

    def plans(self) -> list[Plan]:
        plans: dict[str, Plan] = {}
        for step in self._steps.in_order():
            plan = plans.setdefault(step.audit, Plan(step.audit))
            if step.table is not None and not plan.error:
                self._rehearse(step, step.table, plan)
        # Whichever audit comes first scores the cases as they are. They need no sample.
        first = plans["calibration"] if plans["calibration"].runs else plans["performance"]
        validation = self._inputs.validation if plans["calibration"].runs else None
        texts, seconds = self._counter.texts, self._counter.seconds
        for text in {*self._inputs.test.texts, *(validation.texts if validation else ())}:
            self._counter.count(text)
        first.texts += self._counter.texts - texts
        first.model_seconds += self._counter.seconds - seconds
        return sorted([*plans.values(), *self._regression()], key=lambda plan: plan.audit)

    def _regression(self) -> list[Plan]:
        """It asks the model for nothing that the other audits do not."""
        policy = self._inputs.policy
        if policy.baseline:
            return [Plan("regression", runs=True)]
        is_required = policy.requires("regression", self._inputs.dataset.task)
        return [Plan("regression", obstacles={None: "No baseline was given."})] if is_required else []

    def _rehearse(self, step: Step, table: Cases, plan: Plan) -> None:
        for language, whole in self._by_language(table).items():
            if not (whole or step.decides):
                continue
            if language is None and table.languages and not step.grows:
                continue  # Cases without a language have no test of their own beside the others'.
            if language in plan.obstacles and not step.decides:
                continue
            try:
                self._extrapolate(step, whole, plan)
                plan.runs |= step.decides
            except NotAssessable as reason:
                if step.decides:
                    sample = f" (Going by {step.sample} of {len(whole):,} cases.)" if len(whole) > step.sample else ""
                    plan.obstacles[language] = f"{reason}{sample}"
            except AuditError as error:
                plan.error = without_quotes(str(error), whole.texts[: step.sample])
                return

    def _extrapolate(self, step: Step, whole: Cases, plan: Plan) -> None:
        sample, counter = replace(whole, items=whole.items[: step.sample]), self._counter
        scale = len(whole) / len(sample) if step.grows and sample else 1
        with counter.paused():
            self._steps.model.score(sample)
            if scale > 1 and len(whole) >= step.sample + _TO_WARM_UP:
                # Or the time that it takes to compile patterns would be scaled up too.
                with suppress(NotAssessable), self._steps.with_budgets_cut_to(_TO_WARM_UP / len(whole)):
                    step.run(replace(whole, items=whole.items[-_TO_WARM_UP:]))
        texts, seconds, start = counter.texts, counter.seconds, time.process_time()
        with self._steps.with_budgets_cut_to(1 / scale):
            metrics = step.run(sample) or ()
        plan.own_seconds += scale * (time.process_time() - start)
        plan.texts += scale * (counter.texts - texts)
        plan.model_seconds += scale * (counter.seconds - seconds)
        for metric in metrics if step.decides else ():
            if not metric.unassessable:
                n = metric.estimate.n
                # The other audits' doubts rest on the stand-in's answers.
                doubt = metric.doubt if metric.name == "flip_rate" else None
                plan.gated.append(Gated(metric, sample[0].language, round(n * scale), scale == 1, doubt))

    def _by_language(self, table: Cases) -> dict[str | None, Cases]:
        """In order of lot, as the measures draw them, so that a sample holds the cases that a budget goes to."""
        if id(table) not in self._drawn:
            groups: dict[str | None, list[Case]] = {language: [] for language in self._inputs.test.languages}
            for case in table.sample(len(table), seed=self._inputs.policy.seed):
                groups.setdefault(case.language, []).append(case)
            drawn = {language: replace(table, items=tuple(cases)) for language, cases in groups.items()}
            self._drawn[id(table)] = drawn or {None: table}
        return self._drawn[id(table)]
