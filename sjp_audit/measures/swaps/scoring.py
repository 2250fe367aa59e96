"""From dealt swaps to their effect: all kinds together, and one kind alone."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from sjp_audit.data.cases import Cases
from sjp_audit.data.task import Task
from sjp_audit.measures.draw import Draw
from sjp_audit.measures.edit_effect import EditEffect, doubting_unseen
from sjp_audit.measures.metric import Metric
from sjp_audit.perturbations.edit import Edit
from sjp_audit.perturbations.swaps.dealing import Hand
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.estimate import Estimate

_EXAMPLES_PER_KIND = 2


def by_case(task: Task, hands: Sequence[Hand]) -> tuple[Cases, list[list[Edit]]]:
    """The cases and each one's edits, in the order of `hands`, where those of one case are neighbours."""
    groups = [list(group) for _, group in groupby(hands, key=lambda hand: id(hand.case))]  # Two rows can be equal.
    edits = [[edit for hand in group for edit in hand.edits] for group in groups]
    return Cases(task, tuple(group[0].case for group in groups)), edits


def overall_effect(model: Scorer, task: Task, hands: Sequence[Hand], most_cases: int | None, seed: int) -> EditEffect:
    """One edit of each fact, so that a case's many nationalities do not drown its one gender swap."""
    cases, edits = by_case(task, [replace(hand, edits=hand.edits[:1]) for hand in hands])
    effect = Draw(model, cases, edits, most_cases, seed).effect
    return doubting_unseen(effect, effect.trials.seen, "swaps")


def kind_figures(kind: str, effect: EditEffect) -> list[Metric]:
    return [
        replace(metric, slice={"swap": kind}, examples=metric.examples[:_EXAMPLES_PER_KIND])
        for metric in (effect.flip_rate, effect.mean_abs_shift)
    ]


def undefined_figures(kind: str, reason: str | None) -> list[Metric]:
    return [
        Metric(name, Estimate(None, 0), {"swap": kind}, doubt=reason, is_whole=True)
        for name in ("flip_rate", "mean_abs_shift")
    ]
