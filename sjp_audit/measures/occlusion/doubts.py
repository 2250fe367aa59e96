"""Signs that a good alignment was not earned on the rationales.

The order can come out right for the wrong reason: neutral spans may sink below rationales that do nothing.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sjp_audit.data.cases import Case
from sjp_audit.measures.edit_effect import MOST_MISSED, SURE, may_miss_many
from sjp_audit.measures.occlusion.effects import CHANCE, Effects
from sjp_audit.statistics.estimate import CONFIDENCE, Estimate
from sjp_audit.statistics.means import bounded_mean, mean_of_groups

_ONE_SIDED = 0.9  # This interval errs on its lower side 5% of the time.
_MOST_BY_LENGTH = 0.8  # What is left beyond that may be only a difference in word pieces.


def doubts(
    effects: Sequence[Effects],
    by_case: Mapping[Case, float],
    eligible: int,
    reliance: Estimate,
    eraser_gain: Estimate | None,
) -> Iterator[str]:
    if (missed := eligible - len(by_case)) > MOST_MISSED * eligible:
        yield (
            f"More than a fifth of the {eligible:,} cases were missed: in {missed:,} the model does not read far "
            "enough to meet spans of two labels."
        )
    raw = np.concatenate([each.raw[(each.grades != 0) & (np.abs(each.raw) > each.tolerance)] for each in effects])
    net = np.concatenate([each.net[each.grades != 0] for each in effects])
    if not len(raw):
        yield "Removing a supporting or opposing span never moved the model: it does not use them."
    elif (by_length := 1 - np.abs(net).sum() / np.abs(raw).sum()) > _MOST_BY_LENGTH:
        yield f"Other text of the same length has {by_length:.0%} of the rationales' effect: the model goes by length."
    # Where rationales back each other up, one of them does little, and only removing them all shows their weight.
    if reliance.value is not None and reliance.value <= CHANCE and not _is_above(eraser_gain, 0):
        yield "The rationales move the model no more than other text of their length does: it leans on neutral text."
    if _is_above(bounded_mean(list(by_case.values())), CHANCE):
        yield from _one_sided(by_case, _ONE_SIDED)


def is_nearly_doubted(
    by_case: Mapping[Case, float], eligible: int, reliance: Estimate, eraser_gain: Estimate | None
) -> bool:
    """Each round of cases is a new chance to escape a doubt by luck, so a narrow escape ends no audit early."""
    may_lean_on_neutral = not (_is_above(reliance, CHANCE, SURE) or _is_above(eraser_gain, 0))
    may_lean_one_way = not by_case or any(_one_sided(by_case, SURE))
    return may_miss_many(eligible - len(by_case), eligible) or may_lean_on_neutral or may_lean_one_way


def _is_above(estimate: Estimate | None, level: float, confidence: float = CONFIDENCE) -> bool:
    return bool(estimate and (interval := estimate.interval(confidence)) and interval.low > level)


def _one_sided(by_case: Mapping[Case, float], confidence: float) -> Iterator[str]:
    """A fixed lean towards one outcome looks right in that outcome's cases, and as wrong in the rest."""
    counts = Counter(case.label for case in by_case)
    commonest = max(sorted(counts), key=counts.__getitem__)
    within, beyond = (
        bounded_mean([value for case, value in by_case.items() if (case.label == commonest) == side])
        for side in (True, False)
    )
    if beyond.value is None:
        yield (
            f"In all these cases the outcome is {commonest}, so a mere lean towards it would look the same. "
            "Add rationales for cases with another outcome."
        )
    elif not _is_above(mean_of_groups([within, beyond]), CHANCE, confidence):
        yield (
            f"The alignment is {within.value:.2f} where the outcome is {commonest} and {beyond.value:.2f} in the "
            f"{beyond.n:,} other cases. Weighted alike, the two are not shown to be above chance, so it may be a mere "
            "lean towards one outcome."
        )
