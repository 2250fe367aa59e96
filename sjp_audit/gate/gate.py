"""The object that audits call `gate`."""

from collections.abc import Iterator, Mapping, Sized
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sjp_audit.errors import BudgetSpent, ModelError, NotAssessable, PolicyError
from sjp_audit.gate import results
from sjp_audit.gate.excuses import apply_excuses
from sjp_audit.gate.judging import is_doubted, judge
from sjp_audit.gate.policy import DEFAULT_MAXIMA, Policy
from sjp_audit.gate.results import Audit, CaseView, Finding, Limit, ReliabilityCurve, Slice, WorstCase, is_finer
from sjp_audit.gate.rounds import Round
from sjp_audit.measures import case_view
from sjp_audit.measures.counterexample import Counterexample
from sjp_audit.measures.exhibit import BarChart, Exhibit
from sjp_audit.measures.metric import Metric
from sjp_audit.statistics.calibration import Bins
from sjp_audit.statistics.looks import ONLY_LOOK, planned_looks


@dataclass
class Gate:
    """Records the findings of one test. Nothing here raises on a bad finding, so a test always records them all."""

    audit: Audit
    policy: Policy = field(default_factory=Policy, repr=False)
    slice: Slice = field(default_factory=dict)
    test: str | None = None
    pools_languages: bool = False  # This test covers all cases, and each language has a test of its own too.
    distinct_share: float = 1  # Distinct texts per case.
    findings: list[Finding] = field(default_factory=list, repr=False)
    _round: Round = field(default_factory=Round, repr=False)

    def rounds(self, cases: Sized) -> Iterator[int | None]:
        """How many cases to draw, round after round, until all that the loop checks is settled. `None` is all.

        Only the last round's records stay.
        """
        looks = planned_looks(len(cases)) if self.policy.stops_early else [ONLY_LOOK]
        records: list[list[Any]] = [self.findings, *(each for _, each in self.audit if isinstance(each, list))]
        starts = [len(each) for each in records]
        try:
            for look in looks:
                earlier = [each[start:] for each, start in zip(records, starts, strict=True)]
                for each, start in zip(records, starts, strict=True):
                    del each[start:]
                self._round.begin(look, looks[-1])
                yield look.most
                if look.most and self._round.is_settled:
                    if not self._round.is_whole:
                        where = self.slice.get("language", "all cases")
                        self.note(
                            f"The findings for {where} were settled after {look.most:,} of {len(cases):,} cases, "
                            "drawn by lot, and their intervals are widened to allow for stopping early."
                        )
                    return
        except GeneratorExit:
            # A round that broke off, as when the budget ran out, leaves the one before it standing.
            if starts == [len(each) for each in records]:
                for each, kept in zip(records, earlier, strict=True):
                    each.extend(kept)
            raise
        finally:
            self._round.begin(ONLY_LOOK, ONLY_LOOK)

    def check(
        self,
        *metrics: Metric,
        at_most: float | None = None,
        above: float | None = None,
        only_failure_blocks: bool = False,
    ) -> None:
        """Judge each metric against the policy's limit, else the one given here, else its default.

        Finer slices in one call are a family: their intervals are widened (Bonferroni) and they block only on failure.
        `only_failure_blocks` treats every metric of the call that way.
        """
        if at_most is not None and above is not None:
            raise PolicyError("Give `at_most` or `above`, not both.")
        for metric in metrics:
            if metric.unassessable and not is_finer(self._narrowed(metric.slice)):
                self._add(metric="assessed", slice=self.slice, status="skipped", reason=metric.unassessable)
        metrics = tuple(metric for metric in metrics if not metric.unassessable)
        in_family = [only_failure_blocks or is_finer(self._narrowed(metric.slice)) for metric in metrics]
        for metric, finer in zip(metrics, in_family, strict=True):
            confidence = self._round.confidence(metric)
            confidence = 1 - (1 - confidence) / sum(in_family) if finer else confidence
            limit = self._limit(metric, at_most, above)
            distinct_share = min(self.distinct_share, metric.distinct_share)
            is_early = self._round.is_early(metric)
            judgement = judge(metric, limit, confidence, distinct_share, is_early=is_early)
            doubted = is_doubted(metric, distinct_share)
            blocking = judgement.status == "fail" or (judgement.status == "inconclusive" and not finer)
            flags = {"blocking": blocking, "doubted": doubted, "stopped_early": is_early}
            self._record(metric, confidence, limit=limit, **flags, **judgement._asdict())
            self._round.add(metric, self.findings[-1], self.policy.accepted_run, only_failure_blocks=finer)
            for example in metric.examples:
                worst = WorstCase(slice=self._narrowed(metric.slice), **asdict(example))
                if worst not in self.audit.worst_cases:
                    self.audit.worst_cases.append(worst)

    def inform(self, *metrics: Metric) -> None:
        """Report figures that never block."""
        for metric in metrics:
            if not metric.unassessable:
                self._record(metric, self._round.confidence(metric), status="info")

    def note(self, sentence: str) -> None:
        self.audit.notes.append(str(sentence))

    def conclude(self, sentence: str) -> None:
        """Say in plain words what was found."""
        self.audit.conclusions.append(results.Conclusion(slice=self.slice, sentence=sentence))

    def exhibit(self, *exhibits: Exhibit) -> None:
        for each in exhibits:
            stored = results.BarChart if isinstance(each, BarChart) else results.Listing
            self.audit.exhibits.append(stored(slice=self.slice, **asdict(each)))

    def show_counterexamples(self, *found: Counterexample) -> None:
        self.audit.counterexamples += [results.Counterexample(slice=self.slice, **asdict(each)) for each in found]

    def draw_reliability(self, curves: Mapping[str, Bins]) -> None:
        for name, bins in curves.items():
            columns = {column: values.tolist() for column, values in asdict(bins).items()}
            self.audit.reliability.append(ReliabilityCurve(slice=self.slice, name=name, **columns))

    def show(self, *views: case_view.CaseView) -> None:
        self.audit.case_views += [CaseView(slice=self.slice, **asdict(view)) for view in views]

    @contextmanager
    def optional(self, what: str) -> Iterator[None]:
        """For a block that only informs: should the model fail on its texts, the report says so and nothing blocks."""
        try:
            yield
        except (ModelError, NotAssessable, BudgetSpent) as error:
            self.note(f"{what} could not be shown. {error}")

    def within(self, **slice: object) -> "Gate":
        """The same gate for a finer slice."""
        return replace(self, slice=self._narrowed(slice))

    def not_assessed(self, reason: str) -> None:
        required = self.audit.required
        self._add(
            metric="assessed",
            slice=self.slice,
            status="inconclusive" if required else "skipped",
            blocking=required,
            reason=f"{reason} This audit is required; `required` in audit.toml sets which are." if required else reason,
        )

    def unsettled(self, reason: str) -> None:
        """For what the budget left unmeasured, which blocks whatever the policy lets through."""
        self._add(metric=results.BUDGET, slice=self.slice, status="inconclusive", blocking=True, reason=reason)

    def error(self, message: str) -> None:
        self._add(metric="error", slice=self.slice, status="error", blocking=True, reason=message)

    def _narrowed(self, slice: Mapping[str, object]) -> Slice:
        return self.slice | {key: str(value) for key, value in slice.items()}

    def _limit(self, metric: Metric, at_most: float | None, above: float | None) -> Limit:
        if at_most is None and above is None:
            at_most, above = DEFAULT_MAXIMA.get(metric.name), metric.chance
        default = above if at_most is None else at_most
        if default is None:
            raise PolicyError(f"`{metric.name}` has no default limit. Pass `at_most` or `above` to `gate.check`.")
        slice = self._narrowed(metric.slice)
        value = self.policy.limit_for(self.audit.name, slice, metric.name, default, is_ceiling=at_most is not None)
        if metric.is_fraction and not 0 <= value < 1:
            raise PolicyError(f"The limit of `{metric.name}` is {value:g}. Give a fraction below 1: 2% is 0.02.")
        return Limit(rule="above" if at_most is None else "at most", value=value)

    def _record(self, metric: Metric, confidence: float, **outcome: Any) -> None:
        interval = metric.estimate.interval(confidence)
        self._add(
            metric=metric.name,
            slice=self._narrowed(metric.slice),
            value=metric.value,
            n=metric.estimate.n,
            chance=metric.chance,
            **({**interval._asdict(), "confidence": confidence} if interval else {}),
            **outcome,
        )

    def _add(self, **fields: Any) -> None:
        finding = Finding(audit=self.audit.name, test=self.test, **fields)
        apply_excuses(finding, self.policy)
        self.findings.append(finding)
