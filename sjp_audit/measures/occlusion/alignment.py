"""The gated figure, and those that stand beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sjp_audit.data.cases import SpanLabel
from sjp_audit.errors import NotAssessable
from sjp_audit.measures.metric import Example, Metric
from sjp_audit.measures.occlusion.doubts import doubts, is_nearly_doubted
from sjp_audit.measures.occlusion.effects import CHANCE, GRADES, Effects, case_means, case_numbers
from sjp_audit.statistics.estimate import Estimate
from sjp_audit.statistics.means import bounded_mean
from sjp_audit.statistics.ranking import average_precision, ordered_share


@dataclass(frozen=True)
class Alignment:
    auc: Metric
    beside: tuple[Metric, ...]
    by_outcome: tuple[Metric, ...]
    by_annotator: tuple[Metric, ...]


def alignment_figures(
    effects: Sequence[Effects], eraser_gain: Estimate | None, examples: tuple[Example, ...]
) -> Alignment:
    eligible = [each for each in effects if len({single.label for single in each.reading.singles}) > 1]
    if not eligible:
        raise NotAssessable("No case has spans of two labels, so there is no order to compare the model's with.")
    aucs = [(each.reading, ordered_share(each.grades, each.net, each.weights, each.tolerance)) for each in eligible]
    by_case = case_means(aucs)
    unseen = case_means((each.reading, each.unseen_share) for each in eligible)
    reliance = bounded_mean(list(case_means((each.reading, _reliance(each)) for each in eligible).values()))
    auc = bounded_mean(list(by_case.values()))
    left_out = len({each.reading.case for each in effects}) - len(unseen)
    by_annotator: dict[str, list[float]] = {}
    for reading, value in aucs:
        if reading.annotator and value is not None:
            by_annotator.setdefault(reading.annotator, []).append(value)
    return Alignment(
        auc=Metric(
            "alignment_auc",
            auc,
            chance=CHANCE,
            is_fraction=True,
            distinct_share=len({case.text for case in by_case}) / max(len(by_case), 1),
            doubt=next(doubts(eligible, by_case, len(unseen), reliance, eraser_gain), None),
            is_nearly_doubted=is_nearly_doubted(by_case, len(unseen), reliance, eraser_gain),
            diagnosis=_diagnose(auc),
            examples=examples,
        ),
        beside=(
            Metric("reliance", reliance, chance=CHANCE),
            _auprc(eligible, "supports"),
            _auprc(eligible, "opposes"),
            Metric("coverage", Estimate(len(by_case) / len(unseen), len(unseen))),
            Metric("unseen_rationales", Estimate(sum(unseen.values()) / len(unseen), len(unseen))),
            *([Metric("cases_with_one_label", Estimate(left_out, left_out))] if left_out else ()),
        ),
        by_outcome=tuple(
            _part([value for case, value in by_case.items() if case.label == label], outcome=label)
            for label in sorted({case.label for case in by_case})
        ),
        by_annotator=tuple(_part(values, annotator=name) for name, values in sorted(by_annotator.items()))
        if len(by_annotator) > 1
        else (),
    )


def _part(values: list[float], **slice: str) -> Metric:
    return Metric("alignment_auc", bounded_mean(values), slice, chance=CHANCE)


def _reliance(effects: Effects) -> float | None:
    """How often removing a rationale moves the model more, either way, than removing neutral text of its length."""
    marked = effects.grades != 0
    if marked.all() or not marked.any():
        return None
    excess = np.abs(effects.raw) - np.abs(effects.controls[:, 0])
    wins = (1 + np.sign(excess) * (np.abs(excess) > effects.tolerance)) / 2
    return min(1.0, float(np.average(wins[marked], weights=effects.weights[marked])))


def _auprc(effects: Sequence[Effects], label: SpanLabel) -> Metric:
    is_labelled = np.concatenate([each.grades for each in effects]) == GRADES[label]
    scores = GRADES[label] * np.concatenate([each.net for each in effects])
    weights = np.concatenate([each.weights for each in effects])
    cases = case_numbers([each.reading for each in effects]).repeat([len(each.singles) for each in effects])
    chance = float(np.average(is_labelled, weights=weights)) if is_labelled.any() else None
    return Metric(f"auprc_{label}", average_precision(is_labelled, scores, weights, cases), chance=chance)


def _diagnose(auc: Estimate) -> str | None:
    if (interval := auc.interval()) is None or interval.high >= CHANCE:
        return None
    return (
        "The model orders the spans against the experts. If its predictions are poor too, check the label order; "
        "and check that `supports` means supporting the true outcome."
    )
