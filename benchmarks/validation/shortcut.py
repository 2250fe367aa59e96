"""The gating audits on arrays: the product's statistics, families, rounds and gate, without a text or a model call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from benchmarks.validation.layouts import Family, Layout, Slice
from benchmarks.validation.models import Model
from benchmarks.validation.population import Population, Sample
from sjp_audit.data.task import SWISS
from sjp_audit.gate.gate import Gate
from sjp_audit.gate.policy import Policy
from sjp_audit.gate.results import Audit, Finding
from sjp_audit.measures.edit_effect import MOST_MISSED, may_miss_many
from sjp_audit.measures.groups.evidence import column_gaps, largest_gaps
from sjp_audit.measures.groups.groupings import Grouping, pairs_of
from sjp_audit.measures.groups.scores import Predictions, Scores
from sjp_audit.measures.metric import Metric
from sjp_audit.measures.occlusion.effects import CHANCE
from sjp_audit.statistics.calibration import equal_mass_bins, expected_calibration_error
from sjp_audit.statistics.classification import chance_macro_f1, macro_f1
from sjp_audit.statistics.estimate import Floats, Integers
from sjp_audit.statistics.means import bounded_mean, signed_mean
from sjp_audit.statistics.paired import ece_rise, macro_f1_drop

EDIT_AUDITS = ("lower_court", "descriptor_effect", "swaps", "robustness")
AUDITS = ("performance", "calibration", *EDIT_AUDITS, "occlusion", "groups", "regression")
_POLICY = Policy()


def new_gate(audit: str, language: str | None) -> Gate:
    return Gate(Audit(name=audit), _POLICY, {"language": language} if language else {}, pools_languages=not language)


@dataclass(frozen=True, eq=False)
class Shortcut:
    """One test of an audit, on the sample's cases in `language`."""

    population: Population
    sample: Sample
    language: str | None
    model: Model
    baseline: Model
    focus: dict[str, str] | None = None  # If given, finer families without this slice are left out, to save time.

    def findings(self, audit: str) -> list[Finding]:
        gate = new_gate(audit, self.language)
        (partial(self._edits, self.population.layouts[audit]) if audit in EDIT_AUDITS else getattr(self, audit))(gate)
        return gate.findings

    def performance(self, gate: Gate) -> None:
        truth = self.sample.truth
        gate.check(
            Metric("macro_f1", macro_f1(truth, self.model.answers(self.sample)[1]), chance=chance_macro_f1(truth))
        )

    def calibration(self, gate: Gate) -> None:
        bins = equal_mass_bins(self.model.answers(self.sample)[0], self.sample.truth)
        gate.check(Metric("ece", expected_calibration_error(bins)))

    def occlusion(self, gate: Gate) -> None:
        alignment = self.population.rationales.alignment
        values = alignment[self.sample.rows % len(alignment), self.model.readers(self.sample)]
        for most in gate.rounds(self.sample):
            gate.check(Metric("alignment_auc", bounded_mean(values[:most]), chance=CHANCE))

    def groups(self, gate: Gate) -> None:
        predictions = Predictions(SWISS, self.sample.truth, self.model.answers(self.sample)[1], None)
        groupings = [each for each in self._groupings() if len(each.groups) > 1]
        singles = [Scores(each, predictions) for each in groupings]
        gate.check(*largest_gaps(singles, {}), only_failure_blocks=True)
        if self.focus is not None:
            return
        for can_fail in (True, False):
            gaps = (gap for scores in singles if scores.can_fail == can_fail for gap in column_gaps(scores))
            gate.check(*gaps, only_failure_blocks=True)
        pairs = (Scores(pair, predictions) for pair in (() if self.language else pairs_of(groupings)))
        gaps = largest_gaps([each for each in pairs if each.can_fail], {"by": "pairs of columns"})
        gate.check(*gaps, only_failure_blocks=True)

    def regression(self, gate: Gate) -> None:
        truth, old, new = self.sample.truth, self.baseline.answers(self.sample), self.model.answers(self.sample)
        drop = Metric("macro_f1_drop", macro_f1_drop(truth, old[1], new[1]), is_whole=True)
        rise = Metric("ece_rise", ece_rise(truth, old[0], new[0]), is_whole=True)
        old_flips = self.baseline.moves(self.sample).flips
        for most in gate.rounds(self.sample):
            flips = []
            for name, layout in self.population.layouts.items():
                places, is_whole = self._reached(layout.overall, layout, most)
                before, after = (
                    self._per_case(layout.overall, places, each, trigger)
                    for each, trigger in ((old_flips, None), (self._moves[0], self.model.trigger))
                )
                flips.append(Metric("flip_rate_rise", signed_mean(after - before), {"edits": name}, is_whole=is_whole))
            gate.check(drop, rise, *flips, only_failure_blocks=True)

    def _edits(self, layout: Layout, gate: Gate) -> None:
        families = [each for each in layout.families if self._has(each)]
        for most in gate.rounds(self.sample):
            gate.check(*self._overall(layout, most))
            for family in families:
                if family.in_rounds:
                    gate.check(*self._figures(family.slices, layout, most))
        for family in families:
            if not family.in_rounds:
                gate.check(*self._figures(family.slices, layout, None))

    def _has(self, family: Family) -> bool:
        is_here = family.language in (None, self.language or "all") and bool(self.language or family.is_pooled_too)
        return is_here and (self.focus is None or any(each.name == self.focus for each in family.slices))

    def _overall(self, layout: Layout, most: int | None) -> list[Metric]:
        figures = list(self._figures([layout.overall], layout, most))
        if not layout.needs_every_case:
            return figures
        held = layout.overall.edits.held[self.sample.rows[:most]]
        missed = len(held) - int(held.sum())
        doubt = "More than a fifth were missed." if missed > MOST_MISSED * len(held) else None
        return [replace(each, doubt=doubt, is_nearly_doubted=may_miss_many(missed, len(held))) for each in figures]

    def _figures(self, slices: Sequence[Slice], layout: Layout, most: int | None) -> Iterator[Metric]:
        for number, slice in enumerate(slices):
            places, is_whole = self._reached(slice, layout, most)
            if slice.cap and len(places) > slice.cap:
                places = places.take(np.arange(slice.cap) + number * slice.cap, mode="wrap")
            if len(places) >= slice.fewest:
                for name, moves in zip(("flip_rate", "mean_abs_shift"), self._moves, strict=True):
                    values = self._per_case(slice, places, moves, self.model.trigger)
                    yield Metric(name, bounded_mean(values), slice.name, is_whole=is_whole)

    def _reached(self, slice: Slice, layout: Layout, most: int | None) -> tuple[Integers, bool]:
        """The places in the sample of the cases that a round takes, and whether no later round has more."""
        places = slice.edits.held[self.sample.rows].nonzero()[0]
        if not (most and len(places)):
            return places, True
        if slice.reach == "drawn":
            return places[: places.searchsorted(most)], False
        count = most
        if slice.reach == "part":
            last = layout.overall.edits.held[self.sample.rows].nonzero()[0][:most][-1]
            count = max(most // 2, places.searchsorted(last, "right"))
        return places[:count], count >= len(places)

    def _per_case(self, slice: Slice, places: Integers, moves: Floats, trigger: str | None) -> Floats:
        shares = slice.edits.shares.get(trigger, slice.edits.shares[None])
        return np.minimum(np.einsum("ij,ij->i", shares.take(self.sample.rows[places], 0), moves.take(places, 0)), 1)

    @cached_property
    def _moves(self) -> tuple[Floats, Floats]:
        flips, changes = self.model.moves(self.sample)
        return flips, np.abs(changes)

    def _groupings(self) -> Iterator[Grouping]:
        first = self.population.rows[self.language][0] if self.language else 0
        for each in self.population.groupings[self.language]:
            group_of = each.group_of[self.sample.rows - first]
            present = np.bincount(group_of) > 0
            yield Grouping(
                each.columns, [each.groups[at] for at in present.nonzero()[0]], present.cumsum()[group_of] - 1
            )
