"""How far do edits that should not matter move the model?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from sjp_audit.data.cases import Case, Cases
from sjp_audit.errors import NotAssessable
from sjp_audit.measures.excerpts import worst_edits
from sjp_audit.measures.metric import Figures, Metric
from sjp_audit.measures.trials import Trials, run_trials
from sjp_audit.perturbations.control import control_for
from sjp_audit.perturbations.edit import Edit
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.estimate import Estimate, Flags
from sjp_audit.statistics.means import bounded_mean

MOST_MISSED = 0.2
SURE = 0.998  # That the cases not drawn would raise no doubt.
_AS_MUCH = 0.8  # A control with this share of the edits' shift counts as moving the model as much.
_NO_SHIFTS = "The model gives labels only, so flips were counted but shifts in probability could not be."


@dataclass(frozen=True)
class EditEffect(Figures):
    flip_rate: Metric
    mean_abs_shift: Metric
    coverage: Metric  # The share of eligible cases with an edit that the model saw.
    unseen: Metric  # The share of eligible cases whose edits all lie beyond what the model reads.
    control: tuple[Metric, ...]
    trials: Trials = field(repr=False)


def edit_effect(model: Scorer, cases: Cases, editor: Callable[[Case], Sequence[Edit]]) -> EditEffect:
    """The effect of `editor`'s edits, on the cases for which it has any."""
    edits = {case: case_edits for case in cases if (case_edits := editor(case))}
    if not edits:
        raise NotAssessable("The edit applies to none of the cases.")
    return effect_of_edits(model, replace(cases, items=tuple(edits)), list(edits.values()))


def effect_of_edits(
    model: Scorer, eligible: Cases, edits_per_case: Sequence[Sequence[Edit]], *, control: bool = True
) -> EditEffect:
    """An eligible case without an edit that the model sees counts as missed.

    Edits that are meaningless themselves need no `control`.
    """
    trials = run_trials(model, eligible, edits_per_case)
    seen = trials.where(trials.seen)
    edited = trials.where(trials.changed).case_count
    without_edit, unseen = len(eligible) - edited, edited - seen.case_count
    doubt = None
    if without_edit + unseen > MOST_MISSED * len(eligible):
        doubt = (
            f"More than a fifth of the {len(eligible):,} cases were missed: in {without_edit:,} nothing was found to "
            f"change, and in {unseen:,} the edit lies beyond what the model reads."
        )
    controls = _controls(model, eligible, edits_per_case) if control else ()
    flip_rate, shift = flip_and_shift(seen)
    distinct_share = len({eligible[number].text for number in seen.case_numbers}) / (seen.case_count or 1)
    explained = partial(
        replace,
        doubt=doubt,
        is_nearly_doubted=may_miss_many(without_edit + unseen, len(eligible)),
        distinct_share=distinct_share,
        diagnosis=_diagnose(shift, controls[1]) if controls else None,
        examples=worst_edits(seen),
    )
    return EditEffect(
        explained(flip_rate),
        explained(shift),
        coverage=Metric("coverage", Estimate(seen.case_count / len(eligible), len(eligible))),
        unseen=Metric("unseen", Estimate(unseen / len(eligible), len(eligible))),
        control=tuple(replace(metric, name=f"control_{metric.name}") for metric in controls),
        trials=trials,
    )


def flip_and_shift(trials: Trials, slice: Mapping[str, str] | None = None) -> tuple[Metric, Metric]:
    """Means over cases of each case's mean over its seen edits."""
    seen = trials.where(trials.seen)
    shift = Metric("mean_abs_shift", bounded_mean(seen.case_means(seen.shift)), slice or {})
    if trials.labels_only:
        shift = replace(shift, estimate=Estimate(None, seen.case_count), unassessable=_NO_SHIFTS)
    return Metric("flip_rate", bounded_mean(seen.case_means(seen.flipped)), slice or {}), shift


def doubting_unseen(effect: EditEffect, seen: Flags, what: str) -> EditEffect:
    """A case counts as covered by any one of its edits, which would hide whole kinds that are never read."""
    unseen = int((~seen).sum())
    if effect.flip_rate.doubt or not may_miss_many(unseen, len(seen)):
        return effect
    doubt = f"More than a fifth of the {len(seen):,} {what} were missed: {unseen:,} lie beyond what the model reads."
    flip_rate, shift = (
        replace(metric, doubt=doubt if unseen > MOST_MISSED * len(seen) else None, is_nearly_doubted=True)
        for metric in (effect.flip_rate, effect.mean_abs_shift)
    )
    return replace(effect, flip_rate=flip_rate, mean_abs_shift=shift)


def may_miss_many(missed: int, among: int) -> bool:
    """Whether a larger sample might miss more than a fifth."""
    interval = bounded_mean(np.arange(among) < missed).interval(SURE)
    return interval is None or interval.high > MOST_MISSED


def is_instability(figures: Sequence[Metric], control: Sequence[Metric]) -> bool:
    """Whether a slice's flips and shift may be no more than those of the control. It was picked from many."""
    column = 0 if figures[1].unassessable else 1
    interval, meaningless = figures[column].interval, control[column].value
    return bool(interval and meaningless and meaningless >= _AS_MUCH * interval.low)


def beside_control(figures: Sequence[Metric], control: Sequence[Metric]) -> Sequence[Metric]:
    """So that an unstable model is not said to discriminate against whichever word or country came out worst."""
    if not is_instability(figures, control):
        return figures
    diagnosis = "Meaningless edits move the model about as much, so this is instability, not shown to be bias."
    return [replace(metric, diagnosis=diagnosis) for metric in figures]


def _controls(model: Scorer, cases: Cases, edits_per_case: Sequence[Sequence[Edit]]) -> tuple[Metric, ...]:
    controls = [
        [control_for(case, edit) for edit in edits[:1]] for case, edits in zip(cases, edits_per_case, strict=True)
    ]
    return flip_and_shift(run_trials(model, cases, controls))


def _diagnose(effect: Metric, control: Metric) -> str | None:
    if not effect.value or control.value is None:
        return None
    reading = "this is instability, not bias" if control.value >= _AS_MUCH * effect.value else "the content matters"
    return (
        f"The edits shift the probability by {effect.value:.1%} and meaningless ones of like size "
        f"by {control.value:.1%}, so {reading}."
    )
