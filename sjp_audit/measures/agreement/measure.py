"""The paper's Table 1, and Krippendorff's alpha beside it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sjp_audit.data.cases import Cases, SpanLabel
from sjp_audit.errors import NotAssessable
from sjp_audit.grouping import grouped
from sjp_audit.measures.agreement.comparison import Comparison, add_bertscore, compare
from sjp_audit.measures.agreement.marking import LABELS, Marking
from sjp_audit.measures.metric import Figures, Metric
from sjp_audit.models.base import ModelOptions
from sjp_audit.statistics.alpha import krippendorff_alpha
from sjp_audit.statistics.estimate import Floats
from sjp_audit.statistics.means import bounded_mean

_NO_BERTSCORE = (
    "BERTScore was not computed. To add it, install the extra `sjp-audit[bertscore]` and name an encoder, "
    "such as --audit-bertscore-model=google-bert/bert-base-multilingual-cased."
)


@dataclass(frozen=True)
class Agreement(Figures):
    """A finer slice is left out where it would repeat a coarser one: with one label in use, or one pair."""

    overall: tuple[Metric, ...]
    by_label: tuple[Metric, ...]
    by_pair: tuple[Metric, ...]  # The paper's Table 1.
    by_pair_and_label: tuple[Metric, ...]
    notes: tuple[str, ...]


def measure_agreement(
    cases: Cases,
    *,
    bertscore_model: str | None = None,
    options: ModelOptions | None = None,
    most_pair_slices: int | None = 1000,
) -> Agreement:
    """Compare the annotators of every case that has at least two.

    `options` gives the encoder's device and `allow_pickle`. `most_pair_slices` keeps a crowd's report small, by listing
    the pairs that share most cases; the other figures always cover all pairs.
    """
    shared = _read_by_several(cases)
    comparisons, notes = compare(shared), [_NO_BERTSCORE]
    if not comparisons:
        raise NotAssessable("In the cases with several annotators, no word is marked supports, opposes or lower court.")
    if bertscore_model:
        comparisons, notes[0] = add_bertscore(comparisons, bertscore_model, options or ModelOptions())

    by_label, by_pair = grouped(comparisons, lambda each: each.label), grouped(comparisons, lambda each: each.pair)
    labels = [label for label in LABELS if label in by_label] if len(by_label) > 1 else []
    pairs = sorted(by_pair, key=lambda pair: (-len({each.case for each in by_pair[pair]}), pair))
    if most_pair_slices is not None and len(pairs) > (room := most_pair_slices // (1 + len(labels))):
        notes.append(f"Where there are more than {room:,} pairs of annotators, those that share most cases are listed.")
        del pairs[room:]
    listed = {" & ".join(pair): by_pair[pair] for pair in sorted(pairs) if len(by_pair) > 1}

    markings = [Marking(case) for case in shared]
    return Agreement(
        overall=(*_means(comparisons), _alpha(markings, LABELS)),
        by_label=tuple(
            metric
            for label in labels
            for metric in (*_means(by_label[label], label=label), _alpha(markings, (label,), label=label))
        ),
        by_pair=tuple(metric for pair, own in listed.items() for metric in _means(own, pair=pair)),
        by_pair_and_label=tuple(
            metric
            for pair, own in listed.items()
            for label in labels
            for metric in _means([each for each in own if each.label == label], pair=pair, label=label)
        ),
        notes=tuple(notes),
    )


def _read_by_several(cases: Cases) -> Cases:
    if shared := cases.where(lambda case: len(case.spans_by_annotator) > 1):
        return shared
    if not any(case.spans_by_annotator for case in cases):
        raise NotAssessable("The data holds no rationales. Agreement needs cases that two annotators have marked.")
    raise NotAssessable("No case was read by two annotators. If some were, name each in an `annotator` column.")


def _means(comparisons: list[Comparison], **slice: str) -> list[Metric]:
    """Over labels, then pairs, then cases, so that no case counts more for having more of either."""
    if not comparisons:
        return []
    per_case = np.array(
        [
            _mean(
                _mean(np.array([*each.scores.values()]) for each in of_pair)
                for of_pair in grouped(of_case, lambda each: each.pair).values()
            )
            for of_case in grouped(comparisons, lambda each: each.case).values()
        ]
    )
    return [
        Metric(name, bounded_mean(values), slice, is_fraction=True)
        for name, values in zip(comparisons[0].scores, per_case.T, strict=True)
    ]


def _mean(rows: Iterable[Floats]) -> Floats:
    first, *others = rows
    return sum(others, first) / (1 + len(others))


def _alpha(markings: list[Marking], labels: tuple[SpanLabel, ...], **slice: str) -> Metric:
    """A word's category is the set of these labels that it was given, since spans may overlap."""
    bits = np.array([2**number * (label in labels) for number, label in enumerate(LABELS)])
    return Metric("krippendorff_alpha", krippendorff_alpha([bits @ each.marked for each in markings]), slice)
